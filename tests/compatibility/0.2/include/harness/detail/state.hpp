// The benchmark's role.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "context.hpp"
#include "team.hpp"

namespace harness {
namespace detail {

template <class Make, class Body, class = void>
struct TakesWhatIsMade : std::false_type {};
template <class Make, class Body>
struct TakesWhatIsMade<Make, Body, std::void_t<std::decay_t<std::invoke_result_t<Make&>>&>>
    : std::is_invocable<Body&, std::decay_t<std::invoke_result_t<Make&>>&> {};

}  // namespace detail

// Makes the compiler compute `value`, and assume that any memory may be read and changed here.
template <class T>
__attribute__((always_inline)) inline void keep(const T& value) {
  // Offered both, clang picks memory and pays for a store, so each type gets one constraint.
  if constexpr (std::is_integral_v<T> || std::is_pointer_v<T> || std::is_enum_v<T> ||
                std::is_same_v<T, float> || std::is_same_v<T, double>) {
    __asm__ __volatile__("" : : "r"(value) : "memory");
  } else {
    __asm__ __volatile__("" : : "r"(__builtin_addressof(value)) : "memory");
  }
}

// Lets the calling thread run on all of the case's CPUs. Under OMP_PROC_BIND, which `ab` sets, a
// new thread would otherwise share the one CPU that the main thread is bound to.
inline void unpin_thread() {
  if (detail::host != nullptr) detail::host->unpin_thread();
}

enum class Better : std::uint8_t {
  neither = HARNESS_BETTER_NEITHER,
  lower = HARNESS_BETTER_LOWER,
  higher = HARNESS_BETTER_HIGHER,
};

// What a measuring process is for.
enum class Purpose : std::uint8_t {
  timing = HARNESS_PURPOSE_TIMING,
  turns = HARNESS_PURPOSE_TURNS,        // short ones, with the other side of a comparison
  long_run = HARNESS_PURPOSE_LONG_RUN,  // many calls in a row, to meet rare stalls
  profile = HARNESS_PURPOSE_PROFILE,    // to explain a slower case; its times are dropped
};

// What one call used, where the harness can't see it: in another process, or among untimed work.
struct Usage {
  std::optional<Seconds> cpu_time;
  std::optional<Seconds> busy_time;  // the same, if it ran on one thread that never waited
  std::optional<std::uint64_t> peak_memory;
};

// Time that was spent in the last of `frames`, which go from the outermost inwards.
struct Stack {
  std::vector<std::string> frames;
  Seconds time{0};
};

class State : public Context {
 public:
  using Context::Context;

  // The next nine must come before measure(). A later call gets a warning, and does nothing.

  // `drain` returns once the device has finished all the work given to it.
  void on_sync(std::function<void()> drain) { set("on_sync", sync_, std::move(drain)); }

  // `reset` runs untimed before every sample. A sample is then one call, unless the suite says, so
  // for a body of under a microsecond use measure_fresh().
  void before_sample(std::function<void()> reset) {
    set("before_sample", before_sample_, std::move(reset));
  }

  // `finish` runs untimed after every sample, before any other process has its turn.
  void after_sample(std::function<void()> finish) {
    set("after_sample", after_sample_, std::move(finish));
  }

  // For a set-up that takes something which another process of it would need too: no process that
  // this one is compared with starts until it has ended. That cancels less noise.
  void run_alone() { set("run_alone", runs_alone_, true); }

  // For a body whose cost repeats every so many calls, as a loader's does when its workers deliver
  // in bursts: each sample spans whole cycles.
  void cycle(std::uint64_t calls) { set("cycle", cycle_, calls); }

  // Has one call count as several iterations, so that times are for one of them.
  void iterations_per_call(std::uint64_t count) {
    set("iterations_per_call", iterations_per_call_, count);
  }

  // Has the case's processes take `count` samples between them, unless the suite sets `samples`.
  void total_samples(std::uint64_t count) { set("total_samples", total_samples_, count); }

  // Says that each sample does different work, so that their spread isn't taken for noise. Ranges
  // are then collected from as many samples as were timed.
  void work_varies() { set("work_varies", flags_, flags_ | HARNESS_BODY_VARIES); }

  // Says that each call repeats the work by itself, and reports the time. `ab` then calls it in
  // turns though `samples` is 1.
  void body_repeats() { set("body_repeats", flags_, flags_ | HARNESS_BODY_REPEATS); }

  // Warms up and times `body`, keeping what it returns. Call this once, after set-up.
  template <class Body>
  void measure(Body&& body) {
    constexpr bool fits = std::is_invocable_v<Body&>;
    static_assert(fits, "measure() takes a body with no arguments, such as [&] { work(); }");
    if constexpr (fits) measure_calls([&body](std::uint64_t calls) { repeat(body, calls); });
  }

