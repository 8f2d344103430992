#include "experiment/group.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace harness::experiment {

Group::Group(std::vector<Arm> arms, bool are_sides, bool one_at_a_time) : arms_(std::move(arms)) {
  const auto wants_it = [](const Arm& arm) { return arm.spec().rules.one_at_a_time == true; };
  settings_ = {.are_sides = are_sides,
               .one_at_a_time = one_at_a_time || std::ranges::any_of(arms_, wants_it),
               .retries_alone = true};
}

Forecast::Work Group::work() const {
  Forecast::Work work;
  for (const Arm& arm : arms_) {
    work.done += arm.rule().processes();
    work.left += arm.processes_left();
    work.elapsed += arm.rule().elapsed();
  }
  return work;
}

Step Group::next() const {
  Step step;
  for (std::size_t arm = 0; arm < arms_.size(); ++arm) {
    if (arms_[arm].next() == Arm::Next::measure) step.arms.push_back(arm);
  }
  for (std::size_t arm = 0; arm < arms_.size() && step.arms.empty(); ++arm) {
    if (arms_[arm].next() == Arm::Next::check) step = {{arm}, true};
  }
  return step;
}

Replicate Group::run(const Step& step, Launcher& launcher, Random& random,
                     std::uint32_t code_layout) {
  settings_.code_layout = code_layout;
  std::vector<Chosen> chosen;
  chosen.reserve(step.arms.size());
  for (const std::size_t arm : step.arms)
    chosen.push_back({arm, step.is_check ? protocol::Plan{} : plan_for(arms_[arm])});
  if (chosen.size() > 1) return run_replicate(arms_, chosen, settings_, paces_, launcher, random);
  const auto& [arm, plan] = chosen.front();
  Replicate alone;
  alone.processes.push_back({arm, launcher.run_alone(arms_[arm], plan)});
  return alone;
}

void Group::add(Replicate replicate, bool is_check) {
  if (is_check) {
    ArmOutcome& only = replicate.processes.front();
    return arms_[only.arm].add_check(std::move(only.outcome));
  }
  ++rounds_;
  settings_.retries_alone = false;  // they have shown that they can live together
  const auto note = [&](results::Severity severity, const std::string& why) {
    const results::Finding finding{"one-at-a-time", severity, why + ", which cancels less noise"};
    if (std::ranges::count(notes_, finding) == 0) notes_.push_back(finding);
  };
  if (replicate.lacked_memory) {
    note(results::Severity::info,
         "the processes that are compared don't all fit in memory, so some ran after the others");
  }
  if (replicate.lacked_gpu) {
    note(results::Severity::info,
         "the GPU is in exclusive-process mode, so the processes that are compared ran one after "
         "the other");
  }
  for (const ArmOutcome& process : replicate.processes) {
    if (!process.failed_beside_others) continue;
    settings_.one_at_a_time = true;
    note(results::Severity::warning,
         fmt::format("'{}' failed beside the processes that it is compared with ({}) and worked "
                     "alone, so they ran one at a time",
                     arms_[process.arm].spec().id, *process.failed_beside_others));
  }
  add_measurements(std::move(replicate));
}

}  // namespace harness::experiment
