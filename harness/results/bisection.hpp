// What `harness bisect` found, and its JSON. bisection.schema.json describes the same.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/comparison.hpp"

namespace harness::results {

inline constexpr std::string_view bisection_schema = "harness.bisection/1";

// A change that was confirmed between the commit `after` and the last of `range`.
struct BisectionStep {
  std::optional<std::string> culprit;  // if that is one commit and its parent
  std::string subject;                 // of the culprit
  std::string after;
  std::vector<std::string> range;  // the oldest first
  std::optional<double> ratio;
  std::optional<stats::Interval> ci;
  std::string reason;  // why there is no culprit, or what else is to be known of it
  std::optional<std::string> merged_by;
  std::optional<std::vector<Culprit>> culprits;

  static void fields(auto& self, auto&& field) {
    field("culprit", self.culprit, value::nullable);
    field("subject", self.subject);
    field("after", self.after);
    field("range", self.range);
    field("ratio", self.ratio, value::nullable);
    field("ci", self.ci, value::nullable);
    field("reason", self.reason);
    field("merged_by", self.merged_by);
    field("culprits", self.culprits);
  }
};

// One metric of one case.
struct Bisected {
  std::string id;
  std::string metric = "time";
  std::string unit = "s";
  Verdict verdict = Verdict::inconclusive;  // on the two ends
  Change total;                             // likewise
  BisectionStep largest;                    // with no steps, it has the ends' ratio and reason
  std::vector<BisectionStep> steps;         // the largest first

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("metric", self.metric);
    field("unit", self.unit);
    field("verdict", self.verdict);
    BisectionStep::fields(self.largest, field);
    field("total", self.total);
    field("steps", self.steps);
  }
};

struct Bisection {
  std::string title;
  bool complete = true;
  std::optional<Machine> machine;
  std::string good, bad;
  std::vector<std::string> built;  // the commits that it tried
  std::vector<Finding> findings;
  std::vector<Bisected> cases;

  static void fields(auto& self, auto&& field) {
    field("title", self.title);
    field("complete", self.complete);
    field("machine", self.machine);
    field("good", self.good);
    field("bad", self.bad);
    field("built", self.built);
    field("findings", self.findings);
  }
};

void write_bisection(const Bisection& bisection, const TextSink& sink);

}  // namespace harness::results
