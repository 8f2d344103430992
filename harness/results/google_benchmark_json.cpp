#include "results/google_benchmark_json.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace harness::results {
namespace {

using value::Value;

struct Context {
  std::string date, host;
  int cpus = 0;

  static void fields(auto& self, auto&& field) {
    field("date", self.date);
    field("host_name", self.host);
    field("num_cpus", self.cpus);
  }
};

struct Row {
  std::string name, run_name, aggregate, time_unit, error, skip;
  std::uint64_t iterations = 1;
  std::optional<double> real_time, cpu_time;
  bool has_error = false;
  bool is_skipped = false;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    field("run_name", self.run_name);
    field("aggregate_name", self.aggregate);
    field("iterations", self.iterations);
    field("real_time", self.real_time);
    field("cpu_time", self.cpu_time);
    field("time_unit", self.time_unit);
    field("error_occurred", self.has_error);
    field("error_message", self.error);
    field("skipped", self.is_skipped);
    field("skip_message", self.skip);
  }
};

// Counters stand among a row's own numbers.
void add_counters(const Value& written, Outcome& outcome) {
  constexpr auto own = std::to_array<std::string_view>(
      {"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads",
       "iterations", "real_time", "cpu_time"});
  for (const auto& [key, member] : *written.get<value::Map>()) {
    const auto number = member.number();
    if (!number || std::ranges::count(own, key) > 0) continue;
    outcome.process.counters[key] = *number;
    if (key == "bytes_per_second") outcome.counter_info[key] = {"B/s", Better::higher};
    if (key == "items_per_second") outcome.counter_info[key] = {"1/s", Better::higher};
  }
}

Outcome outcome_of(const Row& row, const Value& written) {
  if (row.has_error) return {.status = Status::failed, .message = row.error};
  if (row.is_skipped) return {.status = Status::skipped, .message = row.skip};
  const auto unit = parse_duration("1" + row.time_unit);
  if (!unit || !row.real_time || *row.real_time < 0) {
    throw value::FormatError("'" + row.name + "' has no usable real_time and time_unit");
  }
  Outcome outcome{.process = {.iterations = std::max<std::uint64_t>(row.iterations, 1),
                              .samples = {*row.real_time * unit->count()},
                              .cpu_time = row.cpu_time.value_or(0) * *unit}};
  add_counters(written, outcome);
  return outcome;
}

}  // namespace

std::optional<Results> read_google_benchmark_json(std::string_view json) {
  if (json.find("\"benchmarks\"") == std::string_view::npos) return std::nullopt;
  const Value tree = value::parse_json(value::with_nulls(json));
  const Value* rows = tree.find("benchmarks");
  if (tree.find("schema") != nullptr || rows == nullptr || rows->get<value::List>() == nullptr)
    return std::nullopt;

  const Value* written_context = tree.find("context");
  const auto context =
      written_context == nullptr ? Context{} : value::decode<Context>(*written_context);
  Results results{.date = context.date, .machine = {.host = context.host, .cpus = context.cpus}};
  std::map<std::string, std::size_t> index_of;
  for (const Value& written : *rows->get<value::List>()) {
    const auto row = value::decode<Row>(written);
    const std::string& id = row.run_name.empty() ? row.name : row.run_name;
    // The mean stands in where the repetitions themselves were left out.
    if (!row.aggregate.empty() && (row.aggregate != "mean" || index_of.contains(id))) continue;
    const auto [entry, is_new] = index_of.try_emplace(id, results.cases.size());
    if (is_new) results.cases.push_back({.id = id});
    absorb(results.cases[entry->second], outcome_of(row, written));
  }
  for (Case& result : results.cases) {
    summarize(result);
    result.peak_memory.reset();  // it isn't in the file
  }
  return results;
}

}  // namespace harness::results
