#include "runner/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "platform/files.hpp"

namespace harness::runner {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string identify(const suite::Invocation& invocation) {
  std::string identity =
      value::encode_json(invocation.call) + invocation.plugin->description.plugin.sha256;
  for (const std::filesystem::path& input : invocation.inputs)
    identity += platform::file_stamp(input);
  return identity;
}

std::string identify_python(const suite::Case& spec) {
  return spec.in_python || spec.has_own_python ? spec.python->stamp : "";
}

}  // namespace harness::runner
