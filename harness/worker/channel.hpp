// The worker's end of the protocol. If the supervisor is gone, the worker ends on the spot.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <string_view>

#include "base/codec.hpp"
#include "protocol/frame.hpp"

namespace harness::worker {

class Channel {
 public:
  explicit Channel(int socket);

  protocol::Frame receive();

  // Any thread may send. A process that the plugin forked sends nothing.
  template <class Message>
  void send(protocol::Tag tag, const Message& message) {
    send_text(tag, value::encode_json(message));
  }

 private:
  void send_text(protocol::Tag tag, std::string_view payload);
  void require_socket() const;

  int socket_;
  ino_t inode_;
  pid_t owner_;
  protocol::FrameReader reader_;
  std::mutex sending_;
};

}  // namespace harness::worker
