#include "worker/channel.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/descriptor.hpp"

namespace harness::worker {

Channel::Channel(int socket) : socket_(socket), owner_(::getpid()) {
  base::set_close_on_exec(socket);
}

protocol::Frame Channel::receive() {
  while (true) {
    if (auto frame = reader_.next()) return std::move(*frame);
    const auto bytes = base::read_some(socket_);
    if (!bytes) std::_Exit(EXIT_FAILURE);
    reader_.feed(*bytes);
  }
}

void Channel::send_text(protocol::Tag tag, std::string_view payload) {
  if (::getpid() != owner_) return;
  const std::string frame = protocol::encode_frame(tag, payload);
  const std::scoped_lock lock(sending_);
  for (std::string_view rest = frame; !rest.empty();) {
    const auto sent = base::send_some(socket_, rest);
    if (!sent) std::_Exit(EXIT_FAILURE);
    rest.remove_prefix(*sent);
  }
}

}  // namespace harness::worker
