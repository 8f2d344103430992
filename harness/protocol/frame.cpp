#include "protocol/frame.hpp"

#include <cstdint>
#include <cstring>

#include "base/json.hpp"

namespace harness::protocol {
namespace {

using Length = std::uint32_t;
constexpr std::size_t header_size = 1 + sizeof(Length);
constexpr Length max_payload = 256U << 20U;

bool is_known(Tag tag) {
  switch (tag) {
    case Tag::task:
    case Tag::request:
    case Tag::update:
    case Tag::document:
    case Tag::end:
    case Tag::stage:
    case Tag::log:
    case Tag::reply:
    case Tag::block:
    case Tag::finding:
    case Tag::sample_input:
      return true;
  }
  return false;
}

}  // namespace

std::string encode_frame(Tag tag, std::string_view payload) {
  if (payload.size() > max_payload) throw value::FormatError("a message is larger than 256 MiB");
  const auto length = static_cast<Length>(payload.size());
  std::string frame(header_size, static_cast<char>(tag));
  std::memcpy(&frame[1], &length, sizeof length);
  return frame.append(payload);
}

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, consumed_).append(bytes);
  consumed_ = 0;
}

std::optional<Frame> FrameReader::next() {
  const std::string_view unread = std::string_view(buffer_).substr(consumed_);
  if (unread.size() < header_size) return std::nullopt;
  const auto tag = static_cast<Tag>(unread[0]);
  Length length = 0;
  std::memcpy(&length, &unread[1], sizeof length);
  if (!is_known(tag) || length > max_payload) throw value::FormatError("not a message");
  if (unread.size() < header_size + length) return std::nullopt;
  consumed_ += header_size + length;
  return Frame{tag, std::string(unread.substr(header_size, length))};
}

}  // namespace harness::protocol
