#include "worker/channel.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/descriptor.hpp"
#include "protocol/messages.hpp"

namespace harness::worker {
namespace {

ino_t inode_of(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

Channel::Channel(int socket) : socket_(socket), inode_(inode_of(socket)), owner_(::getpid()) {
  base::set_close_on_exec(socket);
}

// By now the number may be that of a file of the plugin's, which mustn't be read or written.
void Channel::require_socket() const {
  if (inode_of(socket_) != inode_) std::_Exit(protocol::lost_socket_status);
}

protocol::Frame Channel::receive() {
  while (true) {
    if (auto frame = reader_.next()) return std::move(*frame);
    require_socket();
    const auto bytes = base::read_some(socket_);
    if (!bytes) std::_Exit(EXIT_FAILURE);
    reader_.feed(*bytes);
  }
}

void Channel::send_text(protocol::Tag tag, std::string_view payload) {
  if (::getpid() != owner_) return;
  require_socket();
  const std::string frame = protocol::encode_frame(tag, payload);
  const std::scoped_lock lock(sending_);
  for (std::string_view rest = frame; !rest.empty();) {
    const auto sent = base::send_some(socket_, rest);
    if (!sent) std::_Exit(EXIT_FAILURE);
    rest.remove_prefix(*sent);
  }
}

}  // namespace harness::worker
