#include <algorithm>
#include <chrono>
#include <set>

#include "benchmarks.hpp"
#include "executor/prefetcher.hpp"
#include "names.hpp"
#include "page_cache.hpp"
#include "save.hpp"
#include "source.hpp"

namespace taco {
namespace {

using Clock = std::chrono::steady_clock;
using harness::Better;
using harness::Seconds;

class Pipeline {
 public:
  Pipeline(harness::State& state, const Source& source)
      : workers(state.param<std::size_t>("workers") * (state.serial() ? 0 : 1)),
        sampler(source.sampler(state.param<std::uint64_t>("seed"), state.param<bool>("shuffle"))),
        loader(source.dataset, source.loading),
        prefetch_(state.param<std::size_t>("prefetch")) {
    source.require_room((workers * prefetch_) + 1);
  }

  // Gives the samples from `first` on. Those from `end` on are empty, and cost nothing.
  [[nodiscard]] harness::Prefetcher<Sample> start(
      std::uint64_t first, std::uint64_t end = std::numeric_limits<std::uint64_t>::max()) const {
    return {workers, prefetch_, [=, this](std::uint64_t i) {
              return first + i < end ? loader.load(sampler.at(first + i)) : Sample();
            }};
  }

  [[nodiscard]] std::vector<std::filesystem::path> files_of(std::uint64_t first,
                                                            std::uint64_t count) const {
    std::set<std::string> files;
    for (std::uint64_t i = first; i < first + count; ++i) {
      for (const std::filesystem::path& file : loader.files_of(sampler.at(i))) files.insert(file);
    }
    return {files.begin(), files.end()};
  }

  std::size_t workers;
  Sampler sampler;
  Loader loader;

 private:
  std::size_t prefetch_;
};

void report_rate(harness::State& state, const std::string& prefix, std::uint64_t samples,
                 Seconds wall_time) {
  state.counter(prefix + samples_counter, samples);
  state.counter(prefix + wall_time_counter, wall_time.count(), "s");
  state.counter(prefix + rate_counter, static_cast<double>(samples) / wall_time.count(), "1/s",
                Better::higher);
}

// From starting the workers to the last of `samples`, as in a short epoch.
void start_cold(harness::State& state, const Pipeline& pipeline, std::uint64_t first,
                std::uint64_t samples) {
  const auto start = Clock::now();
  auto loaded = pipeline.start(first, first + samples);
  loaded.next();
  state.counter("first_sample", Seconds(Clock::now() - start).count(), "s", Better::lower);
  for (std::uint64_t i = 1; i < samples; ++i) loaded.next();
  report_rate(state, cold_prefix, samples, Clock::now() - start);
}

// Workers deliver a sample each and then fall silent together, so it times whole cycles.
void run_steadily(harness::State& state, const Pipeline& pipeline, std::uint64_t first,
                  std::uint64_t samples) {
  const std::size_t cycle = std::max<std::size_t>(pipeline.workers, 1);
  state.cycle(cycle);
  state.total_samples((samples + cycle - 1) / cycle);
  state.work_varies();
  auto loaded = pipeline.start(first);
  for (std::size_t i = 0; i < 2 * pipeline.workers; ++i) loaded.next();

  std::uint64_t timed = 0;
  Seconds wall_time{0};
  state.measure([&] {
    const auto start = Clock::now();
    loaded.next();
    if (harness::position().stage != harness::Stage::timed) return;
    wall_time += Clock::now() - start;
    ++timed;
  });
  if (timed > 0) report_rate(state, "", timed, wall_time);
}

}  // namespace

void throughput(harness::State& state) {
  const Source source(state, state.param<bool>("masks"));
  std::filesystem::path save;
  if (state.has("save")) save = outside(source.dataset.root, state.path("save"), "save");
  const Pipeline pipeline(state, source);
  const std::uint64_t samples = samples_to_draw(state, pipeline.sampler);
  const std::uint64_t first = state.iterations_before();

  // The steady run goes on to other samples, whose files are no warmer than a long epoch's.
  PageCache page_cache(state.param<bool>("evict"));
  page_cache.evict(pipeline.files_of(first, (2 * samples) + (4 * pipeline.workers)));
  page_cache.report(state);
  start_cold(state, pipeline, first, samples);
  run_steadily(state, pipeline, first + samples, samples);

  if (save.empty()) return;
  auto loaded = pipeline.start(first, first + samples);
  for (std::uint64_t i = first; i < first + samples; ++i)
    save_sample(save / std::to_string(i), loaded.next(), source.loading);
}

}  // namespace taco
