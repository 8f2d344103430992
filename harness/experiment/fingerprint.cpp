#include "experiment/fingerprint.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "suite/command_files.hpp"

namespace harness::experiment {
namespace {

using value::encode;
using value::encode_json;
using value::List;

// One kind of setting of a case.
struct Setting {
  const char* name;    // null if shards may differ in it
  value::Value shown;  // as results show it
  List exact;          // nothing if it is used only to judge what was measured
};

// Text that changes when its parameters, its plugin or its input files do.
std::string identify(const suite::Invocation& invocation) {
  std::string identity =
      encode_json(invocation.call) + invocation.plugin->description.plugin.sha256;
  for (const std::filesystem::path& input : invocation.inputs) identity += base::file_stamp(input);
  return identity;
}

// Journals and shards of earlier releases hold digests of these. So their order and form stay, and
// a new setting adds nothing for a case that doesn't use it.
std::vector<Setting> settings_of(const suite::Case& spec,
                                 const supervisor::LaunchSettings& launch) {
  List observers{encode_json(suite::calls_of(launch.tracers))};
  if (launch.debug) observers.emplace_back("debug");
  List python;
  if ((spec.in_python || spec.has_own_python) && !spec.python->stamp.empty())
    python.emplace_back(spec.python->stamp);
  List checkers, exact_checkers, budgets;
  for (const suite::Invocation& check : spec.checks) {
    checkers.emplace_back(List{check.use, check.shown, encode(check.call.severity)});
    exact_checkers.emplace_back(identify(check));
  }
  for (const auto& [metric, is_minimum, limit] : spec.budgets)
    budgets.emplace_back(List{metric, is_minimum, limit.number, limit.unit});
  const bool searches = spec.rules.rate && spec.rules.rate->is_max();
  return {{"benchmarks", spec.benchmark.use, {identify(spec.benchmark)}},
          {"parameters", spec.benchmark.shown, {}},  // the benchmark's identity has them
          {"measuring rules", encode(spec.rules), {encode_json(spec.rules)}},
          {"env", encode(spec.shown_env), {encode_json(spec.env)}},
          {nullptr, {}, observers},
          {nullptr, {}, python},
          {"checkers", checkers, exact_checkers},
          {"baselines", encode(spec.baseline), spec.baseline ? List{*spec.baseline} : List{}},
          {"thresholds", encode(spec.threshold), {}},
          {"budgets", budgets, searches ? budgets : List{}}};
}

}  // namespace

std::string digest(const value::Value& value) {
  return base::sha256(value::to_json(value)).substr(0, 16);
}

std::string fingerprint(const suite::Case& spec, const std::filesystem::path& folder,
                        const supervisor::LaunchSettings& launch, const std::string& conditions) {
  List parts{conditions, launch.wrap, folder.string()};
  for (Setting& setting : settings_of(spec, launch))
    std::ranges::move(setting.exact, std::back_inserter(parts));
  for (const std::filesystem::path& file : suite::command_files(spec, folder))
    parts.emplace_back(base::file_stamp(file));
  return digest(parts);
}

std::map<std::string, std::string> portable_fingerprints(const suite::Suite& suite) {
  std::map<std::string, List> values;
  for (const suite::Case& spec : suite.cases) {
    for (Setting& setting : settings_of(spec, {})) {
      if (setting.name != nullptr) values[setting.name].push_back(std::move(setting.shown));
    }
  }
  std::map<std::string, std::string> digests;
  for (auto& [name, all] : values) digests[name] = digest(std::move(all));
  return digests;
}

}  // namespace harness::experiment
