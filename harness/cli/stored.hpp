// Reading the files that earlier runs wrote.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>
#include <string>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/paths.hpp"
#include "gate/exit_status.hpp"
#include "platform/signals.hpp"

namespace harness::cli {

struct StoredFile {
  explicit StoredFile(std::string given)
      : name(std::move(given)), path(base::resolve_path(name, std::filesystem::current_path())) {
    const platform::ExitOnInterrupt at_once(static_cast<int>(gate::ExitStatus::interrupted));
    text = base::to_utf8(base::read_file(path));
  }

  // Passes the text to `parse`, and names the file in its errors.
  [[nodiscard]] auto read(auto parse) const {
    try {
      return parse(text);
    } catch (const value::FormatError& error) {
      throw std::invalid_argument(
          fmt::format("can't read '{}' as results: {}", name, error.what()));
    }
  }

  std::string name;
  std::filesystem::path path;
  std::string text;
};

}  // namespace harness::cli
