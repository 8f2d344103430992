#include "diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "culprit.hpp"

namespace torch_train {
namespace {

using harness::Seconds;

// How far a time read off a progress bar may be from the interval, and still agree.
constexpr double agrees_within = 1.25;

std::string time_text(double seconds) { return harness::results::format(Seconds(seconds)); }

class Writer {
 public:
  Writer(const StageCases& cases, const Split& split, int cpus)
      : cases_(cases),
        split_(split),
        cpus_(cpus),
        whole_(split.whole.value()),
        ranking_(rank_parts(cases, split)) {}

  [[nodiscard]] std::string write(std::optional<Seconds> observed) const {
    if (!std::isfinite(split_.whole.margin() + split_.parts.at(Part::unexplained).margin()))
      return "unclear: one sample gives no interval; take at least six, as --quick does.";
    if (observed && !agrees_with(observed->count())) return not_reproduced(observed->count());
    std::string text = ranking_.is_clear ? bottleneck() : within_noise();
    if (observed)
      text += fmt::format(" That reproduces the {} observed.", time_text(observed->count()));
    if (const auto predicted = predicted_by_inference(cases_))
      text += fmt::format(" Inference predicts {} of compute.", time_text(predicted->count()));
    return text + other_workers() + coverage() + shares() + "\nNext: " + next_step();
  }

 private:
  [[nodiscard]] double time_of(Part part) const { return split_.time_of(part); }

  [[nodiscard]] bool agrees_with(double observed) const {
    const double margin = split_.whole.margin();
    return observed <= (whole_ + margin) * agrees_within &&
           observed >= (whole_ - margin) / agrees_within;
  }

  [[nodiscard]] std::string part_text(Part part) const {
    return fmt::format("{} ({} ± {})", name_of(part), time_text(time_of(part)),
                       time_text(split_.parts.at(part).margin()));
  }

  [[nodiscard]] std::string not_reproduced(double observed) const {
    return fmt::format(
        "unclear: not reproduced. You observed {}, and {} takes {} here, the largest part of it "
        "{}.\nNext: match your trainer's device, batch, imgsz, workers, amp, deterministic, "
        "accumulate and data, and have a Python model return its whole 'step', with its clipping, "
        "EMA and "
        "logging.",
        time_text(observed), cases_.iteration->id, time_text(whole_), part_text(ranking_.first));
  }

  [[nodiscard]] std::string within_noise() const {
    return fmt::format(
        "unclear: in {}, which takes {}, the difference between {} and {} is within noise.",
        cases_.iteration->id, time_text(whole_), part_text(ranking_.first),
        part_text(ranking_.second));
  }

  [[nodiscard]] std::string other_workers() const {
    const auto own = facts_of(cases_.iteration).own_workers;
    if (!own || *own == workers_of(*cases_.iteration)) return "";
    return fmt::format(" It ran with {} workers, not your DataLoader's {}.",
                       workers_of(*cases_.iteration), *own);
  }

  // Only the user's own code can hide a stall that comes every so many steps.
  [[nodiscard]] std::string coverage() const {
    if (!cases_.iteration->python || ranking_.first == Part::stalls) return "";
    const auto& process = cases_.iteration->processes.front();
    return fmt::format(" That covers {} steps in a row, and no stall that is rarer.",
                       process.samples.size() * process.iterations);
  }

  [[nodiscard]] std::string shares() const {
    std::vector<std::string> parts;
    parts.reserve(split_.parts.size());
    for (const auto& [part, time] : split_.parts)
      parts.push_back(fmt::format("{} {:.0f}%", name_of(part), 100 * split_.share_of(part)));
    return fmt::format("\nThe split: {}.", fmt::join(parts, ", "));
  }

  // Of the compute stage, if the GPU idles for a third of it or more.
  [[nodiscard]] std::optional<GpuUse> use_of_idling_gpu() const {
    auto use = facts_of(cases_.compute).gpu_use;
    if (!use || use->kernels == 0) return std::nullopt;
    const double share = std::max(use->share_in_trace, use->seconds / mean_of(*cases_.compute));
    return 3 * share <= 2 ? use : std::nullopt;
  }

