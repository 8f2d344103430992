#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <stdexcept>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/workspace.hpp"
#include "experiment/run.hpp"
#include "suite/variables.hpp"

namespace harness::cli {
namespace {

constexpr const char* automatic = "auto";

struct ProfileOptions {
  std::vector<std::string> words;
  std::optional<std::string> steps;
  std::vector<std::string> tries;
  suite::Overrides overrides;
  ReportOptions reports;
  PluginOptions plugins;
  bool one_at_a_time = false;

  void add_to(Command& command) {
    command.rest("COMMAND", words, "What you type to train, after a --");
    command.option("--steps", "N", steps, "The optimizer steps to measure (those of about 30 s)");
    command.option("--try", "auto|input|workers|amp|compile|fused|threads", tries,
                   "Measure these changes too, with commas between; auto follows the verdict");
    command.option("--set", "PARAM=VALUE", overrides.sets,
                   "Set a parameter, such as patience=20min");
    command.option("--measure", "RULE=VALUE", overrides.measure,
                   "Set a measuring rule of the experiments, such as processes=10");
    command.option("--check", "CHECKER", overrides.checks, "Run this checker on the script too");
    command.flag("--one-at-a-time", one_at_a_time,
                 "Keep just one experiment alive, for models that fill the GPU");
    add_python_option(command, overrides.python);
    reports.add_to(command);
    plugins.add_to(command);
  }
};

// As the YAML of a variable, in which nothing is expanded.
std::string literal_list(const std::vector<std::string>& words) {
  value::List list;
  for (const std::string& word : words) list.emplace_back(suite::escape_variables(word));
  return value::to_json(list);
}

// What the profiled case would have the experiments be.
struct Suggested {
  std::vector<std::string> tries;
  std::uint64_t samples = 0;

  static void fields(auto& self, auto&& field) {
    field("try", self.tries);
    field("samples", self.samples);
  }
};

class Profile {
 public:
  explicit Profile(const ProfileOptions& options) : options_(options), workspace_(options.plugins) {
    for (const std::string& list : options.tries) {
      for (const std::string& name : base::split(list, ',')) tries_.emplace_back(base::trim(name));
    }
  }

  gate::ExitStatus run() {
    suite::Overrides overrides = options_.overrides;
    overrides.measure.clear();
    overrides.vars = {fmt::format("redirect={}", !tries_.empty())};
    if (const auto& steps = options_.steps) {
      if (base::parse_int(*steps).value_or(0) < 1)
        throw std::invalid_argument(
            fmt::format("--steps must be a count, such as 50, not '{}'", *steps));
      overrides.vars.push_back("steps=" + *steps);
    }
    options_.reports.apply_to(overrides);
    experiment::Run profiled(load("step", overrides), false, workspace_.workers);
    if (!tries_.empty()) {
      // The script's later runs tell by this which folders its earlier ones made.
      const Seconds now = std::chrono::system_clock::now().time_since_epoch();
      ::setenv("HARNESS_PROFILE_STARTED", fmt::format("{:.3f}", now.count()).c_str(), 1);
      if (const Suggested none{.samples = 1}; !chosen(none).empty())
        experiments(none);  // finds a misspelt name now
      profiled.follow_with([this](results::Results& results, experiment::Session session) {
        try_out(results, std::move(session));
      });
    }
    execute::Dispatch how{.session = {.one_at_a_time = options_.one_at_a_time},
                          .out = options_.reports.out,
                          .keeps_journal = false};
    return workspace_.dispatch(profiled, std::move(how), profiled.suite().reporters);
  }

 private:
  suite::Suite load(const std::string& name, suite::Overrides overrides) {
    overrides.vars.push_back("cmd=" + literal_list(options_.words));
    const std::filesystem::path file =
        workspace_.installation.suites() / "profile" / (name + ".yaml");
    suite::Suite loaded = workspace_.load_suite({.name = file, .overrides = std::move(overrides)});
    loaded.folder = loaded.project = std::filesystem::current_path();
    return loaded;
  }

  [[nodiscard]] std::vector<std::string> chosen(const Suggested& suggested) const {
    std::vector<std::string> names;
    for (const std::string& given : tries_) {
      for (const std::string& name : given == automatic ? suggested.tries : std::vector{given}) {
        if (std::ranges::count(names, name) == 0) names.push_back(name);
      }
    }
    return names;
  }

  suite::Suite experiments(const Suggested& suggested) {
    suite::Overrides overrides = options_.overrides;
    overrides.checks.clear();
    overrides.vars = {"try=" + literal_list(chosen(suggested)),
                      fmt::format("samples={}", suggested.samples)};
    return load("try", overrides);
  }

  // The unchanged script runs again beside the experiments, but the profiled run stands for it.
  void try_out(results::Results& results, experiment::Session session) {
    if (!results.cases.front().time) return;
    const auto& data = results.cases.front().processes.front().data;
    const auto suggested = data ? value::decode<Suggested>(data->at("suggested")) : Suggested{};
    if (chosen(suggested).empty()) {
      results.findings.push_back({"experiment", results::Severity::info,
                                  "none of the experiments fits this cause, so none was tried"});
      return;
    }
    session.launch.tracers.clear();
    results::Results tried =
        experiment::Run(experiments(suggested), false, workspace_.workers).measure(session);
    results.complete = tried.complete;
    results.seed = tried.seed;
    const results::Case& unchanged = tried.cases.front();
    std::vector<results::Finding>& findings = results.cases.front().findings;
    std::ranges::copy_if(unchanged.findings, std::back_inserter(findings),
                         [](const results::Finding& one) { return one.check == "one-at-a-time"; });
    if (is_failure(unchanged.status)) {
      findings.push_back(
          {"baseline", results::Severity::error,
           "it failed when it ran again, beside the experiments: " + unchanged.message});
    }
    for (results::Finding& finding : tried.findings) {
      if (std::ranges::count(results.findings, finding.check, &results::Finding::check) == 0)
        results.findings.push_back(std::move(finding));
    }
    std::move(tried.cases.begin() + 1, tried.cases.end(), std::back_inserter(results.cases));
  }

  const ProfileOptions& options_;
  Workspace workspace_;
  std::vector<std::string> tries_;
};

gate::ExitStatus profile(const ProfileOptions& options) { return Profile(options).run(); }

}  // namespace

void add_profile(Program& program) {
  program.add(
      "profile", profile, "Say why a PyTorch training script is slow. The script really runs.",
      {{"harness profile -- python train.py --epochs 90", "Measure about 30 s of it, then end it"},
       {"harness profile --try auto -- torchrun --nproc-per-node 2 train.py",
        "Measure what the advice would gain too"},
       {"harness profile --steps 50 --try amp,compile -- python train.py", "Choose for yourself"}});
}

}  // namespace harness::cli
