#include "steps.hpp"

#include <algorithm>
#include <span>

#include "stats/summary.hpp"

namespace torch_train {
namespace {

using harness::results::Process;

// A stall that is the largest part of the mean step makes its own sample longer than this, unless
// it comes in every other sample.
constexpr double stall_from = 3;  // times the median

std::vector<Step> samples_of(const Process& process, bool finds_stalls) {
  std::vector<double> waits = facts_of(process).waits;
  if (waits.size() != process.samples.size()) {
    waits = process.samples;
    for (double& time : waits) time *= share_of(process, "data wait");
  }
  std::vector<double> busy = process.samples;
  std::ranges::transform(busy, waits, busy.begin(),
                         [](double all, double wait) { return std::max(0.0, all - wait); });
  const double usual = harness::stats::median(busy);
  const double moving_share = std::min(
      1.0, share_of(process, "transfer") / std::max(1e-9, 1 - share_of(process, "data wait")));

  std::vector<Step> samples;
  samples.reserve(busy.size());
  for (std::size_t i = 0; i < busy.size(); ++i) {
    const double rest = finds_stalls && busy[i] > stall_from * usual ? usual : busy[i];
    samples.push_back({waits[i], rest * moving_share, busy[i] - rest, rest * (1 - moving_share)});
  }
  return samples;
}

Step mean_step(std::span<const Step> steps) {
  Step mean;
  for (const auto part : {&Step::waiting, &Step::moving, &Step::stall, &Step::steady}) {
    for (const Step& step : steps) mean.*part += step.*part / static_cast<double>(steps.size());
  }
  return mean;
}

// A mean that begins or ends in the middle of a cycle would have too much or too little of the
// stall. So where the long stalls come regularly, these are the runs from just after one to the end
// of the next. Otherwise there are none.
std::vector<std::span<const Step>> cycles_of(std::span<const Step> samples) {
  const double longest = std::ranges::max(samples, {}, &Step::stall).stall;
  std::vector<std::span<const Step>> cycles;
  std::optional<std::size_t> last;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i].stall <= longest / 2) continue;
    if (last) cycles.push_back(samples.subspan(*last + 1, i - *last));
    last = i;
  }
  if (cycles.empty()) return {};
  const auto [shortest, widest] = std::ranges::minmax(cycles, {}, &std::span<const Step>::size);
  // A sample may hold several steps, so a period needn't be a whole number of samples.
  if (shortest.size() < 2 || widest.size() > shortest.size() + 1) return {};
  return cycles;
}

}  // namespace

double share_of(const Process& process, const char* range) {
  for (const auto& times : process.ranges) {
    if (times.path.size() == 1 && times.path.front() == range) return times.share.fraction;
  }
  return 0;
}

Steps steps_of(const Case& iteration) {
  // Where the batches differ, a long step is just a large batch, unless it was seen to be
  // elsewhere.
  const auto place = facts_of(&iteration).stall;
  const bool finds_stalls =
      iteration.processes.front().work_varies != true || (place && !place->in_model);

  Steps steps;
  std::size_t stalling_processes = 0;
  std::vector<double> lengths;
  double all_steps = 0;
  for (const Process& process : iteration.processes) {
    const std::vector<Step> samples = samples_of(process, finds_stalls);
    const auto cycles = cycles_of(samples);
    const std::span<const Step> counted =
        cycles.empty() ? std::span(samples)
                       : std::span(cycles.front().begin(), cycles.back().end());
    if (iteration.processes.size() > 1) {
      steps.means.push_back(mean_step(counted));
    } else if (cycles.size() > 1) {
      std::ranges::transform(cycles, std::back_inserter(steps.means), mean_step);
    } else {
      steps.means = samples;
    }

    const auto steps_a_sample = static_cast<double>(process.iterations);
    const double longest = std::ranges::max(counted, {}, &Step::stall).stall;
    if (longest > 0) ++stalling_processes;
    all_steps += static_cast<double>(counted.size()) * steps_a_sample;
    for (const Step& step : counted) {
      if (step.stall > longest / 2) lengths.push_back(step.stall * steps_a_sample);
    }
  }
  if (2 * stalling_processes > iteration.processes.size()) {
    steps.stalls = {harness::stats::mean(lengths), all_steps / static_cast<double>(lengths.size())};
  } else {
    for (Step& step : steps.means) step.steady += std::exchange(step.stall, 0);
  }
  return steps;
}

}  // namespace torch_train
