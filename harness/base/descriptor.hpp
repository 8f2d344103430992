// File descriptors. Failures throw std::system_error.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace harness::base {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

// Two connected ends. Neither is inherited by programs started later. A pipe is written at `far`.
struct Link {
  Descriptor near;
  Descriptor far;
};
Link make_pipe();
Link make_socket_pair();

void set_nonblocking(int descriptor);
void set_close_on_exec(int descriptor);

// One read. Nothing at the end of the stream, and an empty string if it would block.
std::optional<std::string> read_some(int descriptor);

void write_all(int descriptor, std::string_view bytes);

// One write to a socket, with no SIGPIPE. Returns how much went, or nothing if the peer is gone.
std::optional<std::size_t> send_some(int socket, std::string_view bytes);

// Whether it is a terminal that can erase and redraw a line.
bool can_redraw(int descriptor);

// The width of such a terminal, or else 0.
unsigned terminal_columns(int descriptor);

// Opens /dev/null as whichever of standard input, output and error is closed, so that no file or
// socket takes its number.
void fill_standard_descriptors();

// Throws for the current errno.
[[noreturn]] void throw_errno(const std::string& doing);

}  // namespace harness::base
