#include "split.hpp"

#include <algorithm>
#include <array>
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

// Makes estimates of the stages. If they were interleaved, their processes pair up by replicate.
class Estimator {
 public:
  Estimator(const StageCases& cases, const Steps& steps) {
    std::size_t replicates = cases.iteration->processes.size();
    const std::array stages{cases.compute, cases.loss, cases.deterministic_loss};
    for (const Case* stage : stages) {
      if (stage != nullptr) replicates = std::min(replicates, stage->processes.size());
    }
    if (!cases.were_interleaved || replicates < 2) return;
    for (std::size_t replicate = 0; replicate < replicates; ++replicate) {
      double& total = slowdowns_.emplace_back(steps.means[replicate].steady);
      for (const Case* stage : stages) {
        if (stage != nullptr) total += stats::mean(stage->processes[replicate].samples);
      }
    }
    const double mean = stats::mean(slowdowns_);
    for (double& total : slowdowns_) total = mean > 0 ? (total / mean) - 1 : 0;
  }

  // As measured. `values` has one for each process of the case, if it has several.
  [[nodiscard]] Estimate raw(const Case& result, std::vector<double> values) const {
    if (slowdowns_.empty()) return {"the case " + result.id, std::move(values)};
    values.resize(slowdowns_.size());
    return {"the replicates", std::move(values)};
  }

  // The same mean, without the spread that comes from all the stages being slower in one replicate
  // than in another. That says nothing of how they divide the time.
  [[nodiscard]] Estimate at_usual_speed(const Case& result, std::vector<double> values) const {
    if (slowdowns_.empty()) return raw(result, std::move(values));
    values.resize(slowdowns_.size());
    const double mean = stats::mean(values);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= mean * slowdowns_[i];
    return raw(result, std::move(values));
  }

  // From each process's mean or, if there is only one, from each of its samples.
  [[nodiscard]] Estimate share_of_stage(const Case& stage, const auto& share) const {
    std::vector<double> values;
    for (const Process& process : stage.processes) {
      const std::vector<double> times =
          stage.processes.size() == 1 ? process.samples : std::vector{stats::mean(process.samples)};
      for (const double time : times) values.push_back(time * share(process));
    }
    return at_usual_speed(stage, std::move(values));
  }

 private:
  std::vector<double> slowdowns_;  // of each replicate, as a fraction; empty if they don't pair up
};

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

double Estimate::value() const {
  double sum = 0;
  for (const auto& [source, values] : terms_) sum += stats::mean(values);
  return sum;
}

double Estimate::margin() const {
  double all = 0;
  for (const auto& [source, values] : terms_) {
    const auto interval = stats::trimmed_interval(values, 0.95, never_trim);
    all = std::hypot(all,
                     interval ? interval->half_width() : std::numeric_limits<double>::infinity());
  }
  return all;
}

Estimate Estimate::plus(double weight, const Estimate& other) const {
  Estimate sum = *this;
  for (const auto& [source, values] : other.terms_) {
    std::vector<double>& added = sum.terms_[source];
    added.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) added[i] += weight * values[i];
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
  const Estimator estimator(cases, steps);
  const auto values_of = [&](double Step::* part) {
    std::vector<double> values;
    values.reserve(steps.means.size());
    for (const Step& step : steps.means) values.push_back(step.*part);
    return values;
  };
  // Waiting and stalls may be for a disk, and then don't follow the CPU's speed.
  const auto of_steps = [&](double Step::* part) {
    return estimator.raw(iteration, values_of(part));
  };
  const Estimate step = estimator.at_usual_speed(iteration, values_of(&Step::steady));

  Split split{.waiting = of_steps(&Step::waiting), .stalls = steps.stalls};
  split.parts[Part::input] = split.waiting + of_steps(&Step::moving);
  split.whole = of_steps(&Step::steady) + split.parts[Part::input];
  if (steps.stalls) {
    split.parts[Part::stalls] = of_steps(&Step::stall);
    split.whole = split.whole + split.parts[Part::stalls];
  }

  Estimate explained;
  const auto add = [&](Part part, const Case* stage) {
    if (stage == nullptr) return;
    const Estimate all = estimator.share_of_stage(*stage, [](const Process&) { return 1.0; });
    split.parts[part] = all - explained;
    explained = all;
  };
  add(Part::compute, cases.compute);
  add(Part::loss, cases.loss);
  if (parameter(iteration, "deterministic") == true)
    add(cases.loss != nullptr ? Part::determinism : Part::loss, cases.deterministic_loss);
  split.parts[Part::unexplained] = step - explained;

  const auto optimizing = [](const Process& process) { return share_of(process, "optimizer"); };
  if (optimizing(cases.compute->processes.front()) == 0) return split;
  const Estimate optimizer = estimator.share_of_stage(*cases.compute, optimizing);
  split.parts[Part::compute] = split.parts[Part::compute] - optimizer;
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
