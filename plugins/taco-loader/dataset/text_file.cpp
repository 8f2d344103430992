#include "text_file.hpp"

#include <harness/plugin.hpp>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "value/encoding.hpp"

namespace taco {

std::string read_text(const std::filesystem::path& file, std::size_t most_mib) {
  std::error_code unknown;
  if (std::filesystem::is_directory(file, unknown))
    throw harness::Error("can't read " + file.string() + ": it is a folder");
  std::ifstream in(file, std::ios::binary);
  if (!in) throw harness::Error("can't read " + file.string() + ": " + std::strerror(errno));
  const auto require_at_most = [&](std::uintmax_t size) {
    if (size <= most_mib << 20U) return;
    throw harness::Error(file.string() + " is larger than the " + std::to_string(most_mib) +
                         " MiB that it may have; is it the right file?");
  };
  if (const auto size = std::filesystem::file_size(file, unknown); !unknown) require_at_most(size);
  std::string bytes;
  for (std::array<char, 1U << 14U> piece; in.read(piece.data(), piece.size()).gcount() > 0;) {
    require_at_most(bytes.size() + in.gcount());  // a pipe has no size to ask for
    bytes.append(piece.data(), in.gcount());
  }
  if (in.bad()) throw harness::Error("can't read " + file.string() + ": " + std::strerror(errno));
  return harness::value::to_utf8(std::move(bytes));
}

}  // namespace taco