  [[nodiscard]] std::string idling(const GpuUse& use) const {
    std::string text = fmt::format(
        " The GPU is busy for only {:.0f}% of {}, with {:.0f} kernels a step of {} each.",
        100 * use.seconds / mean_of(*cases_.compute), cases_.compute->id, use.kernels,
        time_text(use.seconds / use.kernels));
    if (use.syncs.empty()) return text;
    return text + fmt::format(" The host waits for it at {} ({:.0f} a step).",
                              use.syncs.front().place, std::ceil(use.syncs.front().calls));
  }

  [[nodiscard]] std::string launch_less(const GpuUse& use) const {
    constexpr double round_trip = 20e-6;  // of a value from the GPU
    const double idle = mean_of(*cases_.compute) - use.seconds;
    double waits = 0;
    for (const Sync& sync : use.syncs) waits += sync.calls;
    // Without them the host would launch while the GPU works, and be spared each round trip.
    const double saving = std::min(idle, use.seconds + (waits * round_trip));
    if (waits >= use.kernels / 50 && saving >= idle / 2) {
      return "keep values on the GPU there: avoid .item(), .cpu(), `if tensor` and masks that "
             "change a shape. At best that would " +
             gain(saving);
    }
    return "launch fewer and larger kernels, with a larger batch, "
           "torch.compile(mode=\"reduce-overhead\") or a CUDA graph; 'amp' and smaller layers "
           "won't help. A GPU that never waited would " +
           gain(idle);
  }

  [[nodiscard]] std::string opening(Part part) const {
    if (part == Part::compute && use_of_idling_gpu())
      return "launch is the bottleneck: the GPU waits for the host in compute, at";
    if (part == Part::unexplained) return "unclear: no stage explains";
    if (part != Part::stalls)
      return fmt::format("{} is the bottleneck, at", part == Part::input ? "input" : name_of(part));
    const auto place = facts_of(cases_.iteration).stall;
    const char* verdict = has_own_step(*cases_.iteration) ? "host is the bottleneck" : "unclear";
    if (place) verdict = place->in_model ? "compute is the bottleneck" : "host is the bottleneck";
    const Stalls stalls = split_.stalls.value_or(Stalls{});
    return fmt::format("{}: a stall of {} about every {:.0f} steps, at", verdict,
                       time_text(stalls.seconds), stalls.period);
  }

  [[nodiscard]] std::string bottleneck() const {
    const Part part = ranking_.first;
    std::string text =
        fmt::format("{} {} ± {} of the {} in {} ({:.0f}%).", opening(part),
                    time_text(time_of(part)), time_text(split_.parts.at(part).margin()),
                    time_text(whole_), cases_.iteration->id, 100 * split_.share_of(part));
    if (const auto use = use_of_idling_gpu(); use && part == Part::compute) {
      text += idling(*use);
    } else if (const auto culprit = find_culprit(cases_, split_, part)) {
      text += fmt::format(" {} {}.", part == Part::stalls ? "It is in" : "The costliest in it is",
                          *culprit);
    } else if (part != Part::stalls) {
      text += part == Part::input && cases_.dataloads.empty()
                  ? " A dataload case with 'profile: true' would name the step behind it."
                  : " With 'profile: true' this would name the op behind it.";
    }
    const Estimate& unexplained = split_.parts.at(Part::unexplained);
    if (-unexplained.value() > std::max(unexplained.margin(), whole_ / 10)) {
      text += fmt::format(
          " By themselves the stages take {} more than the loop does, so the shares are of their "
          "sum.",
          time_text(-unexplained.value()));
    }
    // Only workers that set the pace put the input before a larger part.
    if (time_of(Part::unexplained) > time_of(part)) {
      text += fmt::format(" Another {} is unexplained; the workers may take CPUs from the model.",
                          time_text(time_of(Part::unexplained)));
    }
    return text;
  }

  // From a step that would save so much.
  [[nodiscard]] std::string gain(double saved) const {
    const double floor = ranking_.first == Part::compute ? 0 : time_of(Part::compute);
    const double after = std::clamp(whole_ - saved, std::min(floor, whole_), whole_);
    return fmt::format("bring the iteration to about {}, {:.1f}× as fast.", time_text(after),
                       whole_ / after);
  }

