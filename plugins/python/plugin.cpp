// The benchmarks are written in Python, in python/harness. This declares them.
#include <harness/detail/onednn_log.hpp>
#include <harness/plugin.hpp>

#include "analyzer.hpp"

HARNESS_PLUGIN("python", HARNESS_VERSION);

namespace {

using std::filesystem::path;

void run(harness::State& state, const char* function) {
  const harness::detail::OneDnnLog onednn;
  state.call_python(function);
}

void call(harness::State& state) { run(state, "calls:measure_callable"); }
HARNESS_BENCHMARK(call)
    .help("Any Python callable, which a set-up function returns")
    .as_default()
    .in_python()
    .required<path>("setup", "FILE.py:FUNCTION")
    .type("source")
    .optional<std::map<std::string, harness::Value>>("args", "Keywords for that function")
    .optional<std::string>("mode", "Times its CUDA kernels by events: cold, or in a batch")
    .choices({"cold", "batch"})
    .optional<path>("cwd", "The working folder; by default the suite's");

void pytest(harness::State& state) { run(state, "pytest_cases:measure_test"); }
HARNESS_BENCHMARK(pytest)
    .help("Each test that uses pytest-benchmark's `benchmark` fixture")
    .in_python()
    .required<path>("tests", "A test file, or a folder of them")
    .param("args", std::vector<std::string>{}, "More arguments for pytest, such as [-k, parse]")
    .optional<std::string>("test", "Just this one: FILE::NAME, from the folder of `tests`")
    .optional<path>("cwd", "The working folder; by default the suite's")
    .expand([](harness::Expansion& cases) { cases.call_python("pytest_cases:list_tests"); });

void script(harness::State& state) { state.call_python("script.benchmark:measure_script"); }
HARNESS_BENCHMARK(script)
    .help("One optimizer step of any command that trains with PyTorch, unchanged")
    .in_python()
    .required<std::string>("cmd", "A program and its arguments as a list, or a line for /bin/sh")
    .type("command|list<command>")
    .optional<path>("cwd", "The working folder; by default the suite's")
    .param("profile", false, "Run it unbroken, sample its stacks, and say why it is slow")
    .optional<int>("steps", "Run it unbroken for so many steps; with `profile`, 30 s by default")
    .at_least(1)
    .optional<std::string>("try", "An experiment to make on it")
    .choices({"input", "workers", "amp", "compile", "fused", "threads"})
    .param("redirect", false,
           "As in an experiment: seeded, with checkpoints and trackers set aside")
    .optional<double>("patience", "How long it may go without a step")
    .type("duration")
    .measure("warmup", "0")
    .measure("iterations", "1")
    .measure("timeout", "2h");

void diagnose(harness::Analysis& analysis) { python_script::analyze(analysis); }
HARNESS_ANALYZER(diagnose).help(
    "Gives each profiled script's verdict, and each experiment's result");

}  // namespace
