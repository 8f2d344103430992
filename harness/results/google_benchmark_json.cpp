#include "results/google_benchmark_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

namespace harness::results {
namespace {

using value::Value;
using Parsed = GoogleBenchmarkFile;

constexpr std::uint64_t max_stand_ins = 1000;

struct Context {
  std::string date, host;
  int cpus = 0;
  std::vector<Cache> caches;
  std::string commit;

  static void fields(auto& self, auto&& field) {
    field("date", self.date);
    field("host_name", self.host);
    field("num_cpus", self.cpus);
    field("caches", self.caches);
    field("commit", self.commit);
  }
};

struct WrittenRow {
  std::string name, run_name, aggregate, time_unit, error, skip, label, big_o;
  std::int64_t family = 0, instance = 0;
  std::uint64_t iterations = 1, repetitions = 1;
  std::optional<double> real_time, cpu_time, coefficient, cpu_coefficient, rms;
  bool has_error = false;
  bool is_skipped = false;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, value::required);
    field("run_name", self.run_name);
    field("family_index", self.family);
    field("per_family_instance_index", self.instance);
    field("aggregate_name", self.aggregate);
    field("iterations", self.iterations);
    field("repetitions", self.repetitions);
    field("real_time", self.real_time);
    field("cpu_time", self.cpu_time);
    field("time_unit", self.time_unit);
    field("label", self.label);
    field("big_o", self.big_o);
    field("real_coefficient", self.coefficient);
    field("cpu_coefficient", self.cpu_coefficient);
    field("rms", self.rms);
    field("error_occurred", self.has_error);
    field("error_message", self.error);
    field("skipped", self.is_skipped);
    field("skip_message", self.skip);
  }

  [[nodiscard]] std::optional<Seconds> unit() const { return parse_duration("1" + time_unit); }
};

Parsed::Row row_of(const WrittenRow& row, const Value& written) {
  const auto unit = row.unit();
  if (!unit || !row.real_time || *row.real_time < 0)
    throw value::FormatError("'" + row.name + "' has no usable real_time and time_unit");
  Parsed::Row read{.iterations = std::max<std::uint64_t>(row.iterations, 1),
                   .time = *row.real_time * *unit,
                   .cpu_time = row.cpu_time.value_or(0) * *unit,
                   .label = row.label};
  // Counters stand among a row's own numbers.
  constexpr auto own = std::to_array<std::string_view>(
      {"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads",
       "iterations", "real_time", "cpu_time"});
  for (const auto& [key, member] : *written.get<value::Map>()) {
    // A null was a NaN or an infinity.
    if ((member.number() || member.is_null()) && std::ranges::count(own, key) == 0)
      read.counters[key] = member.number().value_or(std::numeric_limits<double>::quiet_NaN());
  }
  return read;
}

void add_row(const WrittenRow& row, const Value& written, Parsed::Benchmark& benchmark) {
  benchmark.repetition_count = row.repetitions;
  if (row.has_error) {
    benchmark.error = row.error;
  } else if (row.is_skipped) {
    benchmark.skip_reason = row.skip;
  } else if (row.aggregate.empty()) {
    benchmark.repetitions.push_back(row_of(row, written));
  } else if (row.aggregate == "mean") {
    benchmark.mean = row_of(row, written);
  } else if (row.real_time) {
    benchmark.stddev = row_of(row, written);
  }
}

// A t interval needs only the count, the mean and the deviation. So repetitions that were left out
// are stood in for by as many that have those.
std::vector<Parsed::Row> stand_ins(const Parsed::Row& mean, const Parsed::Benchmark& benchmark) {
  const std::uint64_t count = std::min(benchmark.repetition_count, max_stand_ins);
  if (!benchmark.stddev || count < 2 || mean.time <= Seconds(0)) return {mean};
  const Parsed::Row& stddev = *benchmark.stddev;
  const std::uint64_t moved = count - (count % 2);  // half of them up, and half down
  const double step = std::sqrt(static_cast<double>(count - 1) / static_cast<double>(moved));
  std::vector<Parsed::Row> rows(count, mean);
  for (std::uint64_t i = 0; i < moved; ++i) {
    const double by = i % 2 == 0 ? step : -step;
    rows[i].time = std::max(mean.time + (by * stddev.time), mean.time / 100);
    rows[i].cpu_time = std::max(mean.cpu_time + (by * stddev.cpu_time), mean.cpu_time / 100);
    for (auto& [name, number] : rows[i].counters)
      number += stddev.counters.contains(name) ? by * stddev.counters.at(name) : 0;
  }
  return rows;
}

