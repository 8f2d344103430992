#include "suite/components.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/paths.hpp"
#include "suite/params.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;
using protocol::Role;

const protocol::Component* choose(const Plugin& plugin, Role role, const std::string& name,
                                  bool was_named, Names& candidates) {
  const protocol::Component* last = nullptr;
  for (const protocol::Component& component : plugin.description.components) {
    if (component.role != role) continue;
    if (component.name == name || (!was_named && component.is_default)) return &component;
    candidates.push_back(component.name);
    last = &component;
  }
  return !was_named && candidates.size() == 1 ? last : nullptr;
}

std::string why_unknown(const std::string& use, const std::string& plugin, Role role,
                        const Catalog& catalog) {
  constexpr auto way_in = "the suite's `plugin_path` or --plugin-path";
  if (use.ends_with(".so") || use.find(".so/") != std::string::npos || use.starts_with('.') ||
      use.starts_with('/')) {
    return fmt::format(
        "'{}' looks like a path; write PLUGIN/NAME, and add the folder of "
        "PLUGIN.so to {}",
        use, way_in);
  }
  Names folders;
  for (const auto& folder : catalog.folders()) {
    std::error_code unreadable;
    folders.push_back(folder.string() + (is_directory(folder, unreadable) ? "" : " (not there)"));
  }
  return fmt::format(
      "unknown plugin '{0}'{1} (no {0}.so or lib{0}.so in {2}). Your own {3} is PLUGIN/NAME, "
      "with the plugin's folder in {4}.",
      plugin, suggest(plugin, catalog.names()), fmt::join(folders, ", "), value::name_of(role),
      way_in);
}

}  // namespace

std::optional<Invocation> Components::find(const Node& use, Role role, const Loading& loading) {
  if (!use.is(Kind::scalar)) {
    diagnostics_.wrong_type(use, "use", "PLUGIN/NAME");
    return std::nullopt;
  }
  const std::size_t slash = use.text.find('/');
  const bool was_named = slash != std::string::npos;
  const std::string plugin_name = use.text.substr(0, slash);
  const std::string name = was_named ? use.text.substr(slash + 1) : plugin_name;

  Invocation found{.use = use.shown(), .plugin = catalog_.find(plugin_name, loading)};
  const bool may_be_missing =
      diagnostics_.may_be_broken() && (role == Role::benchmark || role == Role::checker);
  if (found.plugin == nullptr && may_be_missing) {
    static const Plugin none;
    return Invocation{
        .use = found.use,
        .plugin = &none,
        .missing = fmt::format("there is no plugin '{}'; was it built?", plugin_name)};
  }
  if (found.plugin == nullptr) {
    diagnostics_.add(use.place, why_unknown(use.text, plugin_name, role, catalog_));
    return std::nullopt;
  }
  if (found.plugin->skip_reason) return found;

  Names candidates;
  found.component = choose(*found.plugin, role, name, was_named, candidates);
  if (found.component != nullptr) {
    found.call = {.library = found.plugin->library, .component = found.component->name};
    return found;
  }
  const std::string kind = value::name_of(role);
  if (may_be_missing && was_named) {
    found.missing = fmt::format("the plugin '{}' has no {} '{}'", plugin_name, kind, name);
    return found;
  }
  if (candidates.empty()) {
    diagnostics_.add(
        use.place,
        fmt::format("the plugin '{0}' has no {1}; `harness plugins {0}` shows what it has",
                    plugin_name, kind));
  } else if (was_named) {
    diagnostics_.add(use.place, fmt::format("unknown {} '{}' in the plugin '{}'{}", kind, name,
                                            plugin_name, suggest(name, candidates)));
  } else {
    diagnostics_.add(use.place, fmt::format("write {}/NAME, with one of {}", plugin_name,
                                            fmt::join(candidates, ", ")));
  }
  return std::nullopt;
}

std::optional<Invocation> Components::read_item(const Node& item, Role role,
                                                const Loading& loading) {
  const std::string what = "a " + value::name_of(role) + "'s entry";
  if (item.is(Kind::map)) {
    diagnostics_.check_keys(
        item, role == Role::checker ? Names{"use", "params", "severity"} : Names{"use", "params"},
        what);
    if (item.find("use") == nullptr) {
      diagnostics_.add(item.place, what + " needs 'use', as in {use: NAME, params: {...}}");
      return std::nullopt;
    }
  }
  const Node& use = item.is(Kind::map) ? item["use"] : item;
  auto invocation = find(use, role, loading);
  if (!invocation) return std::nullopt;
  Params params(*invocation, use.place, folder_, diagnostics_);
  if (diagnostics_.expect(item["params"], Kind::map, "params")) {
    for (const Node& setting : item["params"].children) {
      if (role != Role::reporter || setting.key != "path") params.set(setting);
    }
  }
  params.bind();
  return invocation;
}

void Components::add_checks(const Node& list, const Loading& loading,
                            std::vector<Invocation>& checks) {
  if (!diagnostics_.expect(list, Kind::list, "checks")) return;
  for (const Node& item : list.children) {
    auto check = read_item(item, Role::checker, loading);
    std::optional<results::Severity> severity;
    if (const Node* written = item.find("severity")) {
      severity = value::from_name<results::Severity>(written->text);
      if (!severity) diagnostics_.wrong_type(*written, "severity", "info, warning or error");
    }
    if (!check) continue;
    check->call.severity = severity;
    std::erase_if(checks, [&](const Invocation& earlier) {
      return earlier.plugin == check->plugin && earlier.component == check->component;
    });
    checks.push_back(std::move(*check));
  }
}

std::vector<Invocation> Components::analyzers(const Node& list) {
  std::vector<Invocation> all;
  for (const Node& item : list.children) {
    if (auto analyzer = read_item(item, Role::analyzer, {.folder = folder_}))
      all.push_back(std::move(*analyzer));
  }
  return all;
}

std::vector<Reporter> Components::reporters(const Node& list, bool may_be_left_out) {
  std::vector<Reporter> all;
  if (!diagnostics_.expect(list, Kind::list, "reporters")) return all;
  for (const Node& item : list.children) {
    auto invocation = read_item(item, Role::reporter, {.folder = folder_});
    const Node& path = item["params"]["path"];
    const bool has_path = diagnostics_.expect(path, Kind::scalar, "path");
    if (!invocation) continue;
    // A case can be reported as failed for want of its plugin, but a report can't.
    const auto& skip_reason = invocation->plugin->skip_reason;
    if (skip_reason && (is_failure(skip_reason->status) || !may_be_left_out)) {
      diagnostics_.add(item.place, fmt::format("can't use the reporter '{}': {}", invocation->use,
                                               skip_reason->message));
      continue;
    }
    all.push_back({std::move(*invocation)});
    if (has_path) all.back().path = report_path(path.text, path.place.source->folder);
  }
  return all;
}

std::filesystem::path report_path(const std::string& text, const std::filesystem::path& folder) {
  return text == "-" || text == "/dev/stdout" ? "-" : base::resolve_path(text, folder);
}

}  // namespace harness::suite
