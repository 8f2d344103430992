#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/syntax.hpp"

namespace harness::cli {
namespace {

// It takes one value each time, so that it never swallows the suite's name.
void add_repeatable(CLI::App& command, const std::string& flag, std::vector<std::string>& values,
                    const std::string& form, const std::string& help) {
  command.add_option(flag, values, help)->type_name(form)->allow_extra_args(false);
}

// Given as it is, an optional would take an empty value, such as an unset variable's, for none.
CLI::Option* add_optional(CLI::App& command, const std::string& flag,
                          std::optional<std::string>& value, const std::string& help) {
  return command.add_option_function<std::string>(
      flag, [&value](const std::string& text) { value = text; }, help);
}

void add_python_option(CLI::App& command, Options& options) {
  add_optional(command, "--python", options.overrides.python,
               "The Python for the cases that run in one, or its environment's folder")
      ->type_name("PATH");
}

void add_plugin_options(CLI::App& command, Options& options) {
  add_repeatable(command, "--plugin-path", options.plugin_path, "DIR",
                 "Look here first for plugins");
  command.add_flag("-v,--verbose", options.verbose,
                   "Show each sample, and the plugins' output and logs");
}

void add_suite_options(CLI::App& command, Options& options) {
  suite::Overrides& overrides = options.overrides;
  command.add_option("SUITE", options.subject, "A suite file, or the name of a bundled suite")
      ->type_name("SUITE")
      ->required();
  command.add_option("--filter", options.filter, "Only the cases with a match in their id")
      ->type_name("REGEX");
  add_repeatable(command, "--var", overrides.vars, "NAME=VALUE",
                 "Set one of the suite's variables");
  add_repeatable(command, "--set", overrides.sets, "PARAM=VALUE",
                 "Set a parameter in every case that has it");
  add_repeatable(command, "--measure", overrides.measure, "RULE=VALUE",
                 "Set a measuring rule, such as samples=10");
  add_repeatable(command, "--check", overrides.checks, "CHECKER", "Run this checker on every case");
  command.add_flag("--quick", overrides.quick, "One process, 2 warm-up calls and 6 samples");
  add_python_option(command, options);
  add_plugin_options(command, options);
}

void add_report_options(CLI::App& command, Options& options) {
  auto& reports = options.overrides.reports;
  const auto add = [&](const std::string& flag, const std::string& form, const std::string& help,
                       auto request) {
    command
        .add_option_function<std::vector<std::string>>(
            flag,
            [&reports, request](const auto& values) {
              for (const auto& text : values) reports.push_back(request(text));
            },
            help)
        ->type_name(form)
        ->allow_extra_args(false);
  };
  for (const char* name : {"json", "markdown"}) {
    add(std::string("--") + name, "FILE",
        std::string("Write the ") + name + " report here; - is standard output",
        [name](const std::string& file) { return suite::ReportRequest{name, file}; });
  }
  add("--report", "REPORTER[=FILE]", "Use this reporter too", [](const std::string& text) {
    const std::size_t equals = text.find('=');
    suite::ReportRequest request{text.substr(0, equals)};
    if (equals != std::string::npos) request.path = text.substr(equals + 1);
    return request;
  });
  command.add_option("--out", options.out, "The folder for reports with no path (harness-results)")
      ->type_name("DIR");
  command.add_option("--title", options.overrides.title, "The reports' title");
}

void add_gate_options(CLI::App& command, GateOptions& gate) {
  command
      .add_option("--threshold", gate.threshold,
                  "The change that matters, where the base sets none (3%)")
      ->type_name("PERCENT");
  add_repeatable(command, "--metric", gate.metrics, "NAME",
                 "Gate on peak_memory or counters.NAME[:lower|:higher] too");
  command.add_flag("--strict", gate.strict, "Fail on inconclusive and skipped cases too");
  command.add_flag("--allow-missing", gate.allow_missing, "Let cases go missing, as in a rename");
}

void add_wrap_option(CLI::App& command, Options& options) {
  command.add_option("--wrap", options.wrap, "Start each case's workers behind this command")
      ->type_name("CMD");
}

void add_ab_options(CLI::App& command, AbOptions& ab) {
  for (const std::string name : {"base", "new"}) {
    SideOptions& side = ab.sides.at(name == "base" ? 0 : 1);
    const std::string flag = "--" + name;
    const std::string only = ", on the " + name + " side only";
    add_repeatable(command, flag + "-plugin-path", side.plugin_path, "DIR", "--plugin-path" + only);
    add_repeatable(command, flag + "-set", side.sets, "PARAM=VALUE", "--set" + only);
    add_repeatable(command, flag + "-var", side.vars, "NAME=VALUE", "--var" + only);
    add_repeatable(command, flag + "-env", side.env, "NAME=TEXT", "An environment variable" + only);
    add_optional(command, flag + "-python", side.python, "--python" + only)->type_name("PATH");
  }
  command.add_flag("--one-at-a-time", ab.one_at_a_time,
                   "Keep just one side alive, for models that fill the GPU");
  command.add_flag("--allow-shared-files", ab.allow_shared_files,
                   "Compare two checkouts that run the same project files");
}

void add_shard_options(CLI::App& command, ClusterOptions& cluster) {
  add_optional(command, "--shard", cluster.shard, "Only part I of N, for `harness merge` to join")
      ->type_name("I/N");
  add_repeatable(command, "--together", cluster.together, "REGEX",
                 "Keep the cases with a match in their id in one shard");
}

void add_slurm_options(CLI::App& command, ClusterOptions& cluster) {
  add_shard_options(command, cluster);
  CLI::Option* slurm =
      command
          .add_flag("--slurm", cluster.slurm, "Run the shards as a Slurm job array, and merge them")
          ->excludes("--shard");
  add_optional(command, "--shards", cluster.shards, "The most jobs to split it into (16)")
      ->type_name("N")
      ->needs(slurm);
  add_repeatable(command, "--sbatch", cluster.sbatch, "OPTIONS", "Give these to sbatch");
  command.get_option("--sbatch")->needs(slurm);
  add_optional(command, "--as-job", cluster.job, "")->group("")->needs(slurm);
}

struct Example {
  const char* line;
  const char* purpose;
};

// Not a footer, since newer versions of CLI11 reflow those.
class HelpWithExamples : public CLI::Formatter {
 public:
  explicit HelpWithExamples(std::vector<Example> examples) : examples_(std::move(examples)) {}

  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    std::string text = Formatter::make_help(app, std::move(name), mode);
    text.erase(text.find_last_not_of('\n') + 1) += "\n\nEXAMPLES:";
    for (const auto& [line, purpose] : examples_)
      text += fmt::format("\n  # {}\n  {}\n", purpose, line);
    return text;
  }

