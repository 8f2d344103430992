#include "worker/warm_up.hpp"

#include <algorithm>
#include <cmath>

#include "stats/series.hpp"

namespace harness::worker {
namespace {

using namespace std::chrono_literals;

// Thousands of times what reading the clock costs, yet short enough to fit between interrupts.
constexpr Seconds shortest_sample = 100us;
// A GPU idles while a sample's first launch gets to it, and while the drain returns: some 20 µs in
// all. And a sample's first call overlaps with no earlier one, as a loop's calls do.
constexpr Seconds shortest_on_gpu = 20ms;
constexpr double fewest_calls_on_gpu = 10;
constexpr Seconds enough_on_gpu = 500ms;  // however few calls that is
// Of a body that gets ready for each call. This bounds the memory that its inputs take.
constexpr Seconds longest_preparation = 10ms;
// Reached only by a body that the compiler removed.
constexpr std::uint64_t max_calls_per_sample = 1'000'000'000;

constexpr Seconds shortest_auto = 50ms;
constexpr Seconds longest_auto = 2s;
constexpr double steady_within = 0.05;

std::uint64_t first_calls_per_sample(const Sampler& sampler, const results::Rules& rules) {
  return sampler.whole_cycles(rules.iterations.fixed.value_or(1));
}

// Keeps an evenly spread, bounded part of a series of unknown length.
class Thinned {
 public:
  explicit Thinned(std::size_t capacity) : capacity_(capacity) {}

  void add(double value) {
    if (seen_++ % stride_ != 0) return;
    values_.push_back(value);
    if (values_.size() < capacity_) return;
    for (std::size_t i = 0; i < capacity_ / 2; ++i) values_[i] = values_[2 * i];
    values_.resize(capacity_ / 2);
    stride_ *= 2;
  }

  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  std::size_t capacity_;
  std::uint64_t seen_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<double> values_;
};

class Warmer {
 public:
  Warmer(Sampler& sampler, const results::Rules& rules, const std::function<void()>& after_sample)
      : sampler_(sampler),
        after_sample_(after_sample),
        calibrating_(!rules.iterations.fixed && !sampler.has_reset()),
        result_{.calls_per_sample = first_calls_per_sample(sampler, rules)} {}

  void for_calls(std::uint64_t calls) {
    while (result_.calls < calls) take(std::min(calls - result_.calls, next_batch()));
  }

  void for_time(Seconds time) {
    const Seconds start = sampler_.now();
    do {
      take(next_batch());
    } while (sampler_.now() - start < time);
  }

  void until_steady(Seconds patience) {
    take(1);  // a first call may compile or load for seconds, and tells nothing of the rest
    const Seconds start = sampler_.now();
    Thinned series(512);
    std::size_t count = 0;
    std::size_t next_look = 0;
    while (!result_.settled) {
      series.add(take(next_batch()));
      const Seconds elapsed = sampler_.now() - start;
      // Steps that take seconds are judged on fewer samples.
      const std::size_t fewest = elapsed < longest_auto / 2 ? 9 : 3;
      if (++count < fewest || elapsed < shortest_auto) continue;
      const bool out_of_time = elapsed >= patience && count >= 6;
      if (count < next_look && !out_of_time) continue;
      next_look = count + (count / 8);
      if (stats::has_levelled(series.values(), steady_within)) {
        result_.settled = true;
      } else if (out_of_time) {
        result_.settled = false;
      }
    }
  }

  WarmedUp finish() {
    // One long sample may be a cold call or an interrupt, so it takes two in a row.
    while (calibrating_ && long_samples_ < 2) take(result_.calls_per_sample);
    result_.times = times_.values();
    return result_;
  }

 private:
  [[nodiscard]] std::uint64_t next_batch() const {
    return result_.calls == 0 ? 1 : result_.calls_per_sample;
  }

  double take(std::uint64_t calls) {
    const Seconds start = sampler_.now();
    const Sample sample = sampler_.take(calls);
    result_.calls += calls;
    times_.add(sample.per_iteration());
    result_.sample_cost.reset();
    if (calls == result_.calls_per_sample) {
      result_.sample_cost = sampler_.now() - start;
      if (calibrating_) calibrate(sample.busy, *result_.sample_cost - sample.busy);
    }
    after_sample_();
    return sample.per_iteration();
  }

  [[nodiscard]] Seconds wanted_length(Seconds call) const {
    if (!sampler_.queues_on_gpu())
      return sampler_.wanted_length() > 0s ? sampler_.wanted_length() : shortest_sample;
    return std::clamp(fewest_calls_on_gpu * call, shortest_on_gpu, enough_on_gpu);
  }

  void calibrate(Seconds busy, Seconds untimed) {
    std::uint64_t& calls = result_.calls_per_sample;
    const Seconds wanted = wanted_length(busy / static_cast<double>(calls));
    const double room =
        sampler_.prepares_calls() ? longest_preparation / std::max<Seconds>(untimed, 1ns) : 10;
    if (busy >= wanted || room < 1.4 || calls >= max_calls_per_sample) {
      ++long_samples_;
      return;
    }
    long_samples_ = 0;
    const double growth = std::min({10.0, room, 1.4 * wanted / std::max<Seconds>(busy, 1ns)});
    calls = sampler_.whole_cycles(
        std::min(max_calls_per_sample,
                 static_cast<std::uint64_t>(std::ceil(static_cast<double>(calls) * growth))));
  }

  Sampler& sampler_;
  const std::function<void()>& after_sample_;
  bool calibrating_;
  int long_samples_ = 0;
  Thinned times_{32};
  WarmedUp result_;
};

}  // namespace

WarmedUp warm_up(Sampler& sampler, const results::Rules& rules,
                 const std::function<void()>& after_sample, std::optional<Seconds> patience) {
  if (rules.warmup.is_off()) return {.calls_per_sample = first_calls_per_sample(sampler, rules)};
  Warmer warmer(sampler, rules, after_sample);
  if (rules.warmup.calls) {
    warmer.for_calls(*rules.warmup.calls);
  } else if (rules.warmup.time) {
    warmer.for_time(*rules.warmup.time);
  } else {
    warmer.until_steady(std::min(longest_auto, patience.value_or(longest_auto)));
  }
  return warmer.finish();
}

}  // namespace harness::worker
