#include "streams.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/files.hpp"

namespace harness::command {

Streams::Streams(const Context& context) : input_path_(context.path("stdin")) {
  const auto output = context.has("output") ? context.param<std::string>("output") : "null";
  is_piped_ = output == "pipe";
  if (!is_piped_ && output != "null") output_path_ = context.path("output");
  if (std::error_code absent;
      is_regular_file(input_path_, absent) && equivalent(input_path_, output_path_, absent)) {
    throw Error("'output' is the file of 'stdin', which that would empty; name another");
  }
}

void Streams::open() try {
  if (!input_path_.empty()) input_ = base::open_file(input_path_, O_RDONLY);
  if (!output_path_.empty()) {
    output_.close();
    output_ = base::open_file(output_path_, O_WRONLY | O_CREAT | O_TRUNC);
  }
  if (is_piped_) {
    base::Link link = base::make_pipe();
    pipe_ = std::move(link.near);
    output_ = std::move(link.far);
  }
  is_open_ = true;
} catch (const std::system_error& error) {
  throw Error(error.what());
}

std::map<int, int> Streams::take() {
  if (!is_open_) open();
  is_open_ = false;
  std::map<int, int> descriptors;
  if (input_.is_open()) descriptors[STDIN_FILENO] = input_.number();
  if (output_.is_open()) descriptors[STDOUT_FILENO] = output_.number();
  return descriptors;
}

void Streams::drain() {
  if (!is_piped_) return;
  output_.close();
  static std::array<char, 1U << 16U> dropped;
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);)
    count = ::read(pipe_.number(), dropped.data(), dropped.size());
}

}  // namespace harness::command
