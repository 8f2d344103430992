#include <harness/plugin.hpp>

#include "work.hpp"

HARNESS_PLUGIN("gate", "1.0");

static void work(harness::State& state) {
  state.measure(gate_bench::make_body(
      gate_bench::make_work(state.param<std::string>("name"), state.threads()),
      state.param<int>("parts"), state.param<int>("period"), state.param<int>("stall")));
}
HARNESS_BENCHMARK(work)
    .required<std::string>("name")
    .param("parts", 100)
    .param("period", 0)
    .param("stall", 0);
