#include "revisions/command.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <ranges>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "platform/child.hpp"
#include "platform/signals.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::revisions {
namespace {

// Unlike a pipe, it never fills, and a daemon that keeps it open holds nobody up.
base::Descriptor unnamed_file() {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::tmpfile(), std::fclose);
  if (!stream) base::throw_errno("can't make a temporary file");
  base::Descriptor file(::dup(::fileno(stream.get())));
  base::set_close_on_exec(file.number());
  return file;
}

std::string content_of(const base::Descriptor& file) {
  ::lseek(file.number(), 0, SEEK_SET);
  std::string text;
  while (const auto more = base::read_some(file.number())) text += *more;
  return text;
}

}  // namespace

Finished run_command(base::Launch launch, const platform::Guardian& guardian,
                     std::string_view input) {
  const base::Descriptor given = unnamed_file(), output = unnamed_file(), errors = unnamed_file();
  base::write_all(given.number(), input);
  ::lseek(given.number(), 0, SEEK_SET);
  launch.descriptors.insert({{STDIN_FILENO, given.number()},
                             {STDOUT_FILENO, output.number()},
                             {STDERR_FILENO, errors.number()}});
  platform::Child child(launch, guardian);
  while (true) {
    if (platform::take_interrupt()) throw supervisor::Interrupted();
    if (child.has_exited()) return {child.end(), content_of(output), content_of(errors)};
    pollfd waiting{.fd = platform::wakeup_descriptor(), .events = POLLIN};
    if (::poll(&waiting, 1, 1000) > 0) base::read_some(waiting.fd);
  }
}

Words in_folder(const std::filesystem::path& folder, const Words& command) {
  Words words{"/bin/sh", "-c", R"(cd "$0" && exec "$@")", folder};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

std::string last_lines(std::string_view text, std::size_t count) {
  constexpr std::size_t most_bytes = 6000;
  text = base::trim(text.substr(text.size() - std::min(text.size(), most_bytes)));
  const Words lines = base::split(text, '\n');
  std::string shown;
  for (const std::string& line :
       lines | std::views::drop(lines.size() - std::min(lines.size(), count)))
    shown += (shown.empty() ? "    " : "\n    ") + line;
  return shown;
}

}  // namespace harness::revisions
