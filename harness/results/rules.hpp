// How a case is measured: the suite's `measure` keys.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/codec.hpp"
#include "results/units.hpp"

namespace harness::results {

// The fewest that `processes: auto` gives a case.
inline constexpr std::uint64_t first_rounds = 5;

// The fewest calls that a process makes under a rate.
inline constexpr std::uint64_t fewest_under_load = 20;

// Below this, the compiler has removed the body: no CPU does anything in a tenth of a nanosecond.
inline constexpr Seconds shortest_real_time{1e-10};

// A count, or `auto`.
struct Count {
  std::optional<std::uint64_t> fixed;
};

// A number of calls or a duration, or neither for `auto`.
struct Warmup {
  std::optional<std::uint64_t> calls;
  std::optional<Seconds> time;

  [[nodiscard]] bool is_auto() const { return !calls && !time; }
  [[nodiscard]] bool is_off() const { return calls == 0; }
};

// Of calls that arrive at random times, whether or not the last has ended.
struct Rate {
  std::optional<double> per_second;  // unset for `max`, which is searched for

  [[nodiscard]] bool is_max() const { return !per_second; }
};

enum class Sync : std::uint8_t { sample, iteration, none };
constexpr auto names(Sync) {
  return std::to_array<std::string_view>({"sample", "iteration", "none"});
}

// The kernel counts the first two, and the CPU the rest.
inline constexpr auto system_counters = std::to_array<std::string_view>(
    {"page_faults", "context_switches", "instructions", "cycles", "cache_misses", "branch_misses"});

struct Rules {
  Warmup warmup;
  Count iterations;
  Count samples;
  std::optional<Seconds> span;  // of each process's samples, under `samples: auto`
  std::optional<Rate> rate;
  Count processes;
  Sync sync = Sync::sample;
  Ratio precision{0.02};
  Seconds max_time{10};
  bool has_own_max_time = false;  // it isn't the default, which `ab` goes beyond
  Seconds timeout{600};
  std::optional<std::vector<int>> cpus;
  std::optional<int> threads;
  std::optional<bool> one_at_a_time;                 // true or unset
  std::optional<std::vector<std::string>> counters;  // of `system_counters`

  // The threads that a library should use: as set, or one for each pinned CPU, or 0 for its own
  // choice.
  [[nodiscard]] int thread_count() const {
    return threads.value_or(cpus ? static_cast<int>(cpus->size()) : 0);
  }

  // Someone who fixed the number of processes has given up on `precision`, up to a point.
  [[nodiscard]] Ratio tolerated_margin() const {
    return processes.fixed ? std::max(precision, Ratio{0.05}) : precision;
  }

  static void fields(auto& self, auto&& field) {
    field("warmup", self.warmup);
    field("iterations", self.iterations);
    field("samples", self.samples);
    field("span", self.span);
    field("rate", self.rate);
    field("processes", self.processes);
    field("sync", self.sync);
    field("precision", self.precision);
    field("max_time", self.max_time);
    field("timeout", self.timeout);
    field("cpus", self.cpus);
    field("threads", self.threads);
    field("one_at_a_time", self.one_at_a_time);
    field("counters", self.counters);
  }
};

value::Value to_value(const Count& count);
value::Value to_value(const Warmup& warmup);
value::Value to_value(const Rate& rate);
void from_value(const value::Value& value, Count& count);
void from_value(const value::Value& value, Warmup& warmup);
void from_value(const value::Value& value, Rate& rate);

}  // namespace harness::results
