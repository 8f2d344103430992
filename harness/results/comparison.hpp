// A comparison of two runs, and its JSON. comparison.schema.json describes the same.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "results/profile.hpp"
#include "results/results.hpp"

namespace harness::results {

inline constexpr std::string_view comparison_schema = "harness.comparison/1";

// For a counter or for memory, `slower` means worse and `faster` better.
enum class Verdict : std::uint8_t {
  slower,
  faster,
  same,
  inconclusive,
  added,
  missing,
  skipped,
  failed
};
constexpr auto names(Verdict) {
  return std::to_array<std::string_view>(
      {"slower", "faster", "same", "inconclusive", "added", "missing", "skipped", "failed"});
}

struct Change {
  std::optional<double> before, after;
  std::optional<double> ratio;  // after over before
  std::optional<stats::Interval> ci;

  static void fields(auto& self, auto&& field) {
    field("base", self.before, value::nullable);
    field("new", self.after, value::nullable);
    field("ratio", self.ratio, value::nullable);
    field("ci", self.ci, value::nullable);
  }
};

struct RangeChange {
  std::string name;
  Change change;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    Change::fields(self.change, field);
  }
};

// What one pair of processes measured.
struct PairFigures {
  double before = 0, after = 0;
  std::optional<double> mean_before, mean_after;  // for time
  std::string first;                              // the side that started first

  static void fields(auto& self, auto&& field) {
    field("base", self.before, value::required);
    field("new", self.after, value::required);
    field("mean_base", self.mean_before);
    field("mean_new", self.mean_after);
    field("first", self.first);
  }
};

// Pairs that a row's own figures leave out.
struct OtherPairs {
  Change change;
  std::vector<PairFigures> per_pair;

  static void fields(auto& self, auto&& field) {
    Change::fields(self.change, field);
    field("per_pair", self.per_pair);
  }
};

// Bytes per call.
struct Growth {
  double before = 0, after = 0;

  static void fields(auto& self, auto&& field) {
    field("base", self.before);
    field("new", self.after);
  }
};

// One metric of one case.
struct Compared {
  std::string id;
  std::string metric = "time";
  std::string unit = "s";
  Verdict verdict = Verdict::inconclusive;
  bool fails = false;  // the gate, under the options that it was given
  std::string reason;
  Change change;  // for time, of the typical time
  double confidence = 0;
  Ratio threshold;
  std::optional<Change> mean;       // for time
  bool by_mean = false;             // it is slower only by its mean
  std::vector<RangeChange> ranges;  // of a slower case: those that moved, the largest first
  std::optional<std::string> sample_input;
  std::optional<std::uint64_t> pairs;  // of processes, if the sides were measured together
  std::vector<Finding> findings;       // likewise; an error fails the gate
  std::optional<std::vector<PairFigures>> per_pair;
  std::optional<OtherPairs> long_run;      // for time, of the means
  std::optional<OtherPairs> confirmation;  // those beyond a fixed number
  std::optional<std::uint64_t> calls;      // the most in a row that were timed on both sides
  std::optional<std::uint64_t> layouts;    // that it covers, of code that the sides don't share
  std::optional<Growth> growth;            // for memory
  std::optional<bool> must_equal;          // for a counter; `slower` then means that it differs
  std::optional<std::string> uncompared;   // why it wasn't compared like for like
  std::optional<std::vector<Culprit>> culprits;  // of a slower case, the largest first
  std::optional<std::vector<FlameNode>> flame_graph;
  std::optional<Machine> machine;     // in a merged comparison
  std::optional<std::uint32_t> seed;  // likewise

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("metric", self.metric);
    field("unit", self.unit);
    field("verdict", self.verdict, value::required);
    field("fails", self.fails);
    field("reason", self.reason);
    Change::fields(self.change, field);
    field("confidence", self.confidence);
    field("threshold", self.threshold);
    field("mean", self.mean);
    field("by_mean", self.by_mean);
    field("ranges", self.ranges);
    field("sample_input", self.sample_input);
    field("pairs", self.pairs);
    field("per_pair", self.per_pair);
    field("long_run", self.long_run);
    field("confirmation", self.confirmation);
    field("calls", self.calls);
    field("layouts", self.layouts);
    field("growth", self.growth);
    field("must_equal", self.must_equal);
    field("uncompared", self.uncompared);
    field("culprits", self.culprits);
    field("flame_graph", self.flame_graph);
    field("findings", self.findings);
    field("machine", self.machine);
    field("seed", self.seed);
  }
};

// The code that a side's processes loaded.
struct Loaded {
  std::vector<std::string> libraries;  // and programs
  std::vector<std::string> python_modules;

  static void fields(auto& self, auto&& field) {
    field("libraries", self.libraries);
    field("python_modules", self.python_modules);
  }
};

struct Side {
  std::string source;  // as the user named it
  std::string date;
  std::optional<Git> git;
  std::optional<Loaded> loaded;

  static void fields(auto& self, auto&& field) {
    field("source", self.source);
    field("date", self.date);
    field("git", self.git);
    field("loaded", self.loaded);
  }
};

struct Comparison {
  std::string title;
  bool complete = true;
  std::optional<Machine> machine;     // if both sides were measured together
  std::optional<std::uint32_t> seed;  // likewise: of their order
  Side before, after;
  std::vector<Finding> findings;
  std::vector<Compared> cases;
  std::optional<Shard> shard;  // if it is one part of a comparison

  static void fields(auto& self, auto&& field) {
    field("title", self.title);
    field("complete", self.complete);
    field("machine", self.machine);
    field("seed", self.seed);
    field("base", self.before);
    field("new", self.after);
    field("findings", self.findings);
    field("shard", self.shard);
  }
};

void write_comparison(const Comparison& comparison, const TextSink& sink);

// Throws value::FormatError.
std::variant<Results, Comparison> read_document(std::string_view json);

}  // namespace harness::results
