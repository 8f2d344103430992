// What a build ran, as build_recorder.c sees it: its inputs and its links.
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

  // The files outside `own` that it ran or read and didn't write, with their stamps.
  [[nodiscard]] std::map<std::string, std::string> take_inputs(
      const std::filesystem::path& own) const;

 private:
  std::filesystem::path folder_;
  base::Descriptor recorder_;
  std::filesystem::file_time_type started_;
};

// What the recorder has the harness do before a linker runs. `words` begin with the linker.
void record_link(const Words& words);

// The latest first.
std::vector<Link> read_links(const std::filesystem::path& folder);

}  // namespace harness::revisions
