#include "base/descriptor.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace harness::base {
namespace {

Link own(const std::array<int, 2>& ends) {
  for (const int end : ends) set_close_on_exec(end);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool may_retry() { return errno == EINTR || errno == EAGAIN; }

}  // namespace

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

Link make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw_errno("can't make a pipe");
  return own(ends);
}

Link make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) throw_errno("can't make a socket");
  return own(ends);
}

void set_nonblocking(int descriptor) {
  ::fcntl(descriptor, F_SETFL, ::fcntl(descriptor, F_GETFL) | O_NONBLOCK);
}

void set_close_on_exec(int descriptor) { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

std::optional<std::string> read_some(int descriptor) {
  std::array<char, 65536> buffer;
  const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
  if (count > 0) return std::string(buffer.data(), static_cast<std::size_t>(count));
  if (count < 0 && may_retry()) return "";
  if (count == 0 || errno == ECONNRESET) return std::nullopt;
  throw_errno("can't read");
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && !may_retry()) throw_errno("can't write");
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::optional<std::size_t> send_some(int socket, std::string_view bytes) {
  const ssize_t count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (count >= 0) return count;
  return may_retry() ? std::optional<std::size_t>(0) : std::nullopt;
}

bool can_redraw(int descriptor) {
  const char* const term = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && (term == nullptr || std::string_view(term) != "dumb");
}

unsigned terminal_columns(int descriptor) {
  if (!can_redraw(descriptor)) return 0;
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void fill_standard_descriptors() {
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(standard, F_GETFD) < 0) ::open("/dev/null", O_RDWR);  // takes the lowest number
  }
}

void throw_errno(const std::string& doing) {
  throw std::system_error(errno, std::generic_category(), doing);
}

}  // namespace harness::base
