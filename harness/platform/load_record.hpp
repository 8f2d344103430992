// Learns which code a process and its descendants load, through load_recorder.c.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "base/descriptor.hpp"

namespace harness::platform {

using Files = std::set<std::filesystem::path>;

class LoadRecord {
 public:
  // Throws std::runtime_error if this system can't record.
  explicit LoadRecord(const std::filesystem::path& recorder);

  // `env`, with what makes a process record.
  [[nodiscard]] std::map<std::string, std::string> added_to(
      std::map<std::string, std::string> env) const;

  // Programs, libraries and Python sources, with links resolved. `env` is the process's.
  [[nodiscard]] Files read(const std::map<std::string, std::string>& env) const;

 private:
  base::Descriptor recorder_;
  base::Descriptor record_;
};

}  // namespace harness::platform
