#include "split.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stats/difference.hpp"

namespace torch_train {
namespace {

namespace stats = harness::stats;
using harness::results::Process;

constexpr std::size_t never_trim = std::numeric_limits<std::size_t>::max();
constexpr double worth_waiting_share = 0.1;
// How much slower than by themselves the workers may be while they share the CPUs with the model.
constexpr double most_crowding = 4;

// One value for each process or, if there is only one, for each of its samples.
Estimate estimate(const std::string& name, const Case& result, const auto& share) {
  std::vector<double> values;
  for (const Process& process : result.processes) {
    const std::vector<double> times =
        result.processes.size() == 1 ? process.samples : std::vector{stats::mean(process.samples)};
    for (const double time : times) values.push_back(time * share(process));
  }
  return {name, values};
}

Estimate estimate(const Case& result) {
  return estimate("the case " + result.id, result, [](const Process&) { return 1.0; });
}

// The loop waits even for workers that are far ahead, while a batch is handed between processes.
bool workers_set_the_pace(const StageCases& cases, const Split& split) {
  const double workers = workers_of(*cases.iteration);
  const double whole = split.whole.value();
  const auto is_far_ahead = [&](const Case* loader) {
    return workers_of(*loader) == workers &&
           most_crowding * accumulation_of(*cases.iteration) * mean_of(*loader) < whole;
  };
  return workers > 0 && std::ranges::none_of(cases.dataloads, is_far_ahead) &&
         split.waiting.value() - split.waiting.margin() > worth_waiting_share * whole;
}

}  // namespace

Estimate::Estimate(const std::string& name, const std::vector<double>& values) {
  const auto interval = stats::trimmed_interval(values, 0.95, never_trim);
  terms_[name] = {1, stats::mean(values),
                  interval ? interval->half_width() : std::numeric_limits<double>::infinity()};
}

double Estimate::value() const {
  double sum = 0;
  for (const auto& [name, term] : terms_) sum += term.weight * term.value;
  return sum;
}

double Estimate::margin() const {
  double all = 0;
  for (const auto& [name, term] : terms_) {
    if (term.weight != 0) all = std::hypot(all, term.weight * term.margin);
  }
  return all;
}

Estimate Estimate::plus(double weight, const Estimate& other) const {
  Estimate sum = *this;
  for (const auto& [name, term] : other.terms_) {
    Term& added = sum.terms_[name];
    added = {added.weight + (weight * term.weight), term.value, term.margin};
  }
  return sum;
}

double Split::time_of(Part part) const {
  return parts.contains(part) ? std::max(0.0, parts.at(part).value()) : 0;
}

double Split::share_of(Part part) const {
  double all = 0;
  for (const auto& entry : parts) all += time_of(entry.first);
  return all > 0 ? time_of(part) / all : 0;
}

Split split_iteration(const StageCases& cases) {
  const Case& iteration = *cases.iteration;
  const Steps steps = steps_of(iteration);
  const auto of_steps = [&](const char* name, double Step::* part) {
    std::vector<double> values;
    values.reserve(steps.means.size());
    for (const Step& step : steps.means) values.push_back(step.*part);
    return Estimate(name, values);
  };
  const Estimate step = of_steps("the step", &Step::steady);

  Split split{.waiting = of_steps("waiting", &Step::waiting), .stalls = steps.stalls};
  split.parts[Part::input] = split.waiting + of_steps("moving", &Step::moving);
  split.whole = step + split.parts[Part::input];
  if (steps.stalls) {
    split.parts[Part::stalls] = of_steps("stalls", &Step::stall);
    split.whole = split.whole + split.parts[Part::stalls];
  }

  Estimate explained;
  const auto add = [&](Part part, const Case* stage) {
    if (stage == nullptr) return;
    split.parts[part] = estimate(*stage) - explained;
    explained = estimate(*stage);
  };
  add(Part::compute, cases.compute);
  add(Part::loss, cases.loss);
  if (parameter(iteration, "deterministic") == true)
    add(cases.loss != nullptr ? Part::determinism : Part::loss, cases.deterministic_loss);
  split.parts[Part::unexplained] = step - explained;

  const auto optimizing = [](const Process& process) { return share_of(process, "optimizer"); };
  if (optimizing(cases.compute->processes.front()) == 0) return split;
  const Estimate optimizer = estimate("the optimizer", *cases.compute, optimizing);
  split.parts[Part::compute] = estimate("the model", *cases.compute,
                                        [&](const Process& one) { return 1 - optimizing(one); });
  // The user's own step doesn't run the harness's default optimizer, whose time then explains
  // nothing.
  if (has_own_step(iteration) && !facts_of(cases.compute).has_own_optimizer) {
    split.parts[Part::unexplained] = split.parts[Part::unexplained] + optimizer;
  } else {
    split.parts[Part::optimizer] = optimizer;
  }
  return split;
}

Ranking rank_parts(const StageCases& cases, const Split& split) {
  std::vector<Part> order;
  order.reserve(split.parts.size());
  for (const auto& entry : split.parts) order.push_back(entry.first);
  std::ranges::stable_sort(order, std::greater{},
                           [&](Part part) { return split.parts.at(part).value(); });
  if (workers_set_the_pace(cases, split))
    return {Part::input, order[0] == Part::input ? order[1] : order[0], true};
  const Estimate lead = split.parts.at(order[0]) - split.parts.at(order[1]);
  return {order[0], order[1], lead.value() > lead.margin()};
}

}  // namespace torch_train