 private:
  std::vector<Example> examples_;
};

// Completion goes by the values' type names; candidates.cpp has those that it knows.
void add_commands(CLI::App& app, Request& request) {
  Options& options = request.options;
  app.name("harness");
  app.description("Measures ML workloads: how long they take, and where the time goes.");
  app.set_version_flag("--version", "harness " HARNESS_VERSION);
  app.require_subcommand(0, 1);
  app.formatter(std::make_shared<HelpWithExamples>(
      std::vector<Example>{{"harness run quick", "Run a bundled suite"},
                           {"harness new mine", "Start a benchmark of your own"},
                           {"harness run --help", "See a command's options and examples"}}));
  const auto add = [&](const char* name, auto* command, const char* help,
                       std::initializer_list<Example> examples) -> CLI::App& {
    return *app.add_subcommand(name, help)
                ->formatter(std::make_shared<HelpWithExamples>(examples))
                ->callback([&request, command] { request.command = command; });
  };

  CLI::App& running = add(
      "run", run, "Run a suite and report on it",
      {{"harness run suite.yaml", "Print a table, and write the reports to harness-results/"},
       {"harness run onnx --var model=model.onnx", "Run a bundled suite on your model"},
       {"harness run suite.yaml --filter sum --set size=4096 --quick", "Try some cases, briefly"},
       {"harness run suite.yaml --strict --report junit", "In CI, where nothing may be skipped"},
       {"harness run suite.yaml --shard 2/4", "Run the second of four parts"},
       {"harness run suite.yaml --slurm --sbatch '--partition=gpu --gpus=1'",
        "Spread it over a cluster"}});
  add_suite_options(running, options);
  add_report_options(running, options);
  add_wrap_option(running, options);
  running.add_flag("--strict", options.gate.strict, "Fail on skipped cases too");
  running.add_flag("--resume", options.resume, "Continue from the journal in the output folder");
  running.add_flag("--debug", options.debug,
                   "Run the checkers, in one serial worker for each case, on the terminal");
  add_slurm_options(running, options.cluster);
  running.get_option("--slurm")->excludes("--debug");

  CLI::App& pairing =
      add("ab", ab, "Measure two sides in turn, and say which cases got slower",
          {{"harness ab base/suite.yaml new/suite.yaml", "Compare two checkouts"},
           {"harness ab suite.yaml --base-set size=1024 --new-set size=2048 --threshold 5%",
            "Compare two settings"},
           {"harness ab suite.yaml --base-python old-venv --new-python new-venv",
            "Compare two PyTorches"}});
  add_suite_options(pairing, options);
  pairing.get_option("SUITE")->description("The base's suite");
  pairing
      .add_option("NEW_SUITE", options.gate.changed,
                  "The new side's; without it, the --base and --new options tell the sides apart")
      ->type_name("SUITE");
  add_gate_options(pairing, options.gate);
  add_ab_options(pairing, options.ab);
  add_report_options(pairing, options);
  add_wrap_option(pairing, options);
  add_slurm_options(pairing, options.cluster);
  pairing.add_flag("--resume", options.resume, "Submit only the shards that didn't finish")
      ->needs("--slurm");

  CLI::App& comparing = add("compare", compare, "Say which cases of two stored runs got slower",
                            {{"harness compare base.json new.json --markdown comment.md",
                              "Gate on a baseline, and write a comment for the pull request"},
                             {"harness compare base.json new.json --metric peak_memory",
                              "Gate on memory as well as time"}});
  comparing
      .add_option("BASE", options.subject,
                  "The earlier run's JSON file, ours, Google Benchmark's or pytest-benchmark's")
      ->type_name("FILE")
      ->required();
  comparing.add_option("NEW", options.gate.changed, "The later run's")
      ->type_name("FILE")
      ->required();
  add_gate_options(comparing, options.gate);
  comparing.add_flag("--allow-unlike-machines", options.gate.allow_unlike_machines,
                     "Compare runs from different CPUs or GPUs");
  add_report_options(comparing, options);
  add_plugin_options(comparing, options);

  CLI::App& merging =
      add("merge", merge, "Join the shards of a run or a comparison, and report on it",
          {{"harness merge harness-results/suite.shard-*.json", "Join what --shard wrote"},
           {"harness merge parts/*.json --json all.json --report junit", "Choose the reports"}});
  merging.add_option("SHARDS", options.cluster.parts, "Each shard's JSON file")
      ->type_name("FILE")
      ->required();
  add_report_options(merging, options);
  add_plugin_options(merging, options);

  CLI::App& reporting =
      add("report", report, "Show a stored run again, with any reporter",
          {{"harness report harness-results/suite.json", "Print its tables again"},
           {"harness report harness-results/suite.json --report junit=tests.xml", "Convert it"}});
  reporting.add_option("RESULTS", options.subject, "The JSON file of a run or a comparison")
      ->type_name("FILE")
      ->required();
  add_report_options(reporting, options);
  add_plugin_options(reporting, options);

  CLI::App& listing = add("list", list, "Print the ids of a suite's cases",
                          {{"harness list full --filter onnx", "See what a filter selects"},
                           {"harness list full --shard 1/4", "See what a shard would run"}});
  add_suite_options(listing, options);
  add_shard_options(listing, options.cluster);

  add_suite_options(add("check", check, "Find the mistakes in a suite without running it",
                        {{"harness check suite.yaml --plugin-path build",
                          "Check a suite against the plugins just built"}}),
                    options);

  CLI::App& describing =
      add("plugins", plugins, "Show the plugins, with their parameters",
          {{"harness plugins", "All that are within reach"},
           {"harness plugins command", "One plugin's benchmarks, and their defaults"}});
  describing.add_option("NAME", options.subject, "Only this plugin")->type_name("PLUGIN");
  add_plugin_options(describing, options);

  add("new", new_plugin, "Write a new plugin, with its CMake file and a suite",
      {{"harness new mine", "Write mine.cpp, CMakeLists.txt and suite.yaml in mine/"}})
      .add_option("NAME", options.subject, "The plugin's name, and its new folder")
      ->required();

  CLI::App& setting_up = add(
      "setup", setup, "Make a Python the default, and build the LibTorch module for its PyTorch",
      {{"harness setup --python ~/venv/bin/python", "Use that environment, and its GPU"},
       {"harness setup --reset", "Go back to the installed ones"}});
  setting_up.add_option("--python", options.setup.python, "A Python, or its environment's folder")
      ->type_name("FILE");
  setting_up.add_flag("--reset", options.setup.reset, "Remove what an earlier setup built");

  CLI::App& examining =
      add("doctor", doctor, "Check the installation and the machine",
          {{"harness doctor", "See why a plugin is missing, or timings are noisy"}});
  add_python_option(examining, options);
  add_plugin_options(examining, options);

  add("completion", completion, "Print a shell's completion script",
      {{R"sh(eval "$(harness completion bash)")sh", "In ~/.bashrc"},
       {R"sh(eval "$(harness completion zsh)")sh", "In ~/.zshrc, after compinit"},
       {"harness completion fish | source", "In ~/.config/fish/config.fish"}})
      .add_option("SHELL", options.subject, "The shell")
      ->type_name("bash|zsh|fish")
      ->required();
}

Syntax syntax_of(const CLI::App& command) {
  Syntax syntax{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // hidden
    Argument argument{.form = option->get_expected_min() > 0 ? option->get_type_name() : "",
                      .help = option->get_description(),
                      .repeats = option->get_expected_max() > 1};
    for (const std::string& name : option->get_lnames()) argument.flags.push_back("--" + name);
    for (const std::string& name : option->get_snames()) argument.flags.push_back('-' + name);
    syntax.arguments.push_back(std::move(argument));
  }
  for (const CLI::App* inner : command.get_subcommands({}))
    syntax.commands.push_back(syntax_of(*inner));
  return syntax;
}

}  // namespace

Syntax program_syntax() {
  Request unused{};
  CLI::App app;
  add_commands(app, unused);
  return syntax_of(app);
}

std::variant<Request, gate::ExitStatus> parse_arguments(int count, const char* const* arguments) {
  Request request{};
  if (count > 1) request.options.arguments.assign(arguments + 2, arguments + count);
  if (count > 1 && std::string_view(arguments[1]) == "__complete") {
    request.command = complete;  // of a line that is half typed, so it can't be parsed
    return request;
  }
  CLI::App app;
  add_commands(app, request);
  suite::Names names;
  for (const Syntax& command : syntax_of(app).commands) names.push_back(command.name);

  if (count > 1 && arguments[1][0] != '-' && std::ranges::count(names, arguments[1]) == 0) {
    std::cerr << "harness: error: unknown command '" << arguments[1] << "'"
              << suite::suggest(arguments[1], names) << '\n';
    return gate::ExitStatus::bad_input;
  }
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? gate::ExitStatus::fine : gate::ExitStatus::bad_input;
  }
  if (request.command != nullptr) return request;
  std::cerr << app.help();
  return gate::ExitStatus::bad_input;
}

}  // namespace harness::cli
