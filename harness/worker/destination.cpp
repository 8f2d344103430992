#include "worker/destination.hpp"

#include <unistd.h>

#include <csignal>
#include <system_error>

#include "base/files.hpp"

namespace harness::worker {

Destination::Destination(std::optional<std::filesystem::path> file) : file_(std::move(file)) {
  // A failed write should be an error, not the end.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

void Destination::write(std::string_view bytes) {
  if (file_) {
    content_ += bytes;
    return;
  }
  try {
    base::write_all(STDOUT_FILENO, bytes);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;  // `| head` has seen all that it wants
  }
}

void Destination::commit() const {
  if (file_) base::replace_file(*file_, content_);
}

unsigned Destination::terminal_columns() const {
  return file_ ? 0 : base::terminal_columns(STDOUT_FILENO);
}

}  // namespace harness::worker
