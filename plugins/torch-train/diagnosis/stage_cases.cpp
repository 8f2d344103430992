#include "stage_cases.hpp"

#include <algorithm>
#include <initializer_list>

namespace torch_train {
namespace {

bool is_stage(const Case& result, const char* stage) {
  return result.use == std::string("torch-train/") + stage;
}

auto count_alike(const Case& one, const Case& other, std::initializer_list<const char*> names) {
  return std::ranges::count_if(
      names, [&](const char* name) { return parameter(one, name) == parameter(other, name); });
}

// A Python function's example may ignore the parameter.
double real_batch(const Case& result) {
  const auto found = result.counters.find("batch");
  return found == result.counters.end() ? 0 : found->second;
}

// Those of the stage that are most like the iteration.
std::vector<const Case*> partners(const std::vector<Case>& cases, const Case& iteration,
                                  const char* stage, bool deterministic = false) {
  std::vector<const Case*> best;
  std::ptrdiff_t most = 0;
  for (const Case& other : cases) {
    if (!is_stage(other, stage) || !other.time || real_batch(other) != real_batch(iteration) ||
        (parameter(other, "deterministic") == true) != deterministic ||
        count_alike(iteration, other, {"model", "device", "batch", "imgsz"}) < 4) {
      continue;
    }
    const auto alike =
        count_alike(iteration, other, {"args", "data", "input", "amp", "threads", "augment"});
    if (alike > most) best.clear();
    most = std::max(most, alike);
    if (alike == most) best.push_back(&other);
  }
  return best;
}

const Case* first_of(const std::vector<const Case*>& cases) {
  return cases.empty() ? nullptr : cases.front();
}

}  // namespace

std::vector<StageCases> group_stages(const harness::results::Results& results) {
  const std::vector<Case>& cases = results.cases;
  std::vector<StageCases> groups;
  for (const Case& iteration : cases) {
    if (!is_stage(iteration, "iteration")) continue;
    groups.push_back({&iteration, first_of(partners(cases, iteration, "infer")),
                      first_of(partners(cases, iteration, "compute")),
                      first_of(partners(cases, iteration, "loss")),
                      first_of(partners(cases, iteration, "loss", true)),
                      partners(cases, iteration, "dataload")});
  }
  return groups;
}

harness::value::Value parameter(const Case& result, const char* name) {
  const harness::value::Value* value = result.params.find(name);
  return value == nullptr ? harness::value::Value() : *value;
}

double workers_of(const Case& result) { return parameter(result, "workers").number().value_or(0); }

double median_of(const Case& result) { return result.time ? result.time->median.count() : 0; }

}  // namespace torch_train
