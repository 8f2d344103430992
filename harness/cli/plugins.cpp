#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/workspace.hpp"

namespace harness::cli {
namespace {

std::string constraints(const protocol::Parameter& parameter) {
  std::vector<std::string> parts{parameter.type};
  if (!parameter.choices.empty()) {
    parts.push_back(fmt::format("{} {}", parameter.type == "path" ? "or one of" : "one of",
                                fmt::join(parameter.choices, " ")));
  }
  // The bounds of a C++ integer type are no news.
  constexpr double huge = 2e9;
  if (parameter.minimum && *parameter.minimum > -huge)
    parts.push_back(fmt::format("at least {}", *parameter.minimum));
  if (parameter.maximum && *parameter.maximum < huge)
    parts.push_back(fmt::format("at most {}", *parameter.maximum));
  if (parameter.sweep) {
    parts.push_back("by default each of " + value::to_text(*parameter.sweep));
  } else if (parameter.fallback.is_null()) {
    parts.emplace_back(parameter.required ? "required" : "optional");
  } else {
    parts.push_back("default " +
                    (parameter.fallback == "" ? R"("")" : value::to_text(parameter.fallback)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

void show(const std::string& plugin, const protocol::Component& component) {
  print(fmt::format("  {}/{} ({}){}{}", plugin, component.name, value::name_of(component.role),
                    component.help.empty() ? "" : ": ", component.help));
  std::size_t width = 0;
  for (const auto& parameter : component.params) width = std::max(width, parameter.name.size());
  for (const auto& parameter : component.params) {
    print(fmt::format("    {:<{}}  {}{}[{}]", parameter.name, width, parameter.help,
                      parameter.help.empty() ? "" : " ", constraints(parameter)));
  }
  if (!component.measure.empty())
    print("    measure: " + value::to_text(value::encode(component.measure)));
}

struct DescribingOptions {
  std::string name;
  PluginOptions plugins;

  void add_to(Command& command) {
    command.option("NAME", "PLUGIN", name, "Only this plugin");
    plugins.add_to(command);
  }
};

gate::ExitStatus plugins(const DescribingOptions& options) {
  Workspace workspace(options.plugins);
  const bool wants_one = !options.name.empty();
  auto status = gate::ExitStatus::fine;
  for (const std::string& name :
       wants_one ? suite::Names{options.name} : workspace.catalog.names()) {
    const suite::Plugin* plugin = workspace.find_plugin(name);
    if (plugin == nullptr) {
      if (!wants_one) continue;  // a dangling link
      throw std::invalid_argument(fmt::format("unknown plugin '{}'{}", name,
                                              suite::suggest(name, workspace.catalog.names())));
    }
    if (plugin->skip_reason) {
      print(supervisor::explain(*plugin->skip_reason));
      // A folder may well hold other libraries, so only a plugin asked for by name has to load.
      if (wants_one && is_failure(plugin->skip_reason->status))
        status = gate::ExitStatus::case_failed;
    } else {
      print(fmt::format("{} {} ({})", name, plugin->description.plugin.version,
                        plugin->library.string()));
      for (const protocol::Component& component : plugin->description.components)
        show(name, component);
    }
    if (!wants_one) print("");
  }
  return status;
}

}  // namespace

void add_plugins(Program& program) {
  program.add("plugins", plugins, "Show the plugins, with their parameters",
              {{"harness plugins", "All that are within reach"},
               {"harness plugins command", "One plugin's benchmarks, and their defaults"}});
}

}  // namespace harness::cli