  // The same for a body that uses up its input: each call gets one of its own from `make`. A whole
  // sample's inputs are made before the clock starts and destroyed after it stops, so the body may
  // take a nanosecond. They lie side by side, and large ones have left the cache by their turn.
  template <class Make, class Body>
  void measure_fresh(Make&& make, Body&& body) {
    constexpr bool fits = detail::TakesWhatIsMade<Make, Body>::value;
    static_assert(fits,
                  "measure_fresh() takes a function that returns an input, and a body that "
                  "takes a reference to one");
    if constexpr (fits) {
      struct Slot {  // which keeps std::vector<bool> out
        std::decay_t<std::invoke_result_t<Make&>> input;
      };
      std::vector<Slot> slots;
      Slot* next = nullptr;
      sample_length_ = std::chrono::microseconds(10);  // so that small inputs stay in the cache
      before_calls_ = [&](std::uint64_t calls) {
        slots.clear();
        slots.reserve(calls);
        while (slots.size() < calls) slots.push_back({make()});
        next = slots.data();
      };
      measure_calls([&](std::uint64_t calls) {
        auto call = [&body, slot = std::exchange(next, next + calls)]() mutable -> decltype(auto) {
          keep(slot);
          return body((slot++)->input);
        };
        repeat(call, calls);
      });
    }
  }

  // The same on `size` threads at once, of which this is the first. `body` gets each one's number,
  // from 0. An iteration is one call on every thread, and a sample lasts until the last is done.
  // Threads beyond the CPUs take turns.
  template <class Body>
  void measure_team(int size, Body&& body) {
    constexpr bool fits = std::is_invocable_v<Body&, int>;
    static_assert(fits,
                  "measure_team() takes a body of the thread's number, such as [&](int "
                  "thread) { work(thread); }");
    if constexpr (fits) {
      if (size < 1) throw Error("a team needs a thread or more, not " + std::to_string(size));
      detail::Team team([&body](unsigned member, std::uint64_t calls) {
        auto call = [&body, member]() -> decltype(auto) { return body(static_cast<int>(member)); };
        repeat(call, calls);
      });
      team.start(static_cast<unsigned>(size));
      sample_length_ = std::chrono::milliseconds(2);  // so that the threads overlap for most of it
      before_calls_ = [&team](std::uint64_t calls) { team.wake(calls); };
      measure_calls([&team](std::uint64_t calls) { team.run(calls); });
    }
  }

  // The same for a function that is told how many calls of the body to make in a row.
  template <class Calls>
  void measure_calls(Calls&& calls) {
    constexpr bool fits = std::is_invocable_v<Calls&, std::uint64_t>;
    static_assert(fits, "measure_calls() takes a function of the number of calls to make");
    if constexpr (fits) {
      struct Call : Hooks {
        Calls& calls;
      } call{{*this}, calls};
      hand_over(call, [](void* user, std::uint64_t iterations) {
        Call& own = *static_cast<Call*>(static_cast<Hooks*>(user));
        return detail::guard(own.state.handle(), [&own, iterations] { own.calls(iterations); });
      });
    }
  }

  // From the body or the sync function: the times given here, such as a device's, add up to this
  // sample's time in place of the clock's. So do the `iterations`, unless they are 0.
  void report_time(Seconds time, std::uint64_t iterations = 0) {
    detail::require(detail::host->report_time(handle(), time.count(), iterations));
  }

  // From the body: these replace the harness's own figures.
  void report_usage(const Usage& usage) {
    const Seconds unknown(-1);
    const harness_usage entry{sizeof(harness_usage), usage.cpu_time.value_or(unknown).count(),
                              usage.busy_time.value_or(unknown).count(),
                              usage.peak_memory ? static_cast<double>(*usage.peak_memory) : -1, 0};
    detail::require(detail::host->report_usage(handle(), &entry));
  }

  // Under Purpose::profile: where a call's time goes, in parts of some `kind`, such as "op". The
  // culprits of a slower case are then sought among these. Only their proportions count.
  void report_profile(const std::string& kind, const std::vector<Stack>& stacks) {
    std::vector<Fields> listed;
    listed.reserve(stacks.size());
    for (const Stack& stack : stacks)
      listed.push_back({{"frames", stack.frames}, {"seconds", stack.time.count()}});
    data("profile", Datum(Fields{{"kind", kind}, {"stacks", listed}}).json());
  }

  // The last value counts, and the report has the median over processes.
  template <class Number>
  void counter(const std::string& name, Number value, const std::string& unit = {},
               Better better = Better::neither) {
    set_counter(name, static_cast<double>(value), unit, better, false);
  }

  // A counter of `amount` per second, where one iteration handles `amount`. Under
  // iterations_per_call(), that is a part of a call.
  template <class Number>
  void throughput(const std::string& name, Number amount, const std::string& unit = "1/s") {
    set_counter(name, static_cast<double>(amount), unit, Better::higher, true);
  }