  [[nodiscard]] std::string next_step() const {
    if (!ranking_.is_clear) return "measure more processes, or on a quieter machine.";
    const double time = time_of(ranking_.first);
    switch (ranking_.first) {
      case Part::compute:
        if (const auto use = use_of_idling_gpu()) return launch_less(*use);
        if (const auto use = facts_of(cases_.compute).gpu_use; use && use->kernels == 0)
          return "run it where PyTorch's profiler sees the kernels, as the GPU may be waiting.";
        return "try mixed precision ('amp'), a smaller model or a smaller input. Halving the "
               "model's work would " +
               gain(std::min(time, whole_) / 2);
      case Part::optimizer:
        if (!facts_of(cases_.compute).has_own_optimizer)
          return "this optimizer is the harness's default, AdamW. Have a Python model return yours "
                 "as 'optimizer'.";
        return "try the optimizer's fused or foreach form, a larger batch, or 'accumulate'. "
               "Halving its time would " +
               gain(time / 2);
      case Part::stalls:
        return "do that work less often, or in the background. Ending the stalls would " +
               gain(time);
      case Part::loss:
        return "rewrite that part of the loss. At best that would " + gain(time);
      case Part::determinism:
        return "turn 'deterministic' off, or avoid that op. Turning it off would " + gain(time);
      case Part::input:
        return feed_faster();
      case Part::unexplained:
        break;
    }
    return "look at what only the loop has: your own 'step', real batches, and workers that take "
           "CPUs from the model. Removing all of it would " +
           gain(time);
  }

  [[nodiscard]] std::string feed_faster() const {
    const double stall = time_of(Part::input);
    const double waiting = split_.waiting.value();
    if (waiting < stall / 2)
      return "move fewer bytes to the device, or do less in 'prepare'. At best that would " +
             gain(stall);

    const double rest = whole_ - waiting;
    const auto with = [&](const Case* loader) {
      const double loading = accumulation_of(*cases_.iteration) * mean_of(*loader);
      return workers_of(*loader) > 0 ? std::max(rest, loading) : rest + loading;
    };
    const double workers = workers_of(*cases_.iteration);
    std::vector<const Case*> others = cases_.dataloads;
    std::erase_if(others, [&](const Case* loader) { return workers_of(*loader) == workers; });
    const auto best = std::ranges::min_element(others, {}, with);
    if (best != others.end() && whole_ - with(*best) > waiting / 2) {
      return fmt::format("load as {} does, with {} workers. That would {}", (*best)->id,
                         workers_of(**best), gain(whole_ - with(*best)));
    }
    const double alone = workers > 0 ? whole_ * workers : waiting;  // one worker's time for a batch
    const double needed = std::max(workers + 1, std::ceil(alone / rest));
    if (needed < cpus_)
      return fmt::format("set 'workers' to {}. That should {}", needed, gain(waiting));
    return fmt::format(
        "make an item cheaper to load, by caching it decoded or augmenting less. It would take {} "
        "workers to keep up, and there are {} CPUs. Ending the wait would {}",
        needed, cpus_, gain(waiting));
  }

  const StageCases& cases_;
  const Split& split_;
  int cpus_;
  double whole_;
  Ranking ranking_;
};

}  // namespace

const char* name_of(Part part) {
  constexpr std::array names{"compute",     "optimizer", "loss",       "determinism",
                             "input stall", "stalls",    "unexplained"};
  return names.at(static_cast<std::size_t>(part));
}

std::optional<Seconds> predicted_by_inference(const StageCases& cases) {
  const auto batch = cases.iteration->counters.find("batch");
  if (cases.infer == nullptr || batch == cases.iteration->counters.end()) return std::nullopt;
  return Seconds(3 * batch->second * accumulation_of(*cases.iteration) * mean_of(*cases.infer));
}

std::string diagnosis_of(const StageCases& cases, const Split& split,
                         std::optional<Seconds> observed, int cpus) {
  return Writer(cases, split, cpus).write(observed);
}

}  // namespace torch_train
