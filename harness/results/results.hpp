// A run's results, and their JSON. results.schema.json describes the same.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/case.hpp"
#include "results/machine.hpp"
#include "results/shard.hpp"

namespace harness::results {

inline constexpr std::string_view results_schema = "harness.results/1";

struct Results {
  std::string suite;
  std::optional<std::string> suite_file;  // from the folder that it was run in
  std::string title;
  std::string date;  // when the run began: ISO 8601, in UTC
  bool complete = true;
  Seconds duration{0};
  std::optional<std::uint32_t> seed;  // of the arms' order
  Machine machine;
  std::optional<Git> git;
  std::vector<Plugin> plugins;
  std::vector<Finding> findings;
  std::vector<Section> sections;
  std::vector<Case> cases;
  std::optional<Shard> shard;  // if it is one part of a run

  // All but the cases, which are written one at a time.
  static void fields(auto& self, auto&& field) {
    field("suite", self.suite);
    field("suite_file", self.suite_file);
    field("title", self.title);
    field("date", self.date);
    field("complete", self.complete);
    field("duration", self.duration);
    field("seed", self.seed);
    field("machine", self.machine);
    field("git", self.git);
    field("plugins", self.plugins);
    field("findings", self.findings);
    field("sections", self.sections);
    field("shard", self.shard);
  }
};

// Adds the libraries that its cases found at run time to those of their plugins.
void gather_libraries(Results& results);

using TextSink = std::function<void(std::string_view)>;

// Writes in pieces, a case to a line, so that a large run is never in memory twice.
void write_results(const Results& results, const TextSink& sink);

// The same, with `machine` in place of the run's own.
void write_results(const Results& results, const TextSink& sink, const Machine& machine);

// Throws value::FormatError, which says what is wrong and where.
Results read_results(std::string_view json);

}  // namespace harness::results
