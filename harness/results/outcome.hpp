// What one worker process came to. A case is put together from these, and the journal stores them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/gpu_state.hpp"
#include "results/notes.hpp"
#include "results/units.hpp"

namespace harness::results {

enum class Status : std::uint8_t { ok, failed, crashed, timeout, skipped };
constexpr auto names(Status) {
  return std::to_array<std::string_view>({"ok", "failed", "crashed", "timeout", "skipped"});
}
constexpr bool is_failure(Status status) {
  return status != Status::ok && status != Status::skipped;
}

// What the samples are: the clock's time, the time to enqueue work (`sync: none`), or times that
// the body gave.
enum class Timing : std::uint8_t { wall, enqueue, reported };
constexpr auto names(Timing) {
  return std::to_array<std::string_view>({"wall", "enqueue", "reported"});
}

enum class Better : std::uint8_t { neither, lower, higher };
constexpr auto names(Better) {
  return std::to_array<std::string_view>({"neither", "lower", "higher"});
}

struct CounterInfo {
  std::string unit;
  Better better = Better::neither;

  static void fields(auto& self, auto&& field) {
    field("unit", self.unit);
    field("better", self.better);
  }
};

// One range in one process. Times and calls are per iteration of the body.
struct RangeTimes {
  std::vector<std::string> path;  // the enclosing ranges' names, then its own
  double calls = 0;
  Seconds median{0};
  Seconds mean{0};
  Ratio share;         // of the calls that it was collected from
  Ratio median_share;  // of one sample

  static void fields(auto& self, auto&& field) {
    field("path", self.path, value::required);
    field("calls", self.calls);
    field("median", self.median);
    field("mean", self.mean);
    field("share", self.share);
    field("median_share", self.median_share);
  }
};

struct Process {
  std::uint64_t iterations = 1;
  std::vector<double> samples;  // seconds per iteration
  std::vector<double> warmup;   // likewise, thinned evenly
  std::uint64_t warmup_calls = 0;
  std::optional<bool> settled;          // under `warmup: auto`
  std::optional<bool> work_varies;      // from sample to sample
  std::optional<bool> is_long;          // it made many calls in a row, to meet rare stalls
  std::optional<Seconds> service_time;  // under a rate: an iteration's median, with no queueing
  Seconds setup_time{0};
  Seconds first_call_time{0};
  Seconds cpu_time{0};  // per iteration, child processes included
  Bytes peak_memory;
  std::optional<double> memory_growth;  // bytes per call, where that was tracked
  std::uint64_t compilations = 0;
  std::uint64_t late_compilations = 0;  // those after the warm-up
  std::map<std::string, double> counters;
  std::vector<RangeTimes> ranges;
  std::optional<std::map<std::string, value::Value>> data;  // what it left for analyzers
  std::optional<std::vector<GpuState>> gpus;                // those that it used

  // On the GPU that throttled most.
  [[nodiscard]] std::uint64_t throttled_samples() const {
    std::uint64_t most = 0;
    for (const GpuState& gpu : gpus.value_or(std::vector<GpuState>{}))
      most = std::max(most, gpu.throttled_samples.value_or(0));
    return most;
  }

  static void fields(auto& self, auto&& field) {
    field("iterations", self.iterations, value::required);
    field("samples", self.samples, value::required);
    field("warmup", self.warmup);
    field("warmup_calls", self.warmup_calls);
    field("settled", self.settled);
    field("work_varies", self.work_varies);
    field("long", self.is_long);
    field("service_time", self.service_time);
    field("setup_time", self.setup_time);
    field("first_call_time", self.first_call_time);
    field("cpu_time", self.cpu_time);
    field("peak_memory", self.peak_memory);
    field("memory_growth", self.memory_growth);
    field("compilations", self.compilations);
    field("late_compilations", self.late_compilations);
    field("counters", self.counters);
    field("ranges", self.ranges);
    field("data", self.data);
    field("gpus", self.gpus);
  }
};

// A few samples in a row, between which the other arms run. Times are per iteration.
struct Block {
  std::uint64_t samples = 0;
  Seconds fastest{0};
  Seconds median{0};
  Seconds mean{0};
  // Without the time that other processes took, where that is known.
  std::optional<Seconds> own_mean, own_fastest;

  static void fields(auto& self, auto&& field) {
    field("samples", self.samples);
    field("fastest", self.fastest);
    field("median", self.median);
    field("mean", self.mean);
    field("own_mean", self.own_mean);
    field("own_fastest", self.own_fastest);
  }
};

// A process's peak memory once it had made so many calls.
struct PeakAfter {
  std::uint64_t calls = 0;
  Bytes peak;

  static void fields(auto& self, auto&& field) {
    field("calls", self.calls);
    field("peak", self.peak);
  }
};

// A compile event of a timed sample.
struct Compilation {
  struct Input {
    std::string dtype;
    std::vector<std::int64_t> shape;

    static void fields(auto& self, auto&& field) {
      field("dtype", self.dtype);
      field("shape", self.shape);
    }
  };

  std::string name;
  std::string scope;
  std::string cause;
  Seconds time{0};
  std::uint64_t sample = 0;
  std::vector<Input> inputs;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("scope", self.scope);
    field("cause", self.cause);
    field("time", self.time);
    field("sample", self.sample);
    field("inputs", self.inputs);
  }
};

// Of libraries, by their names.
using Versions = std::map<std::string, std::string>;

struct Outcome {
  Status status = Status::ok;
  std::string message;
  std::string stderr_tail;           // kept for failures only
  Seconds elapsed{0};                // from the process's start to its end, less the time frozen
  Process process;                   // with no samples if nothing was timed
  bool is_last = false;              // it took the last of the samples that the benchmark asked for
  std::uint64_t timed_calls = 0;     // in a row; of a body that repeats its work, in one call
  std::optional<Seconds> call_time;  // on the clock, at best; unset if it can't make more calls
  bool body_repeats = false;         // as HARNESS_BODY_REPEATS says
  std::vector<PeakAfter> peaks;      // at counts that are the same in every process
  Timing timing = Timing::wall;
  std::map<std::string, CounterInfo> counter_info;
  std::optional<std::string> sample_input;
  std::optional<Versions> libraries;     // those found at run time
  std::vector<std::string> params_read;  // dotted paths
  std::vector<Finding> findings;
  std::vector<Section> sections;
  std::vector<Compilation> late_compilations;  // the first of those that `process` counts
  bool heard_compilations = false;             // a checker listened for them
  std::vector<std::uint64_t> idle_tracers;     // which of the task's subscribed to nothing

  static void fields(auto& self, auto&& field) {
    field("status", self.status, value::required);
    field("message", self.message);
    field("stderr", self.stderr_tail);
    field("elapsed", self.elapsed);
    field("process", self.process);
    field("is_last", self.is_last);
    field("timed_calls", self.timed_calls);
    field("call_time", self.call_time);
    field("body_repeats", self.body_repeats);
    field("peaks", self.peaks);
    field("timing", self.timing);
    field("counter_info", self.counter_info);
    field("sample_input", self.sample_input);
    field("libraries", self.libraries);
    field("params_read", self.params_read);
    field("findings", self.findings);
    field("sections", self.sections);
    field("late_compilations", self.late_compilations);
    field("heard_compilations", self.heard_compilations);
    field("idle_tracers", self.idle_tracers);
  }
};

}  // namespace harness::results
