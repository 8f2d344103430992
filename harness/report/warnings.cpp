#include "report/warnings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "results/metrics.hpp"
#include "stats/series.hpp"

namespace harness::report {
namespace {

using results::format;
using results::Process;
using Message = std::optional<std::string>;

// What the rules below look at.
struct Evidence {
  const results::Case& result;
  const results::Time& time;
  std::vector<double> samples;  // of all processes, sorted
};

using Rule = Message (*)(const Evidence&);

bool most(const std::vector<Process>& processes, auto predicate) {
  return 2 * static_cast<std::size_t>(std::ranges::count_if(processes, predicate)) >
         processes.size();
}

Message folded(const Evidence& seen) {
  if (seen.result.timing == results::Timing::reported || seen.time.median >= Seconds(0.5e-9))
    return {};
  return "the body takes no longer than an empty loop, so the compiler may have worked it out "
         "ahead; give it input that is known only at run time, and pass its result to "
         "harness::keep";
}

Message too_short(const Evidence& seen) {
  const Seconds sample =
      seen.time.median * static_cast<double>(seen.result.processes.front().iterations);
  if (seen.result.timing != results::Timing::wall || sample >= std::chrono::microseconds(1))
    return {};
  return fmt::format(
      "a sample lasts only {}, much of which is the clock's own cost; raise 'iterations', or see "
      "that the compiler hasn't removed the work",
      format(sample));
}

Message unsettled(const Evidence& seen) {
  if (!most(seen.result.processes, [](const Process& process) { return process.settled == false; }))
    return {};
  return "the time was still changing when the warm-up reached its limit; set 'warmup' to a longer "
         "duration, or look for state that grows from call to call";
}

Message noisy(const Evidence& seen) {
  const results::Rules& rules = seen.result.rules;
  if (const auto margin = seen.time.margin(); margin && *margin > rules.tolerated_margin()) {
    return fmt::format(
        "the median is known only to ±{} after {} processes, and 'precision' is {}; raise "
        "'{}', pin it with 'cpus', or use a quieter machine",
        format(*margin), seen.result.processes.size(), format(rules.precision),
        rules.processes.fixed ? "processes" : "max_time");
  }
  const double lower = stats::quantile_of_sorted(seen.samples, 0.25);
  const double upper = stats::quantile_of_sorted(seen.samples, 0.75);
  if (seen.samples.size() < 5 || upper - lower <= 0.25 * seen.time.median.count()) return {};
  return fmt::format(
      "the middle half of the samples spans {} to {}; unless the work itself varies, pin it "
      "with 'cpus', set 'threads', or use a quieter machine",
      format(Seconds(lower)), format(Seconds(upper)));
}

// The change along a series, if it is a trend (p < 0.02, which five values can just reach) of more
// than `least`. Otherwise 0.
double drift_of(stats::Values series, double least) {
  if (series.size() < 5) return 0;
  const stats::Trend trend = stats::trend(series);
  return std::abs(trend.z) > 2.33 && std::abs(trend.change) > least ? trend.change : 0;
}

Message drifting(const Evidence& seen) {
  const std::vector<Process>& processes = seen.result.processes;
  std::vector<double> within;
  within.reserve(processes.size());
  for (const Process& process : processes) within.push_back(drift_of(process.samples, 0.1));
  // Only a change that most processes share is the body's own.
  std::ranges::sort(within);
  const double lower = within[(within.size() - 1) / 2];
  const double upper = within[within.size() / 2];
  if (lower > 0) {
    return fmt::format(
        "samples get {} slower within a process; look for state that grows from call to "
        "call, and reset it in before_sample",
        format(Ratio{lower}));
  }
  if (upper < 0) {
    return fmt::format("samples get {} faster within a process; set a longer 'warmup'",
                       format(Ratio{-upper}));
  }
  const double across = drift_of(results::process_medians(processes), 0.05);
  if (across == 0) return {};
  return fmt::format(
      "the last processes were {} {} than the first, so the machine changed during the run; "
      "look for throttling or other jobs, and run it again",
      format(Ratio{std::abs(across)}), across > 0 ? "slower" : "faster");
}

Message has_outliers(const Evidence& seen) {
  const std::size_t count = stats::count_slow_outliers(seen.samples);
  const double rest = stats::mean(stats::Values(seen.samples).first(seen.samples.size() - count));
  // A few are normal on any machine. They matter once they move the mean.
  if (count == 0 || seen.time.mean.count() < 1.05 * rest) return {};
  return fmt::format(
      "{} of {} samples were far slower than the rest, up to {}, and raise the mean by {}; if "
      "the work itself stalls, go by the mean and P99, or else use a quieter machine",
      count, seen.samples.size(), format(seen.time.max),
      format(Ratio{(seen.time.mean.count() / rest) - 1}));
}

const Process* long_process(const Evidence& seen) {
  const std::vector<Process>& processes = seen.result.processes;
  const auto found = std::ranges::find(processes, true, &Process::is_long);
  return found == processes.end() ? nullptr : &*found;
}

// Noise only adds time, so it can't explain late calls whose fastest is slower than the usual ones.
Message decays(const Evidence& seen) {
  constexpr double slower_from = 1.25;
  const Process* process = long_process(seen);
  if (process == nullptr || process->samples.size() < 30) return {};
  const stats::Values samples = process->samples;
  const double early = stats::median(samples.first(samples.size() / 10));
  const double late = std::ranges::min(samples.last(samples.size() / 3));
  if (late < slower_from * std::max(early, seen.time.median.count())) return {};
  return fmt::format(
      "in a long run of {} calls, the last ones took {} longer than the first, which the median "
      "doesn't show; look for state that grows, or set 'span' to run every process long",
      samples.size() * process->iterations, format(Ratio{(late / early) - 1}));
}

Message leaks(const Evidence& seen) {
  constexpr double matters_from = 0.02;  // of the peak
  const Process* process = long_process(seen);
  if (process == nullptr) return {};
  const double growth = process->memory_growth.value_or(0);
  const std::uint64_t calls = process->samples.size() * process->iterations;
  if (growth * static_cast<double>(calls) <=
      matters_from * static_cast<double>(process->peak_memory.count))
    return {};
  return fmt::format(
      "memory grew by {} a call, all through a long run; look for what each call keeps",
      format(growth, "B"));
}

Message overloaded(const Evidence& seen) {
  const auto found = seen.result.counters.find(results::utilization_counter);
  if (!seen.result.rules.rate || found == seen.result.counters.end()) return {};
  const double utilization = found->second;
  if (utilization < 1) {
    const std::uint64_t needed = results::calls_to_settle(utilization);
    const std::size_t calls = seen.result.processes.front().samples.size();
    // A search's trial ends early once it has broken the budget.
    if (calls >= needed || (seen.result.rules.rate->is_max() && !seen.result.rules.samples.fixed))
      return {};
    return fmt::format(
        "it is busy for {} of the time, so its queue takes about {} calls to settle. A process "
        "made {}, "
        "which understates the latency; raise 'samples'",
        format(Ratio{utilization}), needed, calls);
  }
  const auto rate = seen.result.rules.rate->per_second;
  if (!rate) return {};
  return fmt::format(
      "it can't sustain {}, but at most {}; its queue grows without end, so the times only say how "
      "long it ran",
      format(*rate, "1/s"), format(*rate / utilization, "1/s"));
}

// Samples of different work are meant to differ, and so are waits in a queue.
template <Rule Spread>
Message if_work_repeats(const Evidence& seen) {
  const bool differs = seen.result.processes.front().work_varies == true || seen.result.rules.rate;
  return differs ? Message() : Spread(seen);
}

// "sizes" for "sizes.3", and nothing unless the last step is an index.
std::optional<std::string> list_of(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string::npos || !base::parse_int(path.substr(dot + 1))) return std::nullopt;
  return path.substr(0, dot);
}

}  // namespace

