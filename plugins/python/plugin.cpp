// Both benchmarks are written in Python, in python/harness. This declares them.
#include <harness/detail/onednn_log.hpp>
#include <harness/plugin.hpp>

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

}  // namespace
