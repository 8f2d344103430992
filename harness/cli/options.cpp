#include "cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"

namespace harness::cli {
namespace {

constexpr std::uint64_t usual_jobs = 16;

// 0 for anything but a count.
std::uint64_t count_in(const std::string& text) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(base::parse_int(text).value_or(0), 0));
}

std::uint32_t parse_seed(const std::string& text) {
  const std::int64_t seed = base::parse_int(text).value_or(-1);
  if (std::in_range<std::uint32_t>(seed)) return static_cast<std::uint32_t>(seed);
  throw std::invalid_argument(
      fmt::format("--seed must be a whole number from 0 to 4294967295, not '{}'", text));
}

}  // namespace

void add_python_option(Command& command, std::optional<std::string>& python) {
  command.option("--python", "PATH", python,
                 "The Python for the cases that run in one, or its environment's folder");
}

void PluginOptions::add_to(Command& command) {
  command.option("--plugin-path", "DIR", path, "Look here first for plugins");
  command.flag("-v,--verbose", verbose, "Show each sample, and the plugins' output and logs");
}

void SuiteOptions::add_to(Command& command, const char* help) {
  command.option("SUITE", "SUITE", name, help).required();
  command.option("--filter", "REGEX", filter, "Only the cases with a match in their id");
  command.option("--var", "NAME=VALUE", overrides.vars, "Set one of the suite's variables");
  command.option("--set", "PARAM=VALUE", overrides.sets,
                 "Set a parameter in every case that has it");
  command.option("--measure", "RULE=VALUE", overrides.measure,
                 "Set a measuring rule, such as samples=10");
  command.option("--check", "CHECKER", overrides.checks, "Run this checker on every case");
  command.flag("--quick", overrides.quick, "One process, 2 warm-up calls and 6 samples");
  add_python_option(command, overrides.python);
  plugins.add_to(command);
}

void ReportOptions::add_to(Command& command) {
  for (const std::string name : {"json", "markdown"}) {
    const auto take = [this, name](const std::string& file) { requests.push_back({name, file}); };
    command.each("--" + name, "FILE", take,
                 "Write the " + name + " report here; - is standard output");
  }
  const auto take = [this](const std::string& text) {
    const std::size_t equals = text.find('=');
    requests.push_back({text.substr(0, equals)});
    if (equals != std::string::npos) requests.back().path = text.substr(equals + 1);
  };
  command.each("--report", "REPORTER[=FILE]", take, "Use this reporter too");
  command.option("--out", "DIR", out, "The folder for reports with no path (harness-results)");
  command.option("--title", "TEXT", title, "The reports' title");
  command.flag("--details", details, "Show each case's counters, ranges, tables and warnings");
}

void ReportOptions::apply_to(suite::Overrides& overrides) const {
  overrides.reports = requests;
  overrides.title = title;
  overrides.details = overrides.details || details;
}

void GateOptions::add_metrics_to(Command& command) {
  command.option("--threshold", "PERCENT", threshold,
                 "The change that matters, where the base sets none (3%)");
  command.option("--metric", "NAME", metrics,
                 "Gate on p90, p99, peak_memory, cpu_time, setup_time, first_call_time or "
                 "counters.NAME[:lower|:higher|:equal] too");
}

void GateOptions::add_to(Command& command) {
  add_metrics_to(command);
  command.flag("--strict", strict, "Fail on inconclusive and skipped cases too");
  command.flag("--allow-missing", allow_missing, "Let cases go missing, as in a rename");
  command.flag("--require-compared", require_compared,
               "Fail a case whose base is broken, or whose sides do different work");
}

gate::Policy GateOptions::policy() const {
  const auto ratio = results::parse_percentage(threshold);
  if (!ratio) {
    throw std::invalid_argument(
        fmt::format("--threshold must be a percentage, such as 3%, not '{}'", threshold));
  }
  gate::Policy policy{.threshold = *ratio,
                      .strict = strict,
                      .allow_missing = allow_missing,
                      .require_compared = require_compared};
  for (const std::string& text : metrics) policy.metrics.push_back(gate::parse_metric(text));
  return policy;
}

void ShardOptions::add_to(Command& command) {
  command.option("--shard", "I/N", shard, "Only part I of N, for `harness merge` to join");
  command.option("--together", "REGEX", together,
                 "Keep the cases with a match in their id in one shard");
}

std::optional<execute::Split> ShardOptions::split() const {
  if (!shard) {
    if (together.empty()) return std::nullopt;
    throw std::invalid_argument("--together needs --shard or --slurm");
  }
  const std::vector<std::string> numbers = base::split(*shard, '/');
  const std::uint64_t index = numbers.size() == 2 ? count_in(numbers[0]) : 0;
  if (index == 0 || index > count_in(numbers[1])) {
    throw std::invalid_argument(
        fmt::format("--shard must be I/N, with I from 1 to N, such as 1/4, not '{}'", *shard));
  }
  return execute::Split{index, count_in(numbers[1]), together};
}

void MeasuringOptions::add_to(Command& command) {
  arguments = &command.arguments;
  command.option("--wrap", "CMD", wrap, "Start each case's workers behind this command");
  command.flag("--one-at-a-time", one_at_a_time,
               "Keep just one process alive, for models that fill the GPU");
  command.flag("--own-gpu", own_gpu, "Take one NVIDIA GPU that no other run or shard here has");
  command.option("--seed", "N", seed, "Repeat the order of the processes of an earlier run");
  command.flag("--resume", resume, "Continue from the journal in the output folder");
  shards.add_to(command);
  command.flag("--slurm", slurm, "Run the shards as a Slurm job array, and merge them")
      .excludes("--shard");
  command.option("--shards", "N", max_jobs, "The most jobs to split it into (16)").needs("--slurm");
  command.option("--sbatch", "OPTIONS", sbatch, "Give these to sbatch").needs("--slurm");
  command.option("--as-job", "I/N", job, "").hidden().needs("--slurm");
}

execute::Dispatch MeasuringOptions::dispatch(const char* command, const std::string& out) const {
  execute::Dispatch how{
      .session = {.launch = {.wrap = wrap}, .one_at_a_time = one_at_a_time, .resume = resume},
      .out = out,
      .takes_own_gpu = own_gpu,
      .command = command,
      .arguments = *arguments,
      .sbatch = sbatch};
  if (seed) how.session.engine.seed = parse_seed(*seed);
  if (job) {
    how.place = execute::Place::job;
    how.split = ShardOptions{job, shards.together}.split();
  } else if (slurm) {
    how.place = execute::Place::slurm;
    const std::uint64_t count = max_jobs ? count_in(*max_jobs) : usual_jobs;
    if (count == 0) {
      throw std::invalid_argument(
          fmt::format("--shards must be a count, such as 4, not '{}'", max_jobs.value_or("")));
    }
    how.split = {1, count, shards.together};
  } else {
    how.split = shards.split();
  }
  return how;
}

}  // namespace harness::cli
