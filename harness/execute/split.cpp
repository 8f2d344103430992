#include "execute/split.hpp"

#include <set>

#include "execute/partition.hpp"
#include "experiment/fingerprint.hpp"
#include "supervisor/selection.hpp"

namespace harness::execute {
namespace {

using value::List;
using Settings = std::map<std::string, std::string>;

std::string digest(const value::Value& value) {
  return base::sha256(value::to_json(value)).substr(0, 16);
}

// Of values as results show them, which hold no secret and don't depend on the checkout's folder.
void add_settings(const suite::Suite& suite, const std::string& whose, Settings& settings) {
  const auto add = [&](const char* name, const auto& describe) {
    List all;
    for (const suite::Case& spec : suite.cases) all.emplace_back(describe(spec));
    settings[whose + name] = digest(all);
  };
  add("benchmarks", [](const auto& spec) { return spec.benchmark.use; });
  add("parameters", [](const auto& spec) { return spec.benchmark.shown; });
  add("measuring rules", [](const auto& spec) { return value::encode(spec.rules); });
  add("env", [](const auto& spec) { return value::encode(spec.shown_env); });
  add("thresholds", [](const auto& spec) { return value::encode(spec.threshold); });
  add("budgets", [](const auto& spec) {
    List all;
    for (const auto& [metric, is_minimum, limit] : spec.budgets)
      all.emplace_back(List{metric, is_minimum, limit.number, limit.unit});
    return all;
  });
  add("checkers", [](const auto& spec) {
    List all;
    for (const suite::Invocation& check : spec.checks)
      all.emplace_back(List{check.use, check.shown, value::encode(check.call.severity)});
    return all;
  });
}

results::Shard partitioned(const std::vector<std::string>& ids, std::vector<Group> together,
                           const Split& split) {
  for (const std::string& pattern : split.together)
    together.push_back(supervisor::find_matches(ids, pattern, "--together"));
  return {
      .index = split.index, .count = split.count, .plan = partition(ids, together, split.count)};
}

std::vector<Group> analyzers_together(const suite::Suite& suite) {
  std::vector<Group> together;
  for (const suite::Invocation& analyzer : suite.analyzers) {
    Group& linked = together.emplace_back();
    for (std::size_t position = 0; position < suite.cases.size(); ++position) {
      if (suite.cases[position].benchmark.plugin->description.plugin.name ==
          analyzer.plugin->description.plugin.name) {
        linked.push_back(position);
      }
    }
  }
  return together;
}

}  // namespace

results::Shard shard_of(const suite::Suite& suite, bool strict, const Split& split) {
  results::Shard shard = partitioned(supervisor::ids_of(suite), analyzers_together(suite), split);
  for (const suite::Invocation& analyzer : suite.analyzers)
    shard.analyzers.push_back({analyzer.use, analyzer.shown});
  add_settings(suite, "", shard.settings);
  shard.settings["analyzers"] = digest(value::encode(shard.analyzers));
  shard.settings["--strict"] = digest(strict);
  return shard;
}

results::Shard shard_of(const gate::Both<experiment::AbSide>& sides,
                        const experiment::AbSettings& settings, const Split& split) {
  std::vector<std::string> ids = supervisor::ids_of(sides[1].suite);
  const std::set<std::string> of_new(ids.begin(), ids.end());
  for (const suite::Case& spec : sides[0].suite.cases) {
    if (!of_new.contains(spec.id)) ids.push_back(spec.id);
  }
  results::Shard shard = partitioned(ids, {}, split);
  add_settings(sides[0].suite, "the base's ", shard.settings);
  add_settings(sides[1].suite, "the new side's ", shard.settings);

  const gate::Policy& policy = settings.policy;
  List metrics;
  for (const auto& [name, better] : policy.metrics)
    metrics.emplace_back(List{name, value::encode(better)});
  shard.settings.insert({{"suite names", digest(List{sides[0].suite.name, sides[1].suite.name})},
                         {"--metric", digest(metrics)},
                         {"--threshold", digest(policy.threshold.fraction)},
                         {"--strict", digest(policy.strict)},
                         {"--allow-missing", digest(policy.allow_missing)},
                         {"--one-at-a-time", digest(settings.one_at_a_time)}});
  return shard;
}

void narrow(suite::Suite& suite, const results::Shard& shard) {
  const std::set<std::string> own = shard.own_ids();
  std::erase_if(suite.cases, [&](const suite::Case& spec) { return !own.contains(spec.id); });
  suite.analyzers.clear();
}

}  // namespace harness::execute
