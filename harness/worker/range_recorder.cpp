#include "worker/range_recorder.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>

#include "stats/summary.hpp"

namespace harness::worker {
namespace {

using Ticks = std::chrono::steady_clock;

constexpr std::uint64_t range_events = HARNESS_EVENT_RANGE_BEGIN | HARNESS_EVENT_RANGE_END;

struct OpenRange {
  RangeTree::Node* node = nullptr;
  Ticks::time_point start;
  std::string name;  // kept only for subscribers
  std::optional<std::int64_t> number;
};

std::vector<OpenRange>& open_ranges() {
  thread_local std::vector<OpenRange> stack;
  return stack;
}

RangeTree::Node* innermost() { return open_ranges().empty() ? nullptr : open_ranges().back().node; }

// One range over all the recorded samples.
struct Series {
  const RangeTree::Node* node = nullptr;
  std::vector<double> times;  // per iteration
  std::uint64_t calls = 0;
};

// `whole` has the body's time in each sample.
results::RangeTimes summary_of(const Series& series, const std::vector<double>& whole,
                               std::uint64_t iterations) {
  const double mean = stats::mean(series.times);
  std::vector<double> shares = series.times;
  for (std::size_t i = 0; i < shares.size(); ++i)
    shares[i] = whole[i] > 0 ? shares[i] / whole[i] : 0;
  return {.path = series.node->path(),
          .calls = static_cast<double>(series.calls) / static_cast<double>(iterations),
          .median = Seconds(stats::median(series.times)),
          .mean = Seconds(mean),
          .share = {stats::mean(whole) > 0 ? mean / stats::mean(whole) : 0},
          .median_share = {stats::median(shares)}};
}

}  // namespace

void RangeRecorder::begin(const char* name, std::optional<std::int64_t> number) {
  notice();
  drain();
  RangeTree::Node* node = recording_ ? tree_.child(innermost(), name) : nullptr;
  const bool is_traced = bus_.has_subscriber(range_events);
  if (is_traced) announce(HARNESS_EVENT_RANGE_BEGIN, name, number);
  OpenRange& range = open_ranges().emplace_back();
  range.node = node;
  if (is_traced) std::tie(range.name, range.number) = std::pair(name, number);
  range.start = Ticks::now();
}

void RangeRecorder::end() {
  std::vector<OpenRange>& open = open_ranges();
  if (open.empty()) return;
  drain();
  const Ticks::duration time = Ticks::now() - open.back().start;
  if (open.back().node != nullptr) open.back().node->add(time);
  if (!bus_.has_subscriber(HARNESS_EVENT_RANGE_END)) return open.pop_back();
  const OpenRange range = std::move(open.back());
  open.pop_back();
  announce(HARNESS_EVENT_RANGE_END, range.name.c_str(), range.number, time);
}

void RangeRecorder::add(const harness_span& span) {
  notice();
  if (!std::isfinite(span.seconds) || span.seconds < 0) return;
  const char* name = span.name == nullptr ? "" : span.name;
  if (recording_) {
    RangeTree::Node* parent = span.parents == nullptr ? innermost() : nullptr;
    for (const char* const* above = span.parents; above != nullptr && *above != nullptr; ++above)
      parent = tree_.child(parent, *above);
    if (RangeTree::Node* node = tree_.child(parent, name))
      node->add(std::chrono::round<std::chrono::nanoseconds>(Seconds(span.seconds)));
  }
  if (span.ended == -1 || !bus_.has_subscriber(HARNESS_EVENT_SPAN)) return;
  bus_.publish(
      {.size = sizeof(harness_event),
       .kind = HARNESS_EVENT_SPAN,
       .name = name,
       .scope = span.track == nullptr ? "device" : span.track,
       .seconds = span.seconds,
       .ended = span.ended > 0 ? span.ended : Seconds(Ticks::now().time_since_epoch()).count()});
}

void RangeRecorder::announce_stage(std::uint64_t kind, const char* name,
                                   std::optional<std::int64_t> number) {
  if (!bus_.has_subscriber(kind)) return;
  const std::vector<OpenRange> open = open_ranges();
  for (const OpenRange& range : open | std::views::reverse)
    announce(HARNESS_EVENT_RANGE_END, range.name.c_str(), range.number, Ticks::now() - range.start);
  announce(kind, name, number);
  for (const OpenRange& range : open)
    announce(HARNESS_EVENT_RANGE_BEGIN, range.name.c_str(), range.number);
}

void RangeRecorder::probe() {
  probing_ = true;
  bus_.want_ranges(true);
}

std::vector<results::RangeTimes> RangeRecorder::record(Sampler& sampler, std::uint64_t samples,
                                                       std::uint64_t calls) {
  recording_ = true;
  bus_.want_ranges(true);
  // A loader's workers are in the middle of items that they began with no ranges.
  if (sampler.has_cycle()) sampler.take(calls);
  std::uint64_t iterations = 0;
  std::vector<double> whole;
  std::vector<Series> all;
  for (std::uint64_t index = 0; index < samples; ++index, bus_.advance()) {
    const Sample sample = record_sample(sampler, calls);
    const auto count = static_cast<double>(sample.iterations);
    iterations += sample.iterations;
    // A time that the body reported, and its device's ranges, may be longer than the clock's.
    whole.push_back(std::max(sample.busy, sample.time).count() / count);
    const std::vector<RangeTree::Total> totals = tree_.take_totals();
    sampler.conclude();
    all.resize(totals.size());
    for (std::size_t i = 0; i < totals.size(); ++i) {
      all[i].node = totals[i].node;
      all[i].times.resize(index, 0.0);
      all[i].times.push_back(Seconds(totals[i].time).count() / count);
      all[i].calls += totals[i].calls;
    }
  }
  bus_.want_ranges(false);
  recording_ = false;

  std::vector<results::RangeTimes> ranges;
  for (const Series& series : all) {
    // One with no calls was only in the body's reset.
    if (series.calls > 0) ranges.push_back(summary_of(series, whole, iterations));
  }
  return ranges;
}

Sample RangeRecorder::record_sample(Sampler& sampler, std::uint64_t calls) {
  sampler.prepare(calls);
  tree_.take_totals();
  try {
    timing_ = &sampler;
    const Sample sample = sampler.time(calls);
    timing_ = nullptr;
    return sample;
  } catch (...) {
    timing_ = nullptr;
    throw;
  }
}

void RangeRecorder::reset_after_fork() {
  recording_ = false;
  timing_ = nullptr;
}

void RangeRecorder::notice() {
  if (probing_ && probing_.exchange(false)) {
    bus_.want_ranges(false);
    seen_ = true;
  }
}

void RangeRecorder::announce(std::uint64_t kind, const char* name,
                             std::optional<std::int64_t> number, Seconds time) {
  if (!bus_.has_subscriber(kind)) return;
  bus_.publish({.size = sizeof(harness_event),
                .kind = kind,
                .name = name,
                .seconds = time.count(),
                .number = number ? &*number : nullptr});
}

void RangeRecorder::drain() {
  if (std::this_thread::get_id() == main_thread_ && timing_ != nullptr) timing_->drain_for_range();
}

}  // namespace harness::worker
