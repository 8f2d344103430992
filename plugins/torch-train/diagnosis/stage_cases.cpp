#include "stage_cases.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "../profile_report.hpp"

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

// A loader's batches may differ in size, so two stages that both take them needn't agree.
bool have_alike_batches(const Case& iteration, const Case& other) {
  if (!parameter(other, "accumulate").is_null() &&
      accumulation_of(other) != accumulation_of(iteration)) {
    return false;
  }
  return real_batch(other) == real_batch(iteration) ||
         (facts_of(&other).has_real_batches && facts_of(&iteration).has_real_batches);
}

// The first release kept a profile only as tables, and its shards can still be merged.
Facts facts_from_tables(const Case& result) {
  using harness::value::to_text;
  Facts facts;
  for (const harness::results::Section& section : result.sections) {
    for (const auto& row : section.rows) {
      const auto number = [&](std::size_t column) { return row.at(column).number().value_or(0); };
      if (section.title == ops_title) {
        facts.ops.push_back({row.at(0) == no_op ? "" : to_text(row.at(0)), to_text(row.at(1)),
                             number(2), number(4), to_text(row.at(5)), to_text(row.at(6))});
      } else if (section.title == loading_title) {
        facts.loading.push_back({to_text(row.at(0)), number(1), number(2)});
      }
    }
  }
  return facts;
}

// Those of the stage that are most like the iteration.
std::vector<const Case*> partners(const std::vector<Case>& cases, const Case& iteration,
                                  const char* stage, bool deterministic = false) {
  std::vector<const Case*> best;
  std::ptrdiff_t most = 0;
  for (const Case& other : cases) {
    if (!is_stage(other, stage) || !other.time || !have_alike_batches(iteration, other) ||
        (parameter(other, "deterministic") == true) != deterministic ||
        count_alike(iteration, other, {"model", "device", "batch", "imgsz"}) < 4 ||
        other.python != iteration.python) {
      continue;
    }
    const auto alike = count_alike(
        iteration, other,
        {"args", "data", "input", "amp", "threads", "augment", "tf32", "cudnn_benchmark"});
    if (alike > most) best.clear();
    most = std::max(most, alike);
    if (alike == most) best.push_back(&other);
  }
  return best;
}

// Its baseline, or itself if it has none.
const std::string& baseline_of(const Case& result) {
  return result.relative ? result.relative->to : result.id;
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
    StageCases& group = groups.back();
    group.were_interleaved = std::ranges::all_of(
        std::array{group.compute, group.loss, group.deterministic_loss}, [&](const Case* stage) {
          return stage == nullptr || baseline_of(*stage) == baseline_of(iteration);
        });
  }
  return groups;
}

harness::value::Value parameter(const Case& result, const char* name) {
  const harness::value::Value* value = result.params.find(name);
  return value == nullptr ? harness::value::Value() : *value;
}

double workers_of(const Case& result) { return parameter(result, "workers").number().value_or(0); }

double mean_of(const Case& result) { return result.time ? result.time->mean.count() : 0; }

double accumulation_of(const Case& result) {
  return parameter(result, "accumulate").number().value_or(1);
}

bool has_own_step(const Case& result) {
  return std::ranges::count(result.ranges, "step", &harness::results::Range::name) > 0;
}

Facts facts_of(const harness::results::Process& process) {
  if (!process.data || !process.data->contains(Facts::name)) return {};
  return harness::value::decode<Facts>(process.data->at(Facts::name));
}

Facts facts_of(const Case* result) {
  if (result == nullptr || result->processes.empty()) return {};
  const auto& first = result->processes.front();
  return first.data ? facts_of(first) : facts_from_tables(*result);
}

}  // namespace torch_train
