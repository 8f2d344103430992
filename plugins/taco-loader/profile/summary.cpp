// The analyzer, which sets the profile's cases side by side.
#include <fmt/format.h>

#include <algorithm>

#include "benchmarks.hpp"
#include "names.hpp"
#include "results/results.hpp"

namespace taco {
namespace {

using harness::results::Case;
using harness::results::Process;

std::vector<const Case*> timed_cases(const harness::results::Results& results,
                                     const std::string& benchmark) {
  std::vector<const Case*> cases;
  for (const Case& result : results.cases) {
    if (result.use == "taco-loader/" + benchmark && result.time) cases.push_back(&result);
  }
  return cases;
}

std::string page_cache_of(const Case& result) {
  if (std::ranges::count(result.findings, "page-cache", &harness::results::Finding::check) > 0)
    return "not cold; see the findings";
  for (const auto& section : result.sections) {
    for (const auto& item : section.items) {
      if (item.name == page_cache_item) return harness::value::to_text(item.value);
    }
  }
  return {};
}

harness::Table cold_table(const std::vector<const Case*>& cases) {
  harness::Table table("Loading one sample from cold", {"Case",
                                                        "Samples",
                                                        {"Mean", "s"},
                                                        {"Median", "s"},
                                                        {"Deviation", "s"},
                                                        {"Min", "s"},
                                                        {"Max", "s"},
                                                        {"P10", "s"},
                                                        {"P90", "s"},
                                                        "Page cache"});
  for (const Case* result : cases) {
    const auto time = result->time.value_or(harness::results::Time{});
    std::size_t samples = 0;
    for (const Process& process : result->processes) samples += process.samples.size();
    table.row({result->id, samples, time.mean.count(), time.median.count(), time.stddev.count(),
               time.min.count(), time.max.count(), time.p10.count(), time.p90.count(),
               page_cache_of(*result)});
  }
  return table;
}

harness::Table throughput_table(const std::vector<const Case*>& cases) {
  harness::Table table(
      "Throughput", {"Case", "Run", "Samples", {"Wall time", "s"}, {"Samples per second", "1/s"}});
  for (const auto& [run, prefix] :
       {std::pair<const char*, std::string>{"cold start", cold_prefix}, {"steady", ""}}) {
    for (const Case* result : cases) {
      double samples = 0;
      double wall_time = 0;
      for (const Process& process : result->processes) {
        samples += process.counters.at(prefix + samples_counter);
        wall_time += process.counters.at(prefix + wall_time_counter);
      }
      table.row({result->id, run, samples, wall_time, samples / wall_time});
    }
  }
  return table;
}

// Of the loads that the ranges came from, over processes as theirs are.
double mean_whole(const Case& result) {
  double sum = 0;
  for (const Process& process : result.processes) {
    const auto largest = std::ranges::max(process.ranges, {}, &harness::results::RangeTimes::mean);
    sum += largest.mean.count() / largest.share.fraction;
  }
  return sum / static_cast<double>(result.processes.size());
}

std::string next_step(const std::string& part) {
  if (part == "masks") return "store the masks at the output size, or load them only if needed";
  if (part == "calibration") return "keep the calibration files on a local disk";
  if (part == "open and seek")
    return "keep the videos on a local disk, as MP4, whose header holds the index";
  return "try the videos at the output size with close keyframes, which `reencode` of "
         "taco-loader/info measures, or add workers";
}

void add_components(harness::Analysis& analysis, const Case& result) {
  if (result.ranges.empty()) return;
  const double whole = mean_whole(result);
  auto ranges = result.ranges;
  std::ranges::sort(ranges, std::greater{}, [](const auto& range) { return range.times.mean; });
  harness::Table table("Where the time goes in " + result.id,
                       {"Part", {"Mean", "s"}, {"Median", "s"}, {"Share", "ratio"}});
  double means = 0;
  double medians = 0;
  for (const auto& [name, times, interval] : ranges) {
    table.row({name, times.mean.count(), times.median.count(), times.mean.count() / whole});
    means += times.mean.count();
    medians += times.median.count();
  }
  table.row({"their sum", means, medians, means / whole});
  table.row({"the whole", whole, result.counters.at(whole_counter), 1.0});
  analysis.section(table);
  analysis.finding(
      harness::Severity::info,
      fmt::format("the largest part of {} is '{}', at {:.0f}% of a load.\nNext: {}.", result.id,
                  ranges.front().name, 100 * ranges.front().times.mean.count() / whole,
                  next_step(ranges.front().name)),
      "bottleneck");
}

}  // namespace

void summary(harness::Analysis& analysis) {
  const harness::results::Results results = harness::results::read_results(analysis.json());
  if (const auto cases = timed_cases(results, "sample"); !cases.empty())
    analysis.section(cold_table(cases));
  if (const auto cases = timed_cases(results, "throughput"); !cases.empty())
    analysis.section(throughput_table(cases));
  for (const Case* result : timed_cases(results, "components")) add_components(analysis, *result);
}

}  // namespace taco
