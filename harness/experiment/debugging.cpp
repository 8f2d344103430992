#include "experiment/debugging.hpp"

#include <fmt/format.h>

#include "base/log.hpp"

namespace harness::experiment {

void log_settings(const suite::Case& spec) {
  const auto show = [&](std::string_view what, const std::string& json) {
    base::log(base::Level::info, fmt::format("{}: {} {}", spec.id, what, json));
  };
  show(spec.benchmark.use, value::to_json(spec.benchmark.shown));
  value::Map rules = *value::encode(spec.rules).get<value::Map>();
  std::erase_if(rules, [](const auto& rule) { return rule.key == "timeout"; });
  show("one serial worker with no timeout; measure", value::to_json(rules));
  if (!spec.shown_env.empty()) show("env", value::encode_json(spec.shown_env));
  for (const suite::Invocation& check : spec.checks) {
    const auto& severity = check.call.severity;
    show(severity ? fmt::format("{} ({})", check.use, value::name_of(*severity)) : check.use,
         value::to_json(check.shown));
  }
}

results::Finding debug_warning() {
  return {"debug", results::Severity::warning,
          "this ran under --debug, with serial loaders and in the checkers' process, so its times "
          "aren't those of a plain run"};
}

}  // namespace harness::experiment