Case case_of(const Parsed::Benchmark& benchmark, std::string id) {
  Case result{.id = std::move(id)};
  const bool is_summary = benchmark.repetitions.empty() && benchmark.mean;
  for (const Parsed::Row& row :
       is_summary ? stand_ins(*benchmark.mean, benchmark) : benchmark.repetitions) {
    Outcome outcome{.process = {.iterations = row.iterations,
                                .samples = {row.time.count()},
                                .cpu_time = row.cpu_time,
                                .counters = row.counters}};
    for (const auto& [name, number] : row.counters) {
      if (!std::isfinite(number)) {
        outcome.process.counters.erase(name);
        outcome.findings.push_back(
            {"counter", Severity::warning,
             "the counter '" + name + "' was NaN or infinite, so it is left out"});
      } else if (name.ends_with("_per_second")) {
        outcome.counter_info[name] = {name == "bytes_per_second" ? "B/s" : "1/s", Better::higher};
      }
    }
    absorb(result, std::move(outcome));
  }
  if (const auto& why = benchmark.skip_reason)
    absorb(result, {.status = Status::skipped, .message = *why});
  if (const auto& why = benchmark.error)
    absorb(result, {.status = Status::failed, .message = *why});
  summarize(result);
  result.peak_memory.reset();  // none of these is in the file
  result.setup_time = result.first_call_time = std::nullopt;
  return result;
}

}  // namespace

std::optional<Parsed> parse_google_benchmark_json(std::string_view json) {
  if (json.find("\"benchmarks\"") == std::string_view::npos) return std::nullopt;
  const Value tree = value::parse_json(value::with_nulls(json));
  const Value* rows = tree.find("benchmarks");
  if (tree.find("schema") != nullptr || rows == nullptr || rows->get<value::List>() == nullptr)
    return std::nullopt;

  const Value* written_context = tree.find("context");
  const auto context =
      written_context == nullptr ? Context{} : value::decode<Context>(*written_context);
  Parsed file{.date = context.date,
              .host = context.host,
              .cpus = context.cpus,
              .caches = context.caches,
              .commit = context.commit};
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, std::size_t> index_of;
  for (const Value& written : *rows->get<value::List>()) {
    const auto row = value::decode<WrittenRow>(written);
    const std::string& name = row.run_name.empty() ? row.name : row.run_name;
    if (row.aggregate == "BigO") {
      const Seconds unit = row.unit().value_or(Seconds(0));
      file.fits.push_back({name, row.big_o, row.coefficient.value_or(0) * unit,
                           row.cpu_coefficient.value_or(0) * unit});
    } else if (row.aggregate == "RMS" && !file.fits.empty()) {
      file.fits.back().rms = row.rms.value_or(0);
    } else if (row.aggregate.empty() || row.aggregate == "mean" || row.aggregate == "stddev") {
      const auto [entry, is_new] =
          index_of.try_emplace({name, row.family, row.instance}, file.benchmarks.size());
      if (is_new) file.benchmarks.push_back({.name = name});
      add_row(row, written, file.benchmarks[entry->second]);
    }
  }
  return file;
}

std::optional<Results> read_google_benchmark_json(std::string_view json) {
  const auto file = parse_google_benchmark_json(json);
  if (!file) return std::nullopt;
  Results results{.date = file->date,
                  .machine = {.host = file->host, .cpus = file->cpus, .caches = file->caches}};
  if (!file->commit.empty()) results.git = {file->commit};
  std::map<std::string, int> seen;
  for (const Parsed::Benchmark& benchmark : file->benchmarks) {
    const int occurrence = ++seen[benchmark.name];
    results.cases.push_back(case_of(
        benchmark, benchmark.name + (occurrence == 1 ? "" : '#' + std::to_string(occurrence))));
  }
  return results;
}

}  // namespace harness::results
