// What `harness history` found, and its JSON. history.schema.json describes the same.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"

namespace harness::results {

inline constexpr std::string_view history_schema = "harness.history/1";

struct PastRun {
  std::string file;  // from the folder
  std::string date;
  std::optional<Git> git;

  static void fields(auto& self, auto&& field) {
    field("file", self.file);
    field("date", self.date);
    field("git", self.git);
  }
};

// One metric of one case, with the same settings and on one kind of machine.
struct Trend {
  std::string id;
  std::string metric = "time";
  std::string unit = "s";
  std::string apart;  // what tells it from others of that id
  std::vector<std::size_t> runs;
  std::vector<double> values;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("metric", self.metric);
    field("unit", self.unit);
    field("apart", self.apart);
    field("runs", self.runs);
    field("values", self.values);
  }
};

enum class ChangeKind : std::uint8_t { step, creep };
constexpr auto names(ChangeKind) { return std::to_array<std::string_view>({"step", "creep"}); }

struct PastChange {
  std::string id;
  std::string metric = "time";
  ChangeKind kind = ChangeKind::step;
  std::optional<std::string> commit, previous;  // of `run` and of `previous_run`
  std::optional<double> ratio;                  // if both levels are above 0
  double before = 0, after = 0;
  std::optional<bool> is_worse;  // unless a counter doesn't say
  bool fails = false;
  std::size_t series = 0;
  std::size_t run = 0, previous_run = 0;  // the first at the new level, and the last at the old
  std::optional<std::string> bisect;
  std::string note;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("metric", self.metric);
    field("kind", self.kind);
    field("commit", self.commit, value::nullable);
    field("previous", self.previous, value::nullable);
    field("ratio", self.ratio, value::nullable);
    field("before", self.before);
    field("after", self.after);
    field("worse", self.is_worse, value::nullable);
    field("fails", self.fails);
    field("series", self.series);
    field("run", self.run);
    field("previous_run", self.previous_run);
    field("bisect", self.bisect, value::nullable);
    field("note", self.note);
  }
};

struct History {
  std::string title;
  std::string order;  // "commit" or "date"
  std::vector<Finding> findings;
  std::vector<PastChange> changes;  // the latest first
  std::vector<PastRun> runs;        // the oldest first
  std::vector<Trend> series;

  static void fields(auto& self, auto&& field) {
    field("title", self.title);
    field("order", self.order);
    field("findings", self.findings);
    field("changes", self.changes);
    field("runs", self.runs);
  }
};

void write_history(const History& history, const TextSink& sink);

}  // namespace harness::results
