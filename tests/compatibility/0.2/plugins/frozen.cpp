// Every role and nearly every call of the SDK. It reports times of its own, so results repeat.
#include <harness/plugin.hpp>

#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

HARNESS_PLUGIN("frozen", "0.2");
HARNESS_LIBRARY("frozenlib", "7.8");

namespace {

using harness::Event;
using harness::EventKind;
using harness::Seconds;
using harness::Severity;
using harness::State;
using harness::Value;
using std::filesystem::path;

void values(State& state) {
  const Value anything = state.param("anything");
  const char* const setting = std::getenv("SETTING");
  state.section(harness::KeyValues("Values")
                    .add("flag", state.param<bool>("flag"))
                    .add("count", state.param<int>("count"), "B")
                    .add("rate", state.param<double>("rate"))
                    .add("mode", state.param<std::string>("mode"))
                    .add("wait", state.param<double>("wait"), "s")
                    .add("sizes", state.param<std::vector<int>>("sizes"))
                    .add("names", state.param<std::map<std::string, std::string>>("names"))
                    .add("file", state.path("file").filename())
                    .add("file exists", exists(state.path("file")))
                    .add("has unset", state.has("unset"))
                    .add("first key", anything.key(0))
                    .add("dotted name", anything["list"].at(1).name())
                    .add("is a list", anything["list"].is_list())
                    .add("has other", anything.contains("other"))
                    .add("json", anything.json())
                    .add("parsed", state.parse("[4, 5]").at(1).as<int>())
                    .add("setting", setting == nullptr ? "" : setting)
                    .add("id", state.case_id())
                    .add("threads", state.threads())
                    .add("serial", state.serial()));
}
HARNESS_BENCHMARK(values)
    .help("Shows its parameters")
    .param("flag", true)
    .param("count", 1, "How many")
    .at_least(0)
    .at_most(100)
    .param("rate", 0.5)
    .param("mode", "fast")
    .choices({"fast", "exact"})
    .param("wait", 1.0)
    .type("duration")
    .param("sizes", std::vector<int>{1, 2})
    .param("names", std::map<std::string, std::string>{{"a", "b"}})
    .required<path>("file")
    .optional<int>("unset")
    .with([](harness::Declaration& more) { more.required<Value>("anything"); });

void publish_work() {
  static const std::vector<float> numbers{1, 2, 3, 4, 5, 6};
  Event event;
  event.name = "add";
  event.scope = "net.layer";
  event.phase = "forward";
  event.cause = "a test";
  event.duration = Seconds(0.25);
  event.number = 9;
  event.inputs.push_back({"int64", {7}, [] { return nullptr; }, true});
  event.outputs.push_back({"float32", {2, 3}, [] { return numbers.data(); }});
  harness::publish(event);
}

void timed(State& state) {
  const Seconds time(state.param<double>("seconds") * state.param<int>("scale"));
  int timed_calls = 0;
  int resets = 0;
  bool was_synced = false;
  harness::unpin_thread();
  harness::log(harness::LogLevel::warning, "frozen log line");
  state.mark_sample("made up");
  state.on_sync([&] { was_synced = true; });
  state.before_sample([&] { ++resets; });
  auto wrapped = harness::Range::wrap("wrapped", [] { return 1; });
  state.measure([&] {
    const harness::Range outer("outer");
    {
      const harness::Range numbered("numbered", 3);
      harness::keep(wrapped());
    }
    harness::Range::report("device", time / 2);
    if (harness::listening(EventKind::op)) publish_work();
    timed_calls += harness::position().stage == harness::Stage::timed ? 1 : 0;
    state.report_time(time);
  });
  state.counter("timed_calls", timed_calls);
  state.counter("hooks", (was_synced ? 1 : 0) + (resets > 0 ? 2 : 0));
  state.counter("before", state.iterations_before());
  state.counter("held", 2048, "B", harness::Better::lower);
  state.throughput("items", 8);
  state.finding(Severity::warning, "said by the benchmark", "frozen-note");
  state.section(harness::Table("Rows", {"name", {"took", "s"}}).row({"a", 0.5}).row({"b", 2}));
}
HARNESS_BENCHMARK(timed).param("seconds", 0.001).param("scale", 1).measure("warmup", "2");

void cyclic(State& state) {
  state.cycle(3);
  state.iterations_per_call(2);
  state.total_samples(4);
  state.work_varies();
  state.measure([&] { state.report_time(Seconds(0.004)); });
}
HARNESS_BENCHMARK(cyclic).measure("warmup", "0").measure("iterations", "1");

void member(State& state) { state.counter("index", state.param<int>("index")); }
HARNESS_BENCHMARK(member).name("family").param("index", 0).expand([](harness::Expansion& family) {
  for (const int index : {1, 2}) family.add_case("m" + std::to_string(index), {{"index", index}});
});

void ends(State& state) {
  const auto how = state.param<std::string>("how");
  if (how == "skips") state.skip("frozen reason");
  if (how == "exits") std::_Exit(7);
  throw harness::Error("frozen reason");
}
HARNESS_BENCHMARK(ends).required<std::string>("how");

void ops(harness::Check& check) {
  harness::KeyValues heard("Heard");
  bool is_first = true;
  check.on(EventKind::op, [&](const Event& op) {
    if (!std::exchange(is_first, false)) return;
    const harness::Tensor& output = op.outputs.at(0);
    heard.add("op", op.name + ' ' + op.scope + ' ' + op.phase + ' ' + op.cause)
        .add("took", op.duration.count(), "s")
        .add("number", op.number.value_or(0))
        .add("input", op.inputs.at(0).dtype)
        .add("is a parameter", op.inputs.at(0).is_parameter)
        .add("shape", output.shape)
        .add("last", static_cast<const float*>(output.read())[output.elements() - 1]);
  });
  check.watch(check.param<unsigned>("steps"));
  check.section(heard);
  check.finding(Severity::error, "said by the checker", "frozen-check");
}
HARNESS_CHECKER(ops).param("steps", 1U);

void census(harness::Analysis& analysis) {
  const std::size_t count = analysis.document()["cases"].size();
  analysis.finding(Severity::info, analysis.param<std::string>("label") + std::to_string(count),
                   "frozen-census");
  analysis.section(harness::KeyValues("Census").add("cases", count));
}
HARNESS_ANALYZER(census).param("label", "");

void trace_names(harness::Check& tracer) {
  std::set<std::string> names;
  for (const EventKind kind : {EventKind::range_begin, EventKind::stage_begin, EventKind::span})
    tracer.on(kind, [&](const Event& event) { names.insert(event.name); });
  tracer.watch();
  create_directories(tracer.spool());
  for (const std::string& name : names) std::ofstream(tracer.spool() / name).flush();
}

// Writes whether it had updates, what its tracer heard, and each case's id.
void listing(harness::Report& report) {
  bool had_updates = false;
  while (const auto update = report.next_update()) had_updates = report.parse(*update).is_map();
  if (had_updates) report.write("had updates\n");
  report.write("columns " + std::to_string(report.terminal_columns()) + '\n');
  for (const char* name : {"timed", "sample", "outer", "numbered", "wrapped", "device"}) {
    if (!report.spool().empty() && exists(report.spool() / name))
      report.write(std::string("traced ") + name + '\n');
  }
  const Value cases = report.parse(std::string(report.json()))["cases"];
  for (const Value& one : cases.as<std::vector<Value>>())
    report.write(one["id"].as<std::string>() + '\n');
}
HARNESS_REPORTER(listing).extension("txt").live().trace(trace_names);

}  // namespace
