#include "program/program.hpp"

#include <fcntl.h>
#include <harness/plugin.hpp>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "base/files.hpp"
#include "base/spawn.hpp"

namespace harness::programs {

void run(const std::vector<std::string>& words, const std::filesystem::path& output) try {
  base::Launch launch{.command = words, .isolation = base::Isolation::none};
  base::Descriptor file;
  if (!output.empty()) {
    file = base::open_file(output, O_WRONLY | O_TRUNC);
    launch.descriptors[STDOUT_FILENO] = file.number();
  }
  const base::Exit exit = base::wait_for_exit(base::spawn(launch));
  if (exit.signal != 0) {
    throw Error("the command was killed by signal " + std::to_string(exit.signal) + " (" +
                ::strsignal(exit.signal) + ")");
  }
  if (exit.code != 0) throw Error("the command exited with status " + std::to_string(exit.code));
} catch (const std::system_error& error) {
  const bool looks_like_a_line = error.code() == std::errc::no_such_file_or_directory &&
                                 words[0].find(' ') != std::string::npos;
  throw Error(error.what() + std::string(looks_like_a_line
                                             ? "; in a list, each argument is an item of its own"
                                             : ""));
}

}  // namespace harness::programs
