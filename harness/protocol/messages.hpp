// What supervisor and worker say to each other.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/description.hpp"
#include "results/metrics.hpp"
#include "results/outcome.hpp"
#include "results/rules.hpp"

namespace harness::protocol {

// The worker's end of the socket. One digit, so that a wrapper written for sh passes it on.
inline constexpr int worker_socket = 9;

// A worker exits with this if it finds that descriptor closed, as it can then send no message.
inline constexpr int lost_socket_status = 109;

// How the user wrote one scalar of a parameter.
struct Written {
  std::string text;
  std::filesystem::path folder;  // where a relative path starts

  static void fields(auto& self, auto&& field) {
    field("text", self.text);
    field("folder", self.folder);
  }
};

// A component, and the parameters to call it with.
struct Call {
  std::filesystem::path library;
  std::string component;
  value::Value params = value::Map{};
  // By dotted path. It leaves out what can be told from `params` and the task's folder.
  std::map<std::string, Written> written;
  std::optional<results::Severity> severity;   // in place of a checker's own
  std::optional<std::filesystem::path> spool;  // what a reporter shares with its tracer

  static void fields(auto& self, auto&& field) {
    field("library", self.library);
    field("component", self.component);
    field("params", self.params);
    field("written", self.written);
    field("severity", self.severity);
    field("spool", self.spool);
  }
};

enum class Job : std::uint8_t {
  survey,
  list_gpus,
  describe,
  expand,
  measure,
  check,
  analyze,
  report
};
constexpr auto names(Job) {
  return std::to_array<std::string_view>(
      {"survey", "list_gpus", "describe", "expand", "measure", "check", "analyze", "report"});
}

// What a case's earlier processes have done.
struct Progress {
  std::uint64_t processes = 0;
  std::uint64_t iterations = 0;                         // timed ones
  std::vector<results::Compilation> late_compilations;  // of the one that had the most

  static void fields(auto& self, auto&& field) {
    field("processes", self.processes);
    field("iterations", self.iterations);
    field("late_compilations", self.late_compilations);
  }
};

// In the order of abi.h's HARNESS_PURPOSE_*, which says what they mean.
enum class Purpose : std::uint8_t { timing, turns, long_run, profile };
constexpr auto names(Purpose) {
  return std::to_array<std::string_view>({"timing", "turns", "long_run", "profile"});
}

// What one measuring process is for.
struct Plan {
  Purpose purpose = Purpose::timing;
  std::uint64_t calls = 0;  // of a long run, or of each turn of a body that repeats its work
  Seconds length{0};        // what that or a profile should take
  bool tracks_memory = false;
  // For a percentile: the samples that it should take at least, if they fit in `length`.
  std::uint64_t samples = 0;
  std::optional<std::uint32_t> layout;  // a seed for where its stack and heap begin

  [[nodiscard]] bool is_long() const { return purpose == Purpose::long_run; }

  static void fields(auto& self, auto&& field) {
    field("purpose", self.purpose);
    field("calls", self.calls);
    field("length", self.length);
    field("tracks_memory", self.tracks_memory);
    field("samples", self.samples);
    field("layout", self.layout);
  }
};

struct Task {
  Job job = Job::describe;
  std::filesystem::path folder;  // the suite's, where the plugin runs
  Call call;
  std::vector<Call> checkers;  // of a check, or of a measurement under --debug
  std::vector<Call> tracers;
  bool serial = false;
  results::Rules rules;
  std::optional<results::TailBudget> tail_budget;
  std::optional<std::filesystem::path> output;  // a report's file; else standard output
  std::string case_id;
  std::filesystem::path python;  // the case's, whether or not this worker runs inside it
  Progress progress;
  Plan plan;
  int supervisor = 0;  // its process id

