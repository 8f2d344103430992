// What the reports for people say, apart from how each lays it out. The text is not yet escaped.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "support/grid.hpp"

namespace harness::reporters {

struct Fact {
  std::string label;
  std::string text;
};

std::string commit_text(const results::Git& git);

// "5 ok, 1 failed", from counts by their order and their word.
template <class Order>
std::string counts_text(const std::map<std::pair<Order, std::string>, std::size_t>& counts) {
  std::string text;
  for (const auto& [kind, count] : counts) {
    text += (text.empty() ? "" : ", ") + std::to_string(count) + ' ' + kind.second;
  }
  return text.empty() ? "no cases" : text;
}

std::string machine_text(const results::Machine& machine);

// All that is known of it.
std::vector<Fact> machine_details(const results::Machine& machine);

// The machine of a run or a comparison, or each kind with its hosts if it was merged from shards.
template <class Document>
std::vector<Fact> machine_facts(const Document& document);

// The date, the machine and the commit.
std::vector<Fact> run_facts(const results::Results& results);

// The benchmark, its parameters and environment, and what is unusual about how it was measured.
std::vector<Fact> case_facts(const results::Case& result);

// The id, marked if the input was a sample or the time isn't the clock's.
std::string case_label(const results::Case& result);

// "1.20 ms ±0.8%", or the status of a case with no time.
std::string headline(const results::Case& result);

// "5 ok, 1 failed in 12.0 s".
std::string tally(const results::Results& results);

// A row for each case. The columns go from most to least important. Those for ratios, P99 and
// counters are there if a baseline, a budget, a warning or a measuring rule calls for them.
Grid overview(const results::Results& results);

// The case's counters, ranges and sections.
std::vector<Grid> case_grids(const results::Case& result);

// Every statistic of a time.
Grid statistics(const results::Time& time);

Grid section_grid(const results::Section& section);

// The plugins and libraries.
Grid software(const results::Results& results);

}  // namespace harness::reporters
