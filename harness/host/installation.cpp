#include "host/installation.hpp"

#include <cstdlib>

#include "base/text.hpp"

namespace harness::host {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> path_named_in(const fs::path& note) {
  const std::string text = base::read_file_or_empty(note);
  const std::string_view path = base::trim(text);
  return path.empty() ? std::nullopt : std::optional<fs::path>(path);
}

std::optional<fs::path> data_folder() {
  for (const auto& [variable, below] : {std::pair{"XDG_DATA_HOME", ""}, {"HOME", ".local/share"}}) {
    const char* const base = std::getenv(variable);
    if (base != nullptr && *base == '/') return fs::path(base) / below;
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> Installation::environment() const {
  return path_named_in(prefix / "lib/harness/environment.txt");
}

std::optional<fs::path> Installation::python() const {
  const auto named = path_named_in(prefix / "lib/harness/python/executable.txt");
  return named ? std::optional(prefix / *named) : std::nullopt;  // a wheel's is relative
}

// It is below the installation's whole path, since plugins link to that one's libraries.
std::optional<Installation> Installation::overlay() const {
  const auto data = data_folder();
  if (!data) return std::nullopt;
  return Installation{*data / "harness/setup" / prefix.relative_path() / "overlay"};
}

}  // namespace harness::host
