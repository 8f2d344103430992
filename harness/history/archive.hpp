// The runs in a folder of results files, as a series of values for each metric of each case.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace harness::history {

struct StoredRun {
  std::filesystem::path file;  // from the folder
  results::Results header;     // with no cases
};

struct Readings {
  std::string unit;
  results::Better better = results::Better::lower;
  std::vector<std::pair<std::size_t, double>> values;  // each with its run
};

// A case for as long as it does the same work on the same kind of machine.
struct Lineage {
  std::string suite, hardware;
  results::Case settings;  // with nothing that it measured
  std::map<std::string, Readings> metrics;
};

struct Archive {
  std::vector<StoredRun> runs;
  std::vector<Lineage> lineages;
  std::vector<results::Finding> findings;  // on the files that were passed over
};

// Throws std::invalid_argument if there is no run below the folder, or Interrupted.
Archive read_archive(const std::filesystem::path& folder);

// How two cases of one id differ in their work: "size was 1 and is 2".
std::vector<std::string> settings_differences(const results::Case& was, const results::Case& is);

}  // namespace harness::history
