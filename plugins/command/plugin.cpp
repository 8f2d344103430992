// Times a program, with untimed commands around it.
#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/programs.hpp"
#include "command.hpp"
#include "orphans.hpp"
#include "program/program.hpp"
#include "results/units.hpp"
#include "streams.hpp"

HARNESS_PLUGIN("command", HARNESS_VERSION);

namespace harness::command {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<std::string> shell_of(const State& state) {
  if (!state.has("shell")) return {"/bin/sh"};
  const auto text = state.param<std::string>("shell");
  if (text == "none") return {};
  const auto words = base::split_words(text);
  if (!words || words->empty()) throw Error("'shell' must be a shell, such as bash, or none");
  return *words;
}

// Nothing stands for any.
std::optional<std::vector<int>> allowed_statuses(const State& state) {
  const Value given = state.param("exit");
  if (given.is_null()) return std::vector{0};
  if (given.is_list()) return given.as<std::vector<int>>();
  if (given.as<std::string>() == "any") return std::nullopt;
  return std::vector{given.as<int>()};
}

class Runner {
 public:
  explicit Runner(State& state)
      : state_(state),
        shell_(shell_of(state)),
        timed_(state.param("cmd"), shell_),
        launch_(timed_.launch()),
        prepare_(untimed("prepare")),
        conclude_(untimed("conclude")),
        allowed_(allowed_statuses(state)),
        streams_(state) {}

  void measure() {
    const auto setup = untimed("setup");
    const auto cleanup = untimed("cleanup");
    // Otherwise the set-ups of compared commands would nest, and so would their clean-ups.
    if (setup && cleanup) state_.run_alone();
    if (setup) setup->run_untimed();
    launch_.file = base::find_program(launch_.command.front()).value_or("");
    const bool is_first_process = state_.iterations_before() == 0;
    const int warmups = state_.has("warmup_runs") ? state_.param<int>("warmup_runs") : 0;
    for (int run = 0; (is_first_process || setup) && run < warmups; ++run) {
      get_ready();
      run_once();
      conclude();
    }
    // Where the first process alone warms up, it alone gets the exact peak, in an untimed run.
    if (state_.has("warmup_runs") && !is_first_process && !peak_memory_) peak_memory_ = 0;
    if (state_.has("runs")) state_.total_samples(state_.param<std::uint64_t>("runs"));
    if (prepare_ || conclude_ || streams_.has_files())
      state_.before_sample([this] { get_ready(); });
    state_.after_sample([this] { conclude(); });
    state_.measure([this] { state_.report_usage(run_once()); });
    if (cleanup) cleanup->run_untimed();
    if (is_first_process && timed_.uses_shell()) weigh_shell();
  }

 private:
  // These may need a shell though the timed command has none.
  [[nodiscard]] std::optional<Command> untimed(const char* name) const {
    if (!state_.has(name)) return std::nullopt;
    return Command(state_.param(name),
                   shell_.empty() ? std::vector<std::string>{"/bin/sh"} : shell_);
  }

  void get_ready() {
    if (prepare_) prepare_->run_untimed();
    streams_.open();
  }

  // A process's first run takes a little longer, to get its exact peak memory.
  Usage run_once() {
    const bool is_first = !peak_memory_;
    if (is_first) watch_.emplace();
    launch_.descriptors = streams_.take();
    const auto start = Clock::now();
    auto [status, usage] = programs::run_to_end(launch_, is_first, [this] { streams_.drain(); });
    fastest_ = std::min<Seconds>(fastest_, Clock::now() - start);
    check(status);
    usage.peak_memory = peak_memory_ = std::max(peak_memory_, usage.peak_memory);
    return usage;
  }

  void conclude() {
    if (watch_ && has_live_orphans()) {
      state_.finding(Severity::warning,
                     "the command left a process running, whose work isn't timed and may slow "
                     "later runs; have it wait for that. In /bin/sh, &> also sends a command to "
                     "the background",
                     "left-running");
    }
    watch_.reset();
    if (conclude_) conclude_->run_untimed();
  }

