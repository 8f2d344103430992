// The SDK's axes and its other kinds of body. They report times of their own, so results repeat.
#include <harness/plugin.hpp>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

HARNESS_PLUGIN("frozen-bodies", "0.2");

namespace {

using harness::Seconds;
using harness::State;

constexpr Seconds tick(1.0 / 1024);  // sums of it are exact

template <class In, class Out = char>
void typed(State& state) {
  state.counter("out_bytes", sizeof(Out));
}
HARNESS_TYPED_BENCHMARK(typed, harness::types<char, std::map<std::string, int>>("in"),
                        harness::types<float, double>("out", {"f32", "f64"}));
HARNESS_TYPED_BENCHMARK(typed, harness::types<short, int>()).name("one-axis");
HARNESS_BENCHMARK(typed<char, float>);

void swept(State& state) {
  const Seconds time = tick * state.param<double>("size");
  state.measure_calls(
      [&](std::uint64_t calls) { state.report_time(time * static_cast<double>(calls)); });
}
HARNESS_BENCHMARK(swept).sweep("size", harness::powers_of_two(1, 4)).as_default();
HARNESS_BENCHMARK(swept).name("listed").sweep("size", {3, 5});

void fresh(State& state) {
  int finished = 0;
  state.after_sample([&] { ++finished; });
  state.run_alone();
  state.measure_fresh([] { return 0; },
                      [&](int& uses) {
                        state.report_time(tick * ++uses);
                        state.report_usage({tick / 2, tick / 2, 4096});
                      });
  state.counter("finished", finished > 0 ? 1 : 0);
  state.counter("is_timing", state.purpose() == harness::Purpose::timing ? 1 : 0);
  state.counter("planned_seconds", state.planned_time().count());
  state.counter("planned_calls", state.planned_calls());
  state.library("foundlib", "9.1");
  state.data("note", R"({"kept": true})");
}
HARNESS_BENCHMARK(fresh);

void repeats(State& state) {
  state.body_repeats();
  state.measure([&] { state.report_time(tick * 8, 4); });
  state.report_profile("op", {{{"outer", "inner"}, tick}});
}
HARNESS_BENCHMARK(repeats).param("cmd", "true").type("command");

void team(State& state) {
  std::atomic<int> members{0};
  state.measure_team(3, [&](int member) {
    members |= 1 << member;
    if (member == 0) state.report_time(tick);
  });
  state.counter("members", members.load());
}
HARNESS_BENCHMARK(team);

// For commits that differ in speed, though not in their suite.
void committed(State& state) {
  int ticks = 0;
  std::ifstream("ticks.txt") >> ticks;
  state.measure([&] { state.report_time(tick * ticks); });
}
HARNESS_BENCHMARK(committed).measure("warmup", "1").measure("samples", "3");

// The rest need a GPU, a Python or a run's folder. They are compiled and loaded, but never run.
void elsewhere(State& state) {
  state.use_gpu("Example GPU");
  if (!state.python().empty()) state.data("answer", state.call_python("module:name", 1));
}
HARNESS_BENCHMARK(elsewhere).in_python();
HARNESS_BENCHMARK(elsewhere)
    .name("by-source")
    .required<std::filesystem::path>("model")
    .type("source")
    .in_python_for_py_source();

void numbers(harness::Check& check) {
  check.on(harness::EventKind::numbers, [](const harness::Event&) {});
  check.watch(1);
}
HARNESS_CHECKER(numbers);

void filed(harness::Report& report) { report.write(std::string(report.json())); }
HARNESS_REPORTER(filed).extension("runs/json");

}  // namespace
