#include "execute/join.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "gate/differences.hpp"

namespace harness::execute {
namespace {

using results::Comparison;
using results::Finding;
using results::Machine;
using results::Results;
using results::Severity;

const results::Shard& shard_of(const auto& part) {
  if (!part.shard) throw std::invalid_argument("only shards can be merged");
  return *part.shard;
}

// Nothing for a shard whose job was lost.
std::optional<Machine> machine_of(const auto& part) {
  const std::optional<Machine> machine = part.machine;
  return machine && machine->cpus > 0 ? machine : std::nullopt;
}

std::vector<results::Plugin> plugins_of(const Results& part) { return part.plugins; }
std::vector<results::Plugin> plugins_of(const Comparison& /*part*/) { return {}; }

// What every shard found is said once, and the rest with its shard.
std::vector<Finding> findings_of(const auto& parts) {
  std::vector<Finding> all;
  for (const auto& part : parts) {
    for (Finding finding : part.findings) {
      const auto agrees = [&](const auto& other) {
        return !machine_of(other) || std::ranges::count(other.findings, finding) > 0;
      };
      if (!std::ranges::all_of(parts, agrees))
        finding.message = fmt::format("in shard {}, {}", shard_of(part).index, finding.message);
      if (std::ranges::count(all, finding) == 0) all.push_back(std::move(finding));
    }
  }
  return all;
}

// Each difference from the first shard is named once.
void add_differences(const auto& parts, std::vector<Finding>& findings) {
  std::optional<Results> first;
  std::set<std::string> said;
  for (const auto& part : parts) {
    const std::optional<Machine> machine = machine_of(part);
    if (!machine || part.cases.empty()) continue;
    const Results setting{.machine = *machine, .plugins = plugins_of(part), .shard = part.shard};
    if (!first) first = setting;
    std::vector<std::string> changes = gate::hardware_differences(first->machine, *machine);
    std::ranges::move(gate::version_differences(*first, setting), std::back_inserter(changes));
    std::erase_if(changes, [&](const std::string& change) { return !said.insert(change).second; });
    if (changes.empty()) continue;
    findings.push_back(
        {"shards", Severity::warning,
         fmt::format("from shard {} to shard {}, {}; don't set one's times against the other's",
                     shard_of(*first).index, shard_of(part).index, fmt::join(changes, "; "))});
  }
}

// Moves the cases out of the parts, and puts a part that ran first.
template <class Document>
Document join_cases(std::vector<Document>& parts) {
  std::ranges::sort(parts, {}, [](const Document& part) {
    return std::pair(!machine_of(part), shard_of(part).index);
  });
  std::vector<Finding> findings = findings_of(parts);
  add_differences(parts, findings);

  std::map<std::string, decltype(Document::cases)> by_id;
  for (Document& part : parts) {
    for (auto& one : std::exchange(part.cases, {})) {
      one.machine = machine_of(part);
      one.seed = part.seed;
      by_id[one.id].push_back(std::move(one));
    }
  }
  Document whole = parts.front();
  for (const results::Placement& placed : shard_of(whole).plan)
    std::ranges::move(by_id[placed.id], std::back_inserter(whole.cases));
  whole.shard.reset();
  whole.seed.reset();  // each case has its shard's
  whole.findings = std::move(findings);
  whole.complete = std::ranges::all_of(parts, &Document::complete);
  return whole;
}

// Of a run, or a side.
void join_origins(auto& whole, const auto& part) {
  if (!part.date.empty()) whole.date = std::min(whole.date, part.date);
  if (!whole.git) whole.git = part.git;
  if (whole.git && part.git && part.git->dirty) whole.git->dirty = true;
}

void unite(std::vector<std::string>& all, const std::vector<std::string>& more) {
  std::set<std::string> both(all.begin(), all.end());
  both.insert(more.begin(), more.end());
  all.assign(both.begin(), both.end());
}

void join_sides(results::Side& whole, const results::Side& part) {
  join_origins(whole, part);
  if (!whole.loaded || !part.loaded) return;
  unite(whole.loaded->libraries, part.loaded->libraries);
  unite(whole.loaded->python_modules, part.loaded->python_modules);
}

}  // namespace

Results join(std::vector<Results> parts) {
  Results whole = join_cases(parts);
  for (const Results& part : parts) {
    join_origins(whole, part);
    whole.duration = std::max(whole.duration, part.duration);
    std::ranges::copy_if(part.plugins, std::back_inserter(whole.plugins), [&](const auto& plugin) {
      return std::ranges::count(whole.plugins, plugin.name, &results::Plugin::name) == 0;
    });
  }
  std::ranges::sort(whole.plugins, {}, &results::Plugin::name);
  results::gather_libraries(whole);
  return whole;
}

Comparison join(std::vector<Comparison> parts) {
  Comparison whole = join_cases(parts);
  for (const std::string& metric : shard_of(parts.front()).unmeasured) {
    const auto lacks_it = [&](const Comparison& part) {
      return std::ranges::count(shard_of(part).unmeasured, metric) > 0;
    };
    if (std::ranges::all_of(parts, lacks_it)) {
      throw std::invalid_argument(
          fmt::format("--metric {}: no case of any shard measured it", metric));
    }
  }
  for (const Comparison& part : parts) {
    join_sides(whole.before, part.before);
    join_sides(whole.after, part.after);
  }
  return whole;
}

}  // namespace harness::execute