  // Even with any status allowed, the time of a program that never started means nothing.
  void check(int status) {
    if (allowed_ ? std::ranges::count(*allowed_, status) == 0 : means_not_started(status))
      throw Error("the command " + timed_.describe_exit(status));
    if (!allowed_ && status != 0 && ignored_.insert(status).second) {
      state_.finding(Severity::warning,
                     fmt::format("the command exited with status {}, which is ignored", status),
                     "exit");
    }
  }

  void weigh_shell() {
    constexpr Seconds slowest_shell{0.2};
    constexpr double notable = 0.1;  // of the time
    if (notable * fastest_ > slowest_shell) return;
    base::Launch empty = timed_.launch();
    empty.command.back().clear();
    Seconds shell = Seconds::max();
    for (int run = 0; run < 5 && shell > notable * fastest_; ++run) {
      const auto start = Clock::now();
      programs::run_to_end(empty, false);
      shell = std::min<Seconds>(shell, Clock::now() - start);
    }
    if (shell <= notable * fastest_) return;
    const bool is_most = shell > fastest_ / 2;
    state_.finding(
        is_most ? Severity::warning : Severity::info,
        fmt::format("{} of its time is the shell's own start, which takes {} and brings "
                    "any ratio nearer to 1; run it with no shell (-N, or `shell: none`), "
                    "or give it more work",
                    is_most ? "most" : "over a tenth", results::format(shell)),
        "shell");
  }

  State& state_;
  std::vector<std::string> shell_;
  Command timed_;
  base::Launch launch_;  // the timed command's, with this run's streams
  std::optional<Command> prepare_, conclude_;
  std::optional<std::vector<int>> allowed_;
  Streams streams_;
  std::optional<OrphanWatch> watch_;  // during the first sample
  std::optional<std::uint64_t> peak_memory_;
  Seconds fastest_ = Seconds::max();
  std::set<int> ignored_;
};

void run(State& state) {
  if (state.has("cwd")) {
    std::error_code error;
    current_path(state.path("cwd"), error);
    if (error) throw Error("can't run it in 'cwd': " + error.message());
  }
  Runner(state).measure();
}

constexpr const char* list_or_line = "command|list<command>";

}  // namespace

// Every call is a new process, so one warms all that can be warmed: the file cache.
HARNESS_BENCHMARK(run)
    .help("Times a program. Its standard input is empty, and its output is dropped unless -v.")
    .required<std::string>("cmd", "A program and its arguments as a list, or a line for the shell")
    .type(list_or_line)
    .optional<std::string>("setup", "Runs before each process's runs")
    .type(list_or_line)
    .optional<std::string>("prepare", "Runs before each run")
    .type(list_or_line)
    .optional<std::string>("conclude", "Runs after each run")
    .type(list_or_line)
    .optional<std::string>("cleanup", "Runs after each process's runs, unless one failed")
    .type(list_or_line)
    .optional<std::filesystem::path>("stdin", "A file for its standard input")
    .optional<std::string>("output", "Where its standard output goes: pipe, or a file")
    .type("output")
    .optional<int>("exit", "The exit statuses that don't fail the case (0), or any")
    .type("int|list<int>|string")
    .optional<std::filesystem::path>("cwd", "The working folder, by default the suite's")
    .optional<std::string>("shell",
                           "Runs the lines (/bin/sh). With none, 'cmd' is only split into words.")
    .optional<int>("runs", "How often to time it, in all of its processes")
    .at_least(1)
    .optional<int>(
        "warmup_runs",
        "Untimed runs in its first process, and after each 'setup', besides the rule 'warmup'")
    .at_least(0)
    .measure("warmup", "1")
    .measure("iterations", "1");

}  // namespace harness::command
