#include "diagnosis.hpp"

#include <fmt/format.h>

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
    return text + "\nNext: " + next_step();
  }

 private:
  [[nodiscard]] double time_of(Part part) const { return split_.parts.at(part).value(); }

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
        "{}.\nNext: match your trainer's device, batch, imgsz, workers, amp, deterministic and "
        "data, and have a Python model return its whole 'step', with its clipping, EMA and "
        "logging.",
        time_text(observed), cases_.iteration->id, time_text(whole_), part_text(ranking_.first));
  }

  [[nodiscard]] std::string within_noise() const {
    return fmt::format(
        "unclear: in {}, which takes {}, the difference between {} and {} is within noise.",
        cases_.iteration->id, time_text(whole_), part_text(ranking_.first),
        part_text(ranking_.second));
  }

  [[nodiscard]] std::string bottleneck() const {
    const Part part = ranking_.first;
    std::string text = fmt::format(
        "{} {} ± {} of the {} in {} ({:.0f}%).",
        part == Part::unexplained ? std::string("unclear: no stage explains")
                                  : fmt::format("{} is the bottleneck, at",
                                                part == Part::input ? "input" : name_of(part)),
        time_text(time_of(part)), time_text(split_.parts.at(part).margin()), time_text(whole_),
        cases_.iteration->id, 100 * time_of(part) / whole_);
    if (const auto culprit = find_culprit(cases_, part)) {
      text += fmt::format(" The costliest in it is {}.", *culprit);
    } else {
      text += part == Part::input && cases_.dataloads.empty()
                  ? " A dataload case with 'profile: true' would name the step behind it."
                  : " With 'profile: true' this would name the op behind it.";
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
        return "try mixed precision ('amp'), a smaller model or a smaller input. Halving the "
               "model's work would " +
               gain(std::min(time, whole_) / 2);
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
      return workers_of(*loader) > 0 ? std::max(rest, median_of(*loader))
                                     : rest + median_of(*loader);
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
  constexpr std::array names{"compute", "loss", "determinism", "input stall", "unexplained"};
  return names.at(static_cast<std::size_t>(part));
}

std::optional<Seconds> predicted_by_inference(const StageCases& cases) {
  const auto batch = cases.iteration->counters.find("batch");
  if (cases.infer == nullptr || batch == cases.iteration->counters.end()) return std::nullopt;
  return Seconds(3 * batch->second * median_of(*cases.infer));
}

std::string diagnosis_of(const StageCases& cases, const Split& split,
                         std::optional<Seconds> observed, int cpus) {
  return Writer(cases, split, cpus).write(observed);
}

}  // namespace torch_train
