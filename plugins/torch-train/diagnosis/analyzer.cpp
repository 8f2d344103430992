#include "analyzer.hpp"

#include <algorithm>

#include "diagnosis.hpp"

namespace torch_train {
namespace {

harness::Table table_of(const StageCases& cases, const Split& split) {
  const bool is_one_process = cases.iteration->processes.size() == 1;
  harness::Table table(
      "Where the time goes in " + cases.iteration->id +
          (is_one_process ? " (one process, so the intervals are too narrow)" : ""),
      {"Part", {"Time", "s"}, {"95% from", "s"}, {"to", "s"}, {"Share", "ratio"}});
  const auto add = [&](const char* name, const Estimate& time, double share) {
    const auto shown = [&](double margins) {
      return std::max(0.0, time.value() + (margins == 0 ? 0 : margins * time.margin()));
    };
    table.row({name, shown(0), shown(-1), shown(1), share});
  };
  for (const auto& [part, time] : split.parts) add(name_of(part), time, split.share_of(part));
  add("the iteration", split.whole, 1);
  if (const auto predicted = predicted_by_inference(cases)) {
    table.row({"3 × batch × inference",
               predicted->count(),
               {},
               {},
               predicted->count() / split.whole.value()});
  }
  return table;
}

}  // namespace

void diagnose(harness::Analysis& analysis) {
  const auto say = [&](const std::string& message) {
    analysis.finding(harness::Severity::info, message, "bottleneck");
  };
  std::optional<harness::Seconds> observed;
  if (analysis.has("observed")) observed.emplace(analysis.param<double>("observed"));
  const harness::results::Results results = harness::results::read_results(analysis.json());
  const std::vector<StageCases> groups = group_stages(results);
  if (groups.empty()) say("unclear: the run has no torch-train/iteration case to explain.");
  for (const StageCases& cases : groups) {
    const std::string& id = cases.iteration->id;
    if (!cases.iteration->time) {
      say("unclear: " + id + " wasn't measured.");
    } else if (cases.compute == nullptr) {
      const bool has_any = std::ranges::any_of(
          results.cases, [](const Case& one) { return one.time && one.use.ends_with("/compute"); });
      say(has_any
              ? "unclear: no torch-train/compute case has the model, device, batch and imgsz of " +
                    id + ". A Python function must take 'batch_size' to follow 'batch'."
              : "unclear: no torch-train/compute case was measured to set against " + id + '.');
    } else {
      const Split split = split_iteration(cases);
      analysis.section(table_of(cases, split));
      say(diagnosis_of(cases, split, observed, results.machine.usable()));
    }
  }
}

}  // namespace torch_train
