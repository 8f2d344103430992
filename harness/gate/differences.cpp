#include "gate/differences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace harness::gate {
namespace {

using Facts = std::map<std::string, std::string>;
using results::Severity;

// "name: a, then b" for each fact that differs. A fact that one side lacks counts if `absent` says
// what that means.
std::vector<std::string> changes(const Facts& before, const Facts& after, const char* absent = "") {
  std::set<std::string> names;
  for (const Facts* facts : {&before, &after}) {
    for (const auto& [name, text] : *facts) names.insert(name);
  }
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const std::string was = before.contains(name) ? before.at(name) : absent;
    const std::string is = after.contains(name) ? after.at(name) : absent;
    if (was != is && !was.empty() && !is.empty())
      found.push_back(fmt::format("{} was {} and is {}", name, was, is));
  }
  return found;
}

std::string for_cases(const std::string& change, const std::vector<std::string>& ids) {
  return fmt::format("{}, for {}{}", change, ids.front(),
                     ids.size() > 1 ? fmt::format(" and {} more", ids.size() - 1) : "");
}

Facts hardware_of(const results::Machine& machine) {
  Facts facts{{"the CPU", machine.cpu}, {"the architecture", machine.arch}};
  if (machine.cpus > 0) facts["the number of CPUs"] = std::to_string(machine.cpus);
  std::vector<std::string> gpus;
  gpus.reserve(machine.gpus.size());
  for (const results::Gpu& gpu : machine.gpus) gpus.push_back(gpu.name);
  if (!machine.cpu.empty())
    facts["the GPU"] = gpus.empty() ? "none" : fmt::format("{}", fmt::join(gpus, ", "));
  return facts;
}

Facts usable_cpus_of(const results::Machine& machine) {
  if (!machine.usable_cpus) return {};
  return {{"the number of usable CPUs", std::to_string(*machine.usable_cpus)}};
}

Facts versions_of(const results::Results& run, const results::Machine& machine) {
  Facts facts = machine.libraries;
  facts["the system"] = machine.os;
  for (const results::Gpu& gpu : machine.gpus) facts["the driver of " + gpu.name] = gpu.driver;
  for (const results::Plugin& plugin : run.plugins) {
    facts["the plugin " + plugin.name] =
        plugin.version + (plugin.optimized ? "" : " (a debug build)");
    facts["the compiler of " + plugin.name] = plugin.compiler;
    facts.insert(plugin.libraries.begin(), plugin.libraries.end());
  }
  return facts;
}

// The changes that `find` sees between the two machines of any case, each once.
std::vector<std::string> over_machines(const results::Results& before,
                                       const results::Results& after, const auto& find) {
  const auto is_merged = [](const results::Results& run) {
    return std::ranges::any_of(run.cases, [](const auto& one) { return one.machine.has_value(); });
  };
  if (!is_merged(before) && !is_merged(after)) return find(before.machine, after.machine);

  std::map<std::string, const results::Machine*> earlier;
  for (const results::Case& was : before.cases) {
    if (was.status == results::Status::ok)
      earlier[was.id] = was.machine ? &*was.machine : &before.machine;
  }
  std::map<std::string, std::vector<std::string>> ids;
  for (const results::Case& is : after.cases) {
    if (is.status != results::Status::ok || !earlier.contains(is.id)) continue;
    for (const auto& change : find(*earlier.at(is.id), is.machine ? *is.machine : after.machine))
      ids[change].push_back(is.id);
  }
  std::vector<std::string> found;
  found.reserve(ids.size());
  for (const auto& [change, cases] : ids) found.push_back(for_cases(change, cases));
  return found;
}

Facts facts_of(const value::Value& map) {
  Facts facts;
  if (const auto* members = map.get<value::Map>()) {
    for (const auto& [name, member] : *members) {
      if (!member.is_null()) facts[name] = member == "" ? "empty" : value::to_text(member);
    }
  }
  return facts;
}

// Each change is named once, with the cases that share it.
class CaseChanges {
 public:
  void add(const char* check, const std::string& id, const Facts& before, const Facts& after) {
    for (std::string& change : changes(before, after, "not set"))
      ids_[{check, std::move(change)}].push_back(id);
  }

  // Repeats the cases' own findings of one kind, since a comparison shows no others of theirs.
  void repeat(const char* check, const results::Case& was, const results::Case& is) {
    std::set<std::string> messages;
    for (const results::Case* side : {&was, &is}) {
      for (const results::Finding& finding : side->findings) {
        if (finding.check == check) messages.insert(finding.message);
      }
    }
    for (const std::string& message : messages) ids_[{check, message}].push_back(is.id);
  }

