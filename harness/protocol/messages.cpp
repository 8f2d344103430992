#include "protocol/messages.hpp"

namespace harness::protocol {
namespace {

// Each byte travels as the code point of its value.
std::string widen(const std::string& bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80) text += static_cast<char>(0xc0 | (byte >> 6));
    text += static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3f) : byte);
  }
  return text;
}

std::string narrow(const std::string& text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte > 0xc3) throw value::FormatError("a task has a character that stands for no byte");
    bytes += static_cast<char>(byte >= 0x80 ? (byte << 6) | (text.at(++i) & 0x3f) : byte);
  }
  return bytes;
}

}  // namespace

std::string encode_task(const Task& task) {
  value::Value tree = value::encode(task);
  rewrite_text(tree, widen);
  return to_json(tree);
}

Task decode_task(std::string_view payload) {
  value::Value tree = value::parse_json(payload);
  rewrite_text(tree, narrow);
  return value::decode<Task>(tree);
}

}  // namespace harness::protocol
