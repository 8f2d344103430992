// What a build ran, as build_recorder.c sees it: its programs and its links.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "host/installation.hpp"
#include "revisions/command.hpp"

namespace harness::revisions {

// One run of a linker.
struct Link {
  std::filesystem::path folder, linker, output;
  std::map<std::string, std::string> env;  // the variables that a linker reads
  Words arguments;                         // but for the output
};

// Records into `folder` while it lives.
class BuildRecord {
 public:
  BuildRecord(std::filesystem::path folder, const host::Installation& installation);

  // What the build needs in its environment.
  [[nodiscard]] std::map<std::string, std::string> variables() const;

  [[nodiscard]] std::vector<std::filesystem::path> programs() const;

 private:
  std::filesystem::path folder_;
  base::Descriptor recorder_;
};

// What the recorder has the harness do before a linker runs. `words` begin with the linker.
void record_link(const Words& words);

// The latest first.
std::vector<Link> read_links(const std::filesystem::path& folder);

}  // namespace harness::revisions