std::vector<results::Finding> measurement_warnings(const results::Case& result, bool is_compared) {
  if (!result.time) {
    const bool says_nothing = result.status == results::Status::ok && result.counters.empty() &&
                              result.sections.empty() && result.findings.empty();
    if (!says_nothing) return {};
    return {{"unmeasured", results::Severity::warning,
             "the benchmark timed and reported nothing; pass its work to state.measure"}};
  }
  if (result.time->median < results::shortest_real_time &&
      result.timing != results::Timing::reported) {
    return {{"optimized-away", results::Severity::warning,
             "the body takes no time, so the compiler has probably removed it; pass its result to "
             "harness::keep"}};
  }
  Evidence seen{result, *result.time};
  for (const Process& process : result.processes) {
    seen.samples.insert(seen.samples.end(), process.samples.begin(), process.samples.end());
  }
  std::ranges::sort(seen.samples);

  std::vector<results::Finding> findings;
  for (const auto& [check, rule] : {std::pair<const char*, Rule>{"optimized-away", folded},
                                    {"clock", too_short},
                                    {"warmup", unsettled},
                                    {"noise", if_work_repeats<noisy>},
                                    {"drift", if_work_repeats<drifting>},
                                    {"outliers", if_work_repeats<has_outliers>},
                                    {"overloaded", overloaded},
                                    {"decay", decays},
                                    {"leak", leaks}}) {
    if (is_compared && std::string_view(check) == "noise") continue;
    if (Message message = rule(seen))
      findings.push_back({check, results::Severity::warning, std::move(*message)});
  }
  return findings;
}

std::vector<results::Finding> unread_warnings(const results::Case& result,
                                              const std::vector<std::string>& given) {
  if (result.status != results::Status::ok) return {};
  const std::set<std::string> read(result.params_read.begin(), result.params_read.end());
  std::vector<results::Finding> findings;
  std::set<std::string> named;
  for (const std::string& path : given) {
    if (read.contains(path)) continue;
    // A list of which nothing was read is named once, not element by element.
    std::string name = path;
    if (const auto list = list_of(path)) {
      const auto next = read.lower_bound(*list + '.');
      if (next == read.end() || !next->starts_with(*list + '.')) name = *list;
    }
    if (!named.insert(name).second) continue;
    findings.push_back(
        {"unread-parameter", results::Severity::warning,
         fmt::format("'{}' is set but {} never read it, so it had no effect; check its spelling, "
                     "or remove it",
                     name, result.use)});
  }
  return findings;
}

}  // namespace harness::report
