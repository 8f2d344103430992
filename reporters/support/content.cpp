#include "support/content.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "results/comparison.hpp"
#include "results/metrics.hpp"
#include "support/relative.hpp"

namespace harness::reporters {
namespace {

using results::Case;
using results::format;
using results::Timing;

std::string joined(const std::vector<std::string>& parts) {
  return fmt::format("{}", fmt::join(parts, ", "));
}

Cell cell(Seconds time) { return {format(time), time.count()}; }
Cell cell(Ratio ratio) { return {format(ratio), ratio.fraction}; }

std::string cell_text(const value::Value& cell, const std::string& unit) {
  if (const auto number = cell.number()) return format(*number, unit);
  return cell.is_null() ? "" : value::to_text(cell);
}

// The members of a map as name=value, without those that aren't set.
std::string assignments(const value::Value& map) {
  std::vector<std::string> parts;
  if (const auto* members = map.get<value::Map>()) {
    for (const auto& [name, member] : *members) {
      if (!member.is_null()) parts.push_back(name + '=' + value::to_text(member));
    }
  }
  return joined(parts);
}

Cell margin_cell(const results::Time& time) {
  const auto margin = time.margin();
  return margin ? Cell{"±" + format(*margin), margin->fraction} : Cell{};
}

std::string gpu_text(const results::Gpu& gpu) { return gpu.name + ", driver " + gpu.driver; }

Cell sample_counts(const Case& result) {
  std::size_t samples = 0;
  for (const results::Process& process : result.processes) samples += process.samples.size();
  return {fmt::format("{} in {}", samples, result.processes.size()), static_cast<double>(samples)};
}

Grid counters_grid(const Case& result) {
  Grid grid{.title = "Counters", .right_aligned = {false, true}};
  for (const auto& [name, number] : result.counters) {
    const auto info = result.counter_info.find(name);
    const std::string unit = info == result.counter_info.end() ? "" : info->second.unit;
    grid.add({{name}, {format(number, unit), number}});
  }
  return grid;
}

Grid ranges_grid(const Case& result) {
  Grid grid{.title = "Ranges",
            .header = {"Range", "Median", "95% CI", "Mean", "Share", "Calls"},
            .right_aligned = {false, true, true, true, true, true}};
  for (const auto& [name, times, ci95] : result.ranges) {
    grid.add({{name},
              cell(times.median),
              margin_cell({.median = times.median, .ci95 = ci95}),
              cell(times.mean),
              cell(times.share),
              {format(times.calls, ""), times.calls}});
  }
  return grid;
}

struct Column {
  std::string name;
  std::function<Cell(const Case&)> cell_of;  // for a case that has a time
  bool is_text = false;
};

Column metric_column(const std::string& name, const std::string& metric) {
  return {name, [metric](const Case& result) {
            const auto quantity = read_metric(result, metric);
            return quantity ? Cell{format(quantity->number, quantity->unit), quantity->number}
                            : Cell{};
          }};
}

void add_relative_columns(const std::vector<Case>& cases, std::vector<Column>& columns) {
  std::set<std::string> baselines;
  for (const Case& result : cases) {
    if (result.relative) baselines.insert(result.relative->to);
  }
  if (baselines.empty()) return;
  columns.push_back({"Relative", [baselines](const Case& result) {
                       if (const auto& relative = result.relative)
                         return Cell{relative_text(*relative), relative->ratio};
                       return baselines.contains(result.id) ? Cell{"baseline", 1} : Cell{};
                     }});
  columns.push_back({"Than",
                     [](const Case& result) {
                       return Cell{result.relative ? baseline_label(result.id, result.relative->to)
                                                   : ""};
                     },
                     true});
}

// The metrics that a budget, a warning or a measuring rule speaks of.
std::set<std::string> metrics_in_question(const std::vector<Case>& cases) {
  std::set<std::string> metrics;
  for (const Case& result : cases) {
    if (result.budgeted) metrics.insert(result.budgeted->begin(), result.budgeted->end());
    for (const std::string& name : result.rules.counters.value_or(std::vector<std::string>{})) {
      if (result.counters.contains(name))
        metrics.insert(std::string(results::counter_prefix) + name);
    }
    if (const auto& rate = result.rules.rate) {
      const char* const counter =
          rate->is_max() ? results::max_rate_counter : results::utilization_counter;
      metrics.insert({"p99", std::string(results::counter_prefix) + counter});
    }
    // A stored run from before `budgeted` has only the message of a broken budget.
    for (const results::Finding& finding : result.findings) {
      if (finding.check == "outliers" || finding.message.starts_with("p99 ")) metrics.insert("p99");
    }
  }
  return metrics;
}

std::vector<Column> overview_columns(const std::vector<Case>& cases) {
  std::vector<Column> columns{metric_column("Median", "median"),
                              {"95% CI", [](const Case& result) {
                                 return margin_cell(result.time.value_or(results::Time{}));
                               }}};
  add_relative_columns(cases, columns);
  const std::set<std::string> wanted = metrics_in_question(cases);
  for (const std::string& metric : wanted) {
    if (metric.starts_with(results::counter_prefix))
      columns.push_back(metric_column(metric.substr(results::counter_prefix.size()), metric));
  }
  columns.insert(columns.end(), {metric_column("Mean", "mean"), metric_column("P90", "p90")});
  if (wanted.contains("p99")) columns.push_back(metric_column("P99", "p99"));
  columns.insert(columns.end(), {metric_column("CPU", "cpu_time"),
                                 metric_column("Memory", "peak_memory"),
                                 metric_column("Set-up", "setup_time"),
                                 metric_column("First call", "first_call_time"),
                                 {"Samples", sample_counts}});
  return columns;
}

}  // namespace

std::string commit_text(const results::Git& git) {
  return git.commit.substr(0, 12) + (git.dirty ? " with uncommitted changes" : "");
}

std::string machine_text(const results::Machine& machine) {
  return fmt::format("{}, {}, {}, {}", machine.cpu, machine.cpus_text(), format(machine.memory),
                     machine.os);
}

std::vector<Fact> machine_details(const results::Machine& machine) {
  std::vector<std::string> caches;
  caches.reserve(machine.caches.size());
  for (const results::Cache& cache : machine.caches)
    caches.push_back(fmt::format("L{} {} {}", cache.level, cache.type, format(cache.size)));
  std::vector<Fact> facts{
      {"Host", machine.host},
      {"System", machine.os},
      {"Architecture", machine.arch},
      {"CPU", machine.cpu},
      {"CPUs", machine.cpus > 0 ? std::to_string(machine.cpus) : ""},
      {"Usable CPUs", machine.usable() == machine.cpus ? "" : std::to_string(machine.usable())},
      {"Clock", machine.mhz > 0 ? format(std::round(machine.mhz), "MHz") : ""},
      {"Frequency scaling", machine.frequency_scaling.value_or(false) ? "on" : ""},
      {"Caches", joined(caches)},
      {"Memory", machine.memory.count > 0 ? format(machine.memory) : ""},
      {"Load average", fmt::format("{:.2f}", fmt::join(machine.load_average, ", "))},
      {"Environment", assignments(value::encode(machine.env))}};
  for (const results::Gpu& gpu : machine.gpus) {
    facts.push_back({"GPU", gpu_text(gpu) + (gpu.memory ? ", " + format(*gpu.memory) : "")});
  }
  std::erase_if(facts, [](const Fact& fact) { return fact.text.empty(); });
  return facts;
}

template <class Document>
std::vector<Fact> machine_facts(const Document& document) {
  std::vector<Fact> facts;
  if (const auto& shard = document.shard) {
    facts.push_back(
        {"Shard", fmt::format("{} of {}, with {} of the {} cases", shard->index, shard->count,
                              shard->own_ids().size(), shard->plan.size())});
  }
  std::map<std::string, std::set<std::string>> hosts;
  for (const auto& one : document.cases) {
    if (!one.machine) continue;
    const results::Machine& own = *one.machine;
    std::string kind = machine_text(own);
    for (const results::Gpu& gpu : own.gpus) kind += ", " + gpu_text(gpu);
    hosts[kind].insert(own.host);
  }
  for (const auto& [kind, names] : hosts)
    facts.push_back({"Machine", fmt::format("{} ({})", kind, fmt::join(names, ", "))});
  const std::optional<results::Machine> machine = document.machine;
  if (!hosts.empty() || !machine) return facts;
  if (machine->cpus > 0) facts.push_back({"Machine", machine_text(*machine)});
  for (const results::Gpu& gpu : machine->gpus) facts.push_back({"GPU", gpu_text(gpu)});
  return facts;
}
template std::vector<Fact> machine_facts(const results::Results&);
template std::vector<Fact> machine_facts(const results::Comparison&);

std::vector<Fact> run_facts(const results::Results& results) {
  std::vector<Fact> facts;
  if (!results.complete) facts.push_back({"Incomplete", "the run was interrupted"});
  if (!results.date.empty()) facts.push_back({"Date", results.date});
  std::ranges::move(machine_facts(results), std::back_inserter(facts));
  if (results.git) facts.push_back({"Commit", commit_text(*results.git)});
  return facts;
}

std::vector<Fact> case_facts(const Case& result) {
  std::vector<Fact> facts{{"Benchmark", result.use},
                          {"Parameters", assignments(result.params)},
                          {"Environment", assignments(value::encode(result.env))},
                          {"Sample input", result.sample_input.value_or("")}};
  if (result.relative) facts.push_back({"Relative", relative_sentence(*result.relative)});
  if (result.machine) facts.push_back({"Host", result.machine->host});
  if (result.rules.cpus)
    facts.push_back({"Pinned to CPUs", fmt::format("{}", fmt::join(*result.rules.cpus, ", "))});
  if (result.rules.threads) facts.push_back({"Threads", std::to_string(*result.rules.threads)});
  if (result.timing == Timing::enqueue)
    facts.push_back({"Timing", "the time to enqueue the work, not to finish it"});
  if (result.timing == Timing::reported)
    facts.push_back({"Timing", "reported by the benchmark, not read from the clock"});
  std::erase_if(facts, [](const Fact& fact) { return fact.text.empty(); });
  return facts;
}

std::string case_label(const Case& result) {
  std::vector<std::string> marks;
  if (result.sample_input) marks.emplace_back("sample");
  if (result.timing != Timing::wall) marks.push_back(value::name_of(result.timing) + " time");
  return marks.empty() ? result.id : fmt::format("{} ({})", result.id, joined(marks));
}

std::string headline(const Case& result) {
  if (!result.time) return value::name_of(result.status);
  const std::string margin = margin_cell(*result.time).text;
  return format(result.time->median) + (margin.empty() ? "" : ' ' + margin);
}

std::string tally(const results::Results& results) {
  std::map<std::pair<results::Status, std::string>, std::size_t> counts;
  for (const Case& result : results.cases) ++counts[{result.status, value::name_of(result.status)}];
  const std::string text = counts_text(counts);
  return results.duration > Seconds(0) ? fmt::format("{} in {}", text, format(results.duration))
                                       : text;
}

Grid overview(const results::Results& results) {
  const std::vector<Column> columns = overview_columns(results.cases);
  Grid grid{.header = {"Case"}, .right_aligned = {false}};
  for (const Column& column : columns) {
    grid.header.push_back(column.name);
    grid.right_aligned.push_back(!column.is_text);
  }
  for (const Case& result : results.cases) {
    std::vector<Cell> row{{case_label(result)}};
    if (result.time) {
      for (const Column& column : columns) row.push_back(column.cell_of(result));
    } else {
      row.push_back({value::name_of(result.status)});
    }
    grid.add(std::move(row));
  }
  return grid;
}

std::vector<Grid> case_grids(const Case& result) {
  std::vector<Grid> grids;
  if (!result.counters.empty()) grids.push_back(counters_grid(result));
  if (!result.ranges.empty()) grids.push_back(ranges_grid(result));
  for (const results::Section& section : result.sections) grids.push_back(section_grid(section));
  return grids;
}

Grid statistics(const results::Time& time) {
  Grid grid{.title = "Time",
            .header = {"Min", "P10", "Median", "P90", "P99", "Max", "Mean", "Deviation"}};
  grid.right_aligned.assign(grid.header.size(), true);
  grid.add({cell(time.min), cell(time.p10), cell(time.median), cell(time.p90), cell(time.p99),
            cell(time.max), cell(time.mean), cell(time.stddev)});
  return grid;
}

Grid section_grid(const results::Section& section) {
  Grid grid{.title = section.title};
  if (section.kind == results::SectionKind::list) {
    grid.right_aligned = {false, std::ranges::any_of(section.items, [](const auto& item) {
                            return item.value.number().has_value();
                          })};
    for (const results::Item& item : section.items)
      grid.add({{item.name}, {cell_text(item.value, item.unit), item.value.number()}});
    return grid;
  }
  for (const results::Column& column : section.columns) grid.header.push_back(column.name);
  grid.right_aligned.assign(grid.header.size(), false);
  for (const auto& cells : section.rows) {
    std::vector<Cell> row;
    for (std::size_t i = 0; i < std::min(cells.size(), grid.header.size()); ++i) {
      row.push_back({cell_text(cells[i], section.columns[i].unit), cells[i].number()});
      if (cells[i].number()) grid.right_aligned[i] = true;
    }
    grid.add(std::move(row));
  }
  return grid;
}

Grid software(const results::Results& results) {
  Grid grid{.title = "Software",
            .header = {"Name", "Version", "SHA-256", "Libraries"},
            .right_aligned = {false, false, false, false}};
  for (const results::Plugin& plugin : results.plugins) {
    grid.rows.push_back({plugin.name, plugin.version, plugin.sha256.substr(0, 12),
                         assignments(value::encode(plugin.libraries))});
  }
  for (const auto& [name, version] : results.machine.libraries)
    grid.rows.push_back({name, version, "", ""});
  return grid;
}

}  // namespace harness::reporters
