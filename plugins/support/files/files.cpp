#include "files/files.hpp"

#include <harness/plugin.hpp>

#include <system_error>

#include "base/encoding.hpp"
#include "base/files.hpp"

namespace harness::files {

std::string read_text(const std::filesystem::path& file, std::size_t most_mib) try {
  return base::to_utf8(base::read_file(file, most_mib << 20U));
} catch (const std::system_error& error) {
  if (error.code() == std::errc::file_too_large) {
    throw Error(file.string() + " is larger than the " + std::to_string(most_mib) +
                " MiB that it may have; is it the right file?");
  }
  const bool is_folder = error.code() == std::errc::is_a_directory;
  throw Error("can't read " + file.string() + ": " +
              (is_folder ? "it is a folder" : error.code().message()));
}

}  // namespace harness::files