  // Names a GPU that it uses, other than through CUDA in this process, so that the results have
  // that GPU's state. The id of one of NVIDIA's is its UUID, as nvidia-smi writes it.
  void use_gpu(const std::string& id) {
    detail::require(detail::host->use_gpu(handle(), id.c_str()));
  }

  // Has every report say that the input is a generated sample, not the user's.
  void mark_sample(const std::string& description) {
    detail::host->mark_sample(handle(), description.c_str());
  }

  // Records the version of a library that was found at run time.
  void library(const std::string& name, const std::string& version) {
    detail::host->library(handle(), name.c_str(), version.c_str());
  }

  // Stores JSON text as this process's `data.NAME` in the results, for an analyzer to read.
  void data(const std::string& name, const std::string& json) {
    detail::require(detail::host->data(handle(), name.c_str(), json.c_str()));
  }

  // The case's `threads` rule, or else the number of its `cpus`, or else 0.
  [[nodiscard]] int threads() const { return static_cast<int>(detail::host->threads(handle())); }

  // Under --debug: do on this thread what other threads or processes would.
  [[nodiscard]] bool serial() const { return detail::host->serial(handle()) != 0; }

  [[nodiscard]] Purpose purpose() const {
    return static_cast<Purpose>(detail::host->purpose(handle(), nullptr, nullptr));
  }

  // How long a long run or a profile lasts, and otherwise 0.
  [[nodiscard]] Seconds planned_time() const {
    double seconds = 0;
    detail::host->purpose(handle(), &seconds, nullptr);
    return Seconds(seconds);
  }

  // How often a body that repeats its work should do so, to match another side. 0 leaves it open.
  [[nodiscard]] std::uint64_t planned_calls() const {
    std::uint64_t calls = 0;
    detail::host->purpose(handle(), nullptr, &calls);
    return calls;
  }

  // The timed iterations of the case's earlier processes: where this one goes on in a dataset.
  [[nodiscard]] std::uint64_t iterations_before() const {
    return detail::host->iterations_before(handle());
  }

 private:
  struct Hooks {
    State& state;
  };

  void hand_over(Hooks& hooks, harness_status (*run)(void*, std::uint64_t)) {
    harness_body table{};
    table.size = sizeof table;
    table.user = &hooks;
    table.run = run;
    table.cycle = cycle_;
    table.iterations_per_call = iterations_per_call_;
    table.total_samples = total_samples_;
    table.flags = flags_;
    table.sample_seconds = sample_length_.count();
    if (sync_) table.sync = call_hook<&State::sync_>;
    if (before_sample_) table.before_sample = call_hook<&State::before_sample_>;
    if (before_calls_) table.before_calls = call_hook<&State::before_calls_, std::uint64_t>;
    if (after_sample_) table.after_sample = call_hook<&State::after_sample_>;
    if (runs_alone_) detail::require(detail::host->run_alone(handle()));
    has_measured_ = true;
    detail::require(detail::host->measure(handle(), &table));
  }

  template <auto Hook, class... Arguments>
  static harness_status call_hook(void* user, Arguments... arguments) {
    State& state = static_cast<Hooks*>(user)->state;
    return detail::guard(state.handle(), [&] { (state.*Hook)(arguments...); });
  }

  template <class T>
  void set(const char* setter, T& setting, T value) {
    if (!has_measured_) {
      setting = std::move(value);
      return;
    }
    finding(Severity::warning,
            std::string(setter) + "() had no effect, as it came after measure(); call it before",
            "late-setting");
  }

  // The innermost loop is compiled into the plugin, so that a call of the body can be inlined.
  template <class Body>
  static void repeat(Body& body, std::uint64_t iterations) {
    for (; iterations != 0; --iterations) {
      if constexpr (std::is_void_v<decltype(body())>) {
        body();
      } else {
        keep(body());
      }
    }
  }

  void set_counter(const std::string& name, double value, const std::string& unit, Better better,
                   bool per_second) {
    const harness_counter entry{sizeof(harness_counter),
                                name.c_str(),
                                value,
                                unit.c_str(),
                                static_cast<std::uint32_t>(better),
                                per_second ? 1U : 0U};
    detail::require(detail::host->counter(handle(), &entry));
  }

  std::function<void()> sync_;
  std::function<void()> before_sample_;
  std::function<void()> after_sample_;
  std::function<void(std::uint64_t)> before_calls_;
  Seconds sample_length_{0};
  bool runs_alone_ = false;
  bool has_measured_ = false;
  std::uint64_t cycle_ = 0;
  std::uint64_t iterations_per_call_ = 0;
  std::uint64_t total_samples_ = 0;
  std::uint64_t flags_ = 0;
};

// Given to a benchmark's `expand` function, which turns one case into several.
class Expansion : public Context {
 public:
  using Context::Context;

  // Adds the case ID/`name`, with `params` in place of those that the suite gave.
  void add_case(const std::string& name, const Fields& params) {
    detail::require(detail::host->add_case(handle(), name.c_str(), Datum(params).json().c_str()));
  }
};

}  // namespace harness
