#include "text_file.hpp"

#include <harness/plugin.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "value/encoding.hpp"

namespace taco {

std::string read_text(const std::filesystem::path& file) {
  std::error_code unknown;
  if (std::filesystem::is_directory(file, unknown))
    throw harness::Error("can't read " + file.string() + ": it is a folder");
  const std::ifstream in(file, std::ios::binary);
  if (!in) throw harness::Error("can't read " + file.string() + ": " + std::strerror(errno));
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return harness::value::to_utf8(std::move(bytes).str());
}

}  // namespace taco
