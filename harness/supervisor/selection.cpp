#include "supervisor/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <stdexcept>

#include "suite/baselines.hpp"
#include "suite/matrix.hpp"
#include "supervisor/case_process.hpp"

namespace harness::supervisor {
namespace {

// std::regex recurses for each character that it matches, so a longer id could exhaust the stack.
constexpr std::size_t longest_searched = 8192;

bool is_within(const std::string& path, const std::string& parameter) {
  return path == parameter || path.starts_with(parameter + '.');
}

// Throws std::runtime_error if the plugin asks for something impossible.
suite::Case derive(const suite::Case& parent, const protocol::AddedCase& added,
                   const std::vector<std::string>& already_read, const Secrets& secrets) {
  suite::Case derived = parent;
  derived.id += '/' + secrets.hidden(added.name);
  suite::Invocation& benchmark = derived.benchmark;
  std::erase_if(benchmark.given,
                [&](const auto& path) { return std::ranges::count(already_read, path) > 0; });
  const auto* params = added.params.get<value::Map>();
  if (params == nullptr) throw std::runtime_error("its parameters aren't a JSON object");
  for (const value::Member& param : *params) {
    if (benchmark.call.params.find(param.key) == nullptr) {
      throw std::runtime_error(fmt::format("it sets the undeclared parameter '{}'", param.key));
    }
    value::Value shown = param.value;
    secrets.hide_in(shown);
    benchmark.call.params.set(param.key, param.value);
    benchmark.shown.set(param.key, std::move(shown));
    std::erase_if(benchmark.call.written,
                  [&](const auto& entry) { return is_within(entry.first, param.key); });
    std::erase_if(benchmark.given, [&](const auto& path) { return is_within(path, param.key); });
  }
  return derived;
}

std::vector<suite::Case> expand(suite::Case parent, const suite::Suite& suite,
                                const Workers& workers, std::set<std::string>& ids) {
  protocol::Reply reply = run_task(workers,
                                   {.job = protocol::Job::expand,
                                    .folder = suite.folder,
                                    .call = parent.benchmark.call,
                                    .rules = parent.rules,
                                    .python = parent.python->program},
                                   options_for(parent, suite.folder));
  if (reply.outcome.status != results::Status::ok) parent.skip_reason = reply.outcome;
  if (parent.skip_reason || reply.added.empty()) return {parent};

  std::vector<suite::Case> cases;
  for (const protocol::AddedCase& added : reply.added) {
    try {
      cases.push_back(derive(parent, added, reply.outcome.params_read, workers.secrets));
      if (!ids.insert(cases.back().id).second) throw std::runtime_error("its id is taken");
      if (ids.size() > suite::max_cases) throw std::runtime_error("the suite has too many cases");
    } catch (const std::runtime_error& error) {
      parent.skip_reason = {.status = results::Status::failed,
                            .message = workers.secrets.hidden(fmt::format(
                                "can't add the case '{}': {}", added.name, error.what()))};
      return {parent};
    }
  }
  return cases;
}

// `parents` has, for each case that a benchmark gave, the id of the case that was written.
void find_expanded_baselines(std::vector<suite::Case>& cases,
                             const std::map<std::string, std::string>& parents) {
  std::set<std::string> expanded;
  for (const auto& [id, parent] : parents) expanded.insert(parent);
  for (suite::Case& spec : cases) {
    if (!spec.baseline || parents.contains(*spec.baseline)) continue;
    std::string& baseline = *spec.baseline;
    if (expanded.contains(baseline) && parents.contains(spec.id)) {
      baseline += spec.id.substr(parents.at(spec.id).size());
      continue;
    }
    for (const std::string& parent : expanded) {
      if (!(baseline + '/').starts_with(parent + '/') ||
          std::ranges::count(cases, baseline, &suite::Case::id) > 0)
        continue;
      throw std::invalid_argument(fmt::format(
          "the baseline of '{}' is '{}', which isn't one of the cases that '{}' gives, such as "
          "'{}'",
          spec.id, baseline, parent,
          std::ranges::find(parents, parent, [](const auto& one) { return one.second; })->first));
    }
  }
}

}  // namespace

void expand_cases(suite::Suite& suite, const Workers& workers) {
  std::set<std::string> ids;
  for (const suite::Case& written : suite.cases) ids.insert(written.id);
  std::vector<suite::Case> cases;
  cases.reserve(suite.cases.size());
  std::map<std::string, std::string> parents;
  for (suite::Case& written : suite.cases) {
    if (written.skip_reason || !written.benchmark.component->expands) {
      cases.push_back(std::move(written));
      continue;
    }
    for (suite::Case& given : expand(written, suite, workers, ids)) {
      if (given.id != written.id) parents[given.id] = written.id;
      cases.push_back(std::move(given));
    }
  }
  find_expanded_baselines(cases, parents);
  suite::settle_baselines(cases);
  suite.cases = std::move(cases);
}

std::vector<std::string> ids_of(const suite::Suite& suite) {
  std::vector<std::string> ids;
  ids.reserve(suite.cases.size());
  for (const suite::Case& spec : suite.cases) ids.push_back(spec.id);
  return ids;
}

std::vector<std::size_t> find_matches(const std::vector<std::string>& ids,
                                      const std::string& pattern, const char* option,
                                      bool may_be_none) {
  std::vector<std::size_t> positions;
  try {
    const std::regex wanted(pattern);
    for (std::size_t position = 0; position < ids.size(); ++position) {
      if (ids[position].size() > longest_searched) {
        throw std::invalid_argument(fmt::format(
            "{} can't search an id of more than {} bytes, such as '{:.60}...'; move the long value "
            "from 'matrix' to 'params'",
            option, longest_searched, ids[position]));
      }
      if (std::regex_search(ids[position], wanted)) positions.push_back(position);
    }
  } catch (const std::regex_error& error) {
    throw std::invalid_argument(
        fmt::format("{} '{}' isn't a regular expression: {}", option, pattern, error.what()));
  }
  if (positions.empty() && !may_be_none) {
    throw std::invalid_argument(
        fmt::format("{} '{}' matches no case; `harness list` shows their ids", option, pattern));
  }
  return positions;
}

void filter_cases(suite::Suite& suite, const std::string& pattern) {
  std::map<std::string, const suite::Case*> by_id;
  for (const suite::Case& spec : suite.cases) by_id[spec.id] = &spec;
  std::set<std::string> kept;
  // Any of the cases that weren't listed might have matched.
  for (const suite::Case& spec : suite.cases) {
    if (spec.is_unlisted()) kept.insert(spec.id);
  }
  for (const std::size_t position :
       find_matches(ids_of(suite), pattern, "--filter", !kept.empty())) {
    const suite::Case* spec = &suite.cases[position];
    while (kept.insert(spec->id).second && has_relative_budget(*spec))
      spec = by_id.at(spec->baseline.value_or(spec->id));
  }
  std::erase_if(suite.cases, [&](const suite::Case& spec) { return !kept.contains(spec.id); });
  suite::settle_baselines(suite.cases);
}

}  // namespace harness::supervisor
