#include <harness/plugin.hpp>

#include <string>
#include <utility>
#include <vector>

#include "program/program.hpp"

HARNESS_PLUGIN("command", HARNESS_VERSION);

namespace {

std::vector<std::string> words_of(const harness::Value& cmd) {
  if (cmd.is_list() ? cmd.size() == 0 : cmd.as<std::string>().empty()) {
    throw harness::Error("'cmd' is empty; give it a program to run");
  }
  if (cmd.is_list()) return cmd.as<std::vector<std::string>>();
  return {"/bin/sh", "-c", cmd.as<std::string>()};
}

void run(harness::State& state) {
  const harness::programs::Program program{words_of(state.param("cmd"))};
  bool is_first = true;  // the warm-up's call, which may start slowly
  state.measure(
      [&] { state.report_usage(harness::programs::run(program, std::exchange(is_first, false))); });
}

}  // namespace

// Every call is a new process, so one warms all that can be warmed: the file cache.
HARNESS_BENCHMARK(run)
    .help("Times a program, in the suite's folder. A non-zero exit fails the case.")
    .required<std::string>("cmd", "A program and its arguments as a list, or a line for /bin/sh")
    .type("string|list<string>")
    .measure("warmup", "1")
    .measure("iterations", "1");