  void report(std::vector<results::Finding>& findings) const {
    for (const auto& [what, ids] : ids_)
      findings.push_back({what.first, Severity::warning, for_cases(what.second, ids)});
  }

 private:
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> ids_;
};

Facts threshold_of(const results::Case& result) {
  if (!result.threshold) return {};
  return {{"the threshold (the base's applies)", results::format(*result.threshold)}};
}

}  // namespace

std::vector<std::string> hardware_differences(const results::Machine& before,
                                              const results::Machine& after) {
  return changes(hardware_of(before), hardware_of(after));
}

std::vector<std::string> hardware_differences(const results::Results& before,
                                              const results::Results& after) {
  return over_machines(
      before, after, [](const auto& was, const auto& is) { return hardware_differences(was, is); });
}

std::vector<std::string> usable_cpu_differences(const results::Results& before,
                                                const results::Results& after) {
  return over_machines(before, after, [](const auto& was, const auto& is) {
    return changes(usable_cpus_of(was), usable_cpus_of(is));
  });
}

std::vector<std::string> version_differences(const results::Results& before,
                                             const results::Results& after) {
  return over_machines(before, after, [&](const auto& was, const auto& is) {
    return changes(versions_of(before, was), versions_of(after, is));
  });
}

std::map<std::string, std::string> work_differences(const results::Case& was,
                                                    const results::Case& is) {
  std::map<std::string, std::string> found;
  const auto add = [&](const std::string& name, const value::Value& before,
                       const value::Value& after) {
    const auto text = [](const value::Value& one) {
      return one.is_null() ? "not set" : to_text(one);
    };
    if (text(before) != text(after))
      found[name] = fmt::format("{} was {} and is {}", name, text(before), text(after));
  };
  // A parameter that only one side's plugin declares is part of the change that is being gated.
  if (const auto* params = was.params.get<value::Map>()) {
    for (const auto& [name, before] : *params) {
      if (const value::Value* after = is.params.find(name)) add(name, before, *after);
    }
  }
  add("rate", value::encode(was.rules.rate), value::encode(is.rules.rate));
  add("iterations", to_value(was.rules.iterations), to_value(is.rules.iterations));
  return found;
}

std::vector<results::Finding> differences(const results::Results& before,
                                          const results::Results& after) {
  std::vector<results::Finding> findings;
  const auto add = [&](const char* check, Severity severity,
                       const std::vector<std::string>& found) {
    for (const std::string& change : found) findings.push_back({check, severity, change});
  };
  add("machine", Severity::warning, hardware_differences(before, after));
  add("machine", Severity::warning, usable_cpu_differences(before, after));
  add("machine", Severity::info, over_machines(before, after, [](const auto& was, const auto& is) {
        return changes({{"the host", was.host}}, {{"the host", is.host}});
      }));
  add("environment", Severity::warning,
      over_machines(before, after, [](const auto& was, const auto& is) {
        return changes(was.env, is.env, "not set");
      }));
  add("versions", Severity::warning, version_differences(before, after));

  std::map<std::string, const results::Case*> earlier;
  for (const results::Case& result : before.cases) earlier[result.id] = &result;
  CaseChanges of_cases;
  for (const results::Case& is : after.cases) {
    const auto found = earlier.find(is.id);
    if (found == earlier.end()) continue;
    const results::Case& was = *found->second;
    of_cases.add("measure", is.id, facts_of(value::encode(was.rules)),
                 facts_of(value::encode(is.rules)));
    of_cases.add("measure", is.id, {{"the timing", value::name_of(was.timing)}},
                 {{"the timing", value::name_of(is.timing)}});
    of_cases.add("parameters", is.id, facts_of(was.params), facts_of(is.params));
    of_cases.add("environment", is.id, was.env, is.env);
    of_cases.add("threshold", is.id, threshold_of(was), threshold_of(is));
    for (const char* check : {"software-device", "counter"}) of_cases.repeat(check, was, is);
  }
  of_cases.report(findings);
  for (const auto& [side, run] : {std::pair("base", &before), std::pair("new", &after)}) {
    for (const results::Finding& finding : run->findings) {
      if (finding.check == "cpu-throttled")
        add("cpu-throttled", Severity::warning,
            {fmt::format("on the {} side, {}", side, finding.message)});
    }
  }
  return findings;
}

}  // namespace harness::gate
