// The JSON that `history` and `report` read besides runs: other tools', bisections and histories.
#include <cmath>

#include "arbitrary.hpp"
#include "results/documents.hpp"
#include "results/google_benchmark_json.hpp"
#include "results/pytest_benchmark_json.hpp"

namespace parsers {
namespace {

using namespace harness::results;
using harness::value::List;
using harness::value::Map;
using harness::value::to_json;

double any_time(Choices& choices) { return choices.among({1.0, 2.5, 0.0, 1e-9, 1e12}); }

std::string google_benchmark(Choices& choices) {
  List rows;
  do {
    rows.emplace_back(Map{{"name", choices.word({"a", "b/8"})},
                          {"aggregate_name", choices.word({"", "", "mean", "stddev", "BigO"})},
                          {"repetitions", choices.below(5)},
                          {"real_time", any_time(choices)},
                          {"time_unit", choices.word({"ns", "ms"})},
                          {"hits", any_value(choices)}});
  } while (!choices.one_in(4));
  return to_json(Map{{"context", Map{{"num_cpus", 2}}}, {"benchmarks", rows}});
}

std::string pytest_benchmark(Choices& choices) {
  Map statistics{{"rounds", choices.below(9)}};
  for (const char* key : {"q1", "median", "q3", "mean", "stddev"})
    statistics.push_back({key, any_time(choices)});
  if (choices.one_in(2)) statistics.push_back({"data", List(choices.below(12), any_time(choices))});
  const Map test{{"fullname", choices.text()}, {"stats", statistics}};
  return to_json(Map{
      {"machine_info", Map{}}, {"commit_info", Map{{"id", "ab12"}}}, {"benchmarks", List{test}}});
}

std::string text_of(const auto& document, auto write) {
  std::string text;
  write(document, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string sample(Choices& choices) {
  if (!choices.one_in(3))
    return choices.one_in(2) ? google_benchmark(choices) : pytest_benchmark(choices);
  if (choices.one_in(2)) return text_of(arbitrary<History>(choices), write_history);
  auto bisection = arbitrary<Bisection>(choices);
  bisection.cases = arbitrary<decltype(bisection.cases)>(choices);
  return text_of(bisection, write_bisection);
}

bool check(std::string_view bytes) try {
  auto run = read_pytest_benchmark_json(bytes);
  if (!run) run = read_google_benchmark_json(bytes);
  if (!run) {
    read_any_document(bytes);
    return true;
  }
  for (const Case& result : run->cases) {
    for (const Process& process : result.processes)
      expect(!process.samples.empty(), "a process has samples");
    for (const auto& [name, number] : result.counters)
      expect(!std::isnan(number), "a counter is a number");
  }
  return true;
} catch (const harness::value::FormatError&) {
  return false;
}

const bool added = add({"imports", sample, check, {}, {}});

}  // namespace
}  // namespace parsers