  static void fields(auto& self, auto&& field) {
    field("job", self.job);
    field("folder", self.folder);
    field("call", self.call);
    field("checkers", self.checkers);
    field("tracers", self.tracers);
    field("serial", self.serial);
    field("rules", self.rules);
    field("tail_budget", self.tail_budget);
    field("output", self.output);
    field("case_id", self.case_id);
    field("python", self.python);
    field("progress", self.progress);
    field("plan", self.plan);
    field("supervisor", self.supervisor);
  }
};

// A task's paths and parameters may hold any bytes, which plain JSON wouldn't keep.
std::string encode_task(const Task& task);
Task decode_task(std::string_view payload);

// What a measuring worker does next, once its benchmark is set up. `sample` takes all of a
// process's samples, and `block` some of them.
enum class Action : std::uint8_t { warm_up, sample, block, collect_ranges, finish };
constexpr auto names(Action) {
  return std::to_array<std::string_view>(
      {"warm_up", "sample", "block", "collect_ranges", "finish"});
}

struct Request {
  Action action = Action::finish;
  // Of a block. One with no samples, calls or span only asks for the answer.
  std::uint64_t rewarm = 0;  // untimed samples before the rest
  std::uint64_t samples = 0;
  std::uint64_t calls = 0;      // to time, in place of a number of samples
  std::uint64_t from_call = 0;  // with that: untimed ones come first, until it has made so many
  std::optional<Seconds> span;  // to sample for, likewise
  std::optional<int> cpu;       // where to begin
  // Of a warm-up.
  std::optional<Seconds> patience;

  static void fields(auto& self, auto&& field) {
    field("action", self.action, value::required);
    field("rewarm", self.rewarm);
    field("samples", self.samples);
    field("calls", self.calls);
    field("from_call", self.from_call);
    field("span", self.span);
    field("cpu", self.cpu);
    field("patience", self.patience);
  }
};

struct BlockDone {
  results::Block block;
  std::vector<double> on_cpu;  // each sample's CPU time, if one thread did it all and never waited
  std::optional<Seconds> sample_cost;          // its reset included
  std::optional<int> cpu;                      // where it ended
  std::optional<std::uint64_t> exact_samples;  // if the benchmark insists on so many in a process
  // These answer only a request for no samples.
  std::optional<std::uint64_t> own_samples;  // its share of a total, or enough of work that varies
  std::optional<std::uint64_t> wanted_samples;  // for a rate or a percentile
  Bytes memory;
  std::uint64_t calls = 0;         // made so far
  bool body_repeats = false;       // as HARNESS_BODY_REPEATS says
  bool has_exclusive_gpu = false;  // which no other process can use while this one lives
  bool runs_alone = false;         // its benchmark asked for that

  static void fields(auto& self, auto&& field) {
    field("block", self.block);
    field("sample_cost", self.sample_cost);
    field("exact_samples", self.exact_samples);
    field("own_samples", self.own_samples);
    field("wanted_samples", self.wanted_samples);
    field("memory", self.memory);
    field("calls", self.calls);
    field("body_repeats", self.body_repeats);
    field("has_exclusive_gpu", self.has_exclusive_gpu);
    field("runs_alone", self.runs_alone);
    field("on_cpu", self.on_cpu);
    field("cpu", self.cpu);
  }
};

// How far a worker has come, so that a crash can be placed.
enum class Stage : std::uint8_t { starting, loading, setup, running, teardown, exiting };
constexpr auto names(Stage) {
  return std::to_array<std::string_view>({"while starting", "while loading the plugin",
                                          "during set-up", "while running", "during teardown",
                                          "while exiting"});
}

struct Log {
  std::uint32_t level = 0;  // HARNESS_LOG_*
  std::string message;

  static void fields(auto& self, auto&& field) {
    field("level", self.level);
    field("message", self.message);
  }
};

struct AddedCase {
  std::string name;
  value::Value params;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("params", self.params);
  }
};

struct Reply {
  results::Outcome outcome;
  results::Machine machine;       // of a survey
  std::vector<std::string> gpus;  // of a list_gpus: the UUIDs of those that CUDA may use
  Description description;        // of a describe
  std::vector<AddedCase> added;   // of an expand

  static void fields(auto& self, auto&& field) {
    field("outcome", self.outcome);
    field("machine", self.machine);
    field("gpus", self.gpus);
    field("description", self.description);
    field("added", self.added);
  }
};

}  // namespace harness::protocol
