// Google Benchmark's benchmarks as cases. The `gbench` plugin runs them in a program, and
// harness_add_google_benchmark() in the worker; each supplies a Library.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "declaration.hpp"

namespace harness::detail::google_benchmark {

struct Counter {
  double value = 0;
  std::string unit;
  Better better = Better::neither;
};

// A rate is better when it is higher, and its inverse is a time.
inline Counter counter_of(const std::string& name, double value, bool is_rate, bool is_inverse) {
  if (!is_rate) return {value, "", Better::neither};
  if (is_inverse) return {value, "s", Better::lower};
  return {value, name == "bytes_per_second" ? "B/s" : "1/s", Better::higher};
}

struct Repetition {
  Seconds time{0}, cpu_time{0};  // per iteration
  std::uint64_t iterations = 1;
};

// What one run of one benchmark gave.
struct Run {
  std::string name;
  std::optional<std::string> error, skip_reason;
  std::vector<Repetition> repetitions;
  std::map<std::string, Counter> counters;
  std::string label;
};

// How a family's time grows with its argument.
struct Fit {
  std::string family, big_o;
  Seconds coefficient{0}, cpu_coefficient{0};
  double rms = 0;
};

struct Output {
  std::vector<Run> runs;  // in the order of the listing
  std::vector<Fit> fits;
  Usage usage;  // its `busy_time` says only that nothing waited
};

struct Length {
  Seconds min_time{0};
  std::optional<int> repetitions;  // by default, as the user's arguments say
  std::uint64_t iterations = 0;    // in place of the time, where the library can do that
};

class Library {
 public:
  virtual ~Library() = default;
  virtual std::vector<std::string> list(const std::string& filter) = 0;
  virtual Output run(const std::string& filter, const Length& length) = 0;
};

// A pattern for those names alone. Builds use either POSIX's or the standard library's extended
// syntax, and both take these forms.
inline std::string exactly(const std::vector<std::string>& names) {
  std::string pattern;
  for (const std::string& name : names) {
    pattern += pattern.empty() ? "^" : "|^";
    for (const char c : name) {
      if (c == '^' || c == '\\') {
        pattern += {'\\', c};
      } else if (std::string_view(".[]{}()*+?|$").find(c) != std::string_view::npos) {
        pattern += {'[', c, ']'};
      } else {
        pattern += c;
      }
    }
    pattern += '$';
  }
  return pattern;
}

// The second benchmark with a name is NAME#2.
inline void add_cases(Expansion& expansion, Library& library) {
  if (expansion.has("benchmark")) return;
  std::map<std::string, int> seen;
  for (const std::string& name : library.list(expansion.param<std::string>("filter"))) {
    if (const int occurrence = ++seen[name]; occurrence == 1) {
      expansion.add_case(name, {{"benchmark", name}});
    } else {
      expansion.add_case(name + '#' + std::to_string(occurrence),
                         {{"benchmark", name}, {"occurrence", occurrence}});
    }
  }
  if (seen.empty()) throw Error("the program lists no benchmark; check 'executable' and 'filter'");
}

// The library fits a family only when it runs the whole of it, which its last case does. No listing
// says which families have a fit, but two repetitions of any member show it.
inline std::optional<Fit> fit_ending_at(const std::string& name, State& state,
                                        Library& library) try {
  const std::string prefix = name.substr(0, name.find('/') + 1);
  if (prefix.empty()) return std::nullopt;
  std::vector<std::string> family;
  for (const std::string& listed : library.list(state.param<std::string>("filter"))) {
    if (listed.substr(0, listed.find('/') + 1) == prefix) family.push_back(listed);
  }
  if (family.size() < 2 || family.back() != name) return std::nullopt;
  const Seconds one_iteration(1e-9);
  if (library.run(exactly({name}), {one_iteration, 2}).fits.empty()) return std::nullopt;
  const auto fits =
      library.run(exactly(family), {Seconds(state.param<double>("min_time")), 1}).fits;
  return fits.empty() ? std::nullopt : std::optional(fits.back());
} catch (const Error& error) {
  state.finding(Severity::warning, std::string("its family has no complexity fit: ") + error.what(),
                "complexity");
  return std::nullopt;
}

// The `gbench-json` reporter reads the data.
inline void describe(State& state, const std::string& label, const std::optional<Fit>& fit) {
  Fields data;
  KeyValues shown("Google Benchmark");
  if (!label.empty()) {
    data["label"] = label;
    shown.add("Label", label);
  }
  if (fit) {
    data["complexity"] = Fields{{"family", fit->family},
                                {"big_o", fit->big_o},
                                {"coefficient", fit->coefficient.count()},
                                {"cpu_coefficient", fit->cpu_coefficient.count()},
                                {"rms", fit->rms}};
    shown.add("Complexity of " + fit->family, fit->big_o);
    shown.add("Coefficient", fit->coefficient.count(), "s");
    shown.add("RMS error", fit->rms, "ratio");
  }
  if (data.empty()) return;
  state.data("google-benchmark", Datum(data).json());
  state.section(shown);
}

inline Run run_named(const std::string& name, int occurrence, Output output) {
  for (Run& run : output.runs) {
    if (run.name == name && --occurrence == 0) return std::move(run);
  }
  throw Error("the program reported no benchmark '" + name + "'");
}

inline void report(State& state, const Run& run, Usage usage) {
  Seconds cpu_time(0);
  std::uint64_t iterations = 0;
  for (const Repetition& one : run.repetitions) {
    state.report_time(one.time * static_cast<double>(one.iterations), one.iterations);
    cpu_time += one.cpu_time * static_cast<double>(one.iterations);
    iterations += one.iterations;
  }
  usage.cpu_time = cpu_time;
  if (run.name.find("/manual_time") != std::string::npos) usage.busy_time.reset();
  if (usage.busy_time) usage.busy_time = cpu_time;
  state.report_usage(usage);
  state.counter("cpu_time", cpu_time.count() / static_cast<double>(iterations), "s", Better::lower);
  for (const auto& [name, counter] : run.counters)
    state.counter(name, counter.value, counter.unit, counter.better);
}

// In turns with another side, a call is short enough for both to meet the same noise. It has a few
// repetitions, since the first finds the caches cold.
inline Length length_for(const State& state) {
  const Seconds min_time(state.param<double>("min_time"));
  if (state.purpose() == Purpose::timing) return {min_time, std::nullopt};
  if (state.purpose() == Purpose::turns)
    return {std::min(min_time, Seconds(0.001)), 3, state.planned_calls()};
  return {state.planned_time(), 1, state.planned_calls()};
}

inline void measure(State& state, Library& library) {
  const auto name = state.param<std::string>("benchmark");
  const int occurrence = state.has("occurrence") ? state.param<int>("occurrence") : 1;
  const Length length = length_for(state);
  std::string label;
  state.body_repeats();
  state.measure([&] {
    const Output output = library.run(exactly({name}), length);
    const Run run = run_named(name, occurrence, output);
    if (run.skip_reason) state.skip(*run.skip_reason);
    if (run.error) throw Error(*run.error);
    report(state, run, output.usage);
    label = run.label;
  });
  const bool fits = state.purpose() == Purpose::timing && state.iterations_before() == 0;
  describe(state, label, fits ? fit_ending_at(name, state, library) : std::nullopt);
}

// What both kinds of plugin declare.
inline void common_parameters(Declaration& declaration) {
  declaration.param("filter", "all", "Which of its benchmarks, as for --benchmark_filter")
      .optional<std::string>("benchmark", "Just this one, by its full name")
      .optional<int>("occurrence", "Which of those with that name, from 1")
      .at_least(1)
      .param("min_time", 0.1, "Seconds for which it repeats a benchmark")
      .at_least(0)
      .param("args", std::vector<std::string>{}, "More arguments for it")
      .measure("warmup", "0")
      .measure("iterations", "1")
      .measure("samples", "1");
}

}  // namespace harness::detail::google_benchmark
