// The benchmarks `sample` and `components`, which load one sample at a time from cold.
#include <chrono>

#include "benchmarks.hpp"
#include "names.hpp"
#include "page_cache.hpp"
#include "save.hpp"
#include "source.hpp"
#include "stats/summary.hpp"

namespace taco {
namespace {

using harness::Stage;

class ColdLoads {
 public:
  ColdLoads(harness::State& state, const Source& source)
      : state_(state),
        source_(source),
        sampler_(
            source.sampler(seed_for(state.param<std::uint64_t>("seed"), state.case_id()), true)),
        loader_(source.dataset, source.loading),
        page_cache_(state.param<bool>("evict")),
        first_(state.iterations_before()) {
    if (state.has("save")) save_ = outside(source.dataset.root, state.path("save"), "save");
  }

  void measure() {
    state_.total_samples(samples_to_draw(state_, sampler_));
    state_.work_varies();
    state_.before_sample([this] { prepare(); });
    state_.measure([this] { load(); });
    report();
    for (std::uint64_t i = first_; !save_.empty() && i < first_ + timed_; ++i)
      save_sample(save_ / std::to_string(i), loader_.load(sampler_.at(i)), source_.loading);
  }

 private:
  // The ranges come from the timed samples again. A warm-up counts down from the epoch's end.
  std::uint64_t next_position() {
    const Stage stage = harness::position().stage;
    if (stage == Stage::timed) return first_ + timed_++;
    if (stage == Stage::untimed && timed_ > 0) return first_ + (untimed_++ % timed_);
    return sampler_.size() - 1 - (others_++ % sampler_.size());
  }

  void prepare() {
    draw_ = sampler_.at(next_position());
    loader_.clear_caches();
    page_cache_.evict(loader_.files_of(*draw_));
  }

  void load() {
    if (!draw_) {
      throw harness::Error(
          "a cold load needs a sample to itself; remove the rule 'iterations', and raise the "
          "parameter 'samples' instead");
    }
    const auto start = std::chrono::steady_clock::now();
    const std::size_t decoded = loader_.load(*draw_).frames_decoded();
    const harness::Seconds time = std::chrono::steady_clock::now() - start;
    draw_.reset();
    const Stage stage = harness::position().stage;
    if (stage == Stage::timed) frames_decoded_ += decoded;
    if (stage == Stage::untimed) wholes_.push_back(time.count());
  }

  void report() {
    page_cache_.report(state_);
    const std::size_t frames = source_.loading.shape.frames();
    state_.counter("frames", frames);
    if (timed_ > 0) {
      state_.counter("decoded_per_delivered",
                     static_cast<double>(frames_decoded_) / static_cast<double>(timed_ * frames));
    }
    if (!wholes_.empty()) state_.counter(whole_counter, harness::stats::median(wholes_), "s");
    if (first_ + timed_ > sampler_.size()) {
      state_.finding(harness::Severity::info,
                     "more samples were taken than the dataset's " +
                         std::to_string(sampler_.size()) +
                         ", so all of them were used, and some again from other cameras",
                     "samples");
    }
  }

  harness::State& state_;
  const Source& source_;
  Sampler sampler_;
  Loader loader_;
  PageCache page_cache_;
  std::filesystem::path save_;
  std::optional<Draw> draw_;  // that has been prepared
  std::uint64_t first_;
  std::uint64_t timed_ = 0;
  std::uint64_t untimed_ = 0;
  std::uint64_t others_ = 0;
  std::uint64_t frames_decoded_ = 0;
  std::vector<double> wholes_;  // of the loads that the ranges came from
};

}  // namespace

void sample(harness::State& state) {
  const Source source(state, state.param<bool>("masks"));
  ColdLoads(state, source).measure();
}

void components(harness::State& state) {
  Source source(state, state.param<bool>("masks"), WithoutMasks::go_on);
  source.loading.has_ranges = true;
  source.loading.threads = 1;  // or the parts would overlap
  ColdLoads(state, source).measure();
}

}  // namespace taco
