#include "host/library.hpp"

#include <boost/core/demangle.hpp>
#include <boost/dll/shared_library.hpp>
#include <dlfcn.h>
#include <fmt/format.h>

#include <set>
#include <stdexcept>

#include "host/abi_structs.hpp"

namespace harness::host {
namespace {

using Entry = decltype(harness_plugin_entry);

// The loader's own words, with the name that a missing C++ symbol has in the source.
std::string explained(const std::string& cause) {
  constexpr std::string_view marker = "undefined symbol: ";
  const std::size_t found = cause.find(marker);
  if (found == std::string::npos) return cause;
  const std::size_t start = found + marker.size();
  const std::string symbol = cause.substr(start, cause.find(',', start) - start);
  const std::string name =
      symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  return fmt::format("{}{}; link the plugin with the source or library that defines it", cause,
                     name == symbol ? "" : ", which is " + name);
}

Entry& load_entry(const std::filesystem::path& file) {
  // Binding everything now turns a missing symbol into an error here, not a crash mid-sample.
  constexpr auto mode =
      static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  boost::dll::shared_library library;
  boost::dll::fs::error_code error;
  library.load(file.string(), error, mode);
  if (error) {
    const char* const cause = ::dlerror();
    throw std::runtime_error(cause != nullptr ? explained(cause)
                                              : file.string() + ": " + error.message());
  }
  if (!library.has("harness_plugin_entry")) {
    throw std::runtime_error(fmt::format(
        "{} doesn't export harness_plugin_entry; add HARNESS_PLUGIN(name, version) to one of its "
        "source files",
        file.string()));
  }
  return library.get<Entry>("harness_plugin_entry");
}

protocol::Role role_of(const harness_component& component) {
  return static_cast<protocol::Role>(component.role - HARNESS_ROLE_BENCHMARK);
}

std::map<std::string, std::string> to_map(const harness_pair* pairs) {
  std::map<std::string, std::string> map;
  for (; pairs != nullptr && pairs->name != nullptr; ++pairs) map[pairs->name] = text(pairs->value);
  return map;
}

// The elements of a list that ends with a null pointer, and may be null itself.
template <class T>
std::vector<const T*> elements(const T* const* list) {
  std::vector<const T*> all;
  for (; list != nullptr && *list != nullptr; ++list) all.push_back(*list);
  return all;
}

protocol::Parameter describe_parameter(const harness_param& param) {
  protocol::Parameter described{.name = text(param.name),
                                .type = text(param.type),
                                .required = param.default_json == nullptr,
                                .help = text(param.help)};
  try {
    if (!described.required) described.fallback = value::parse_json(param.default_json);
    if (param.sweep_json != nullptr) described.sweep = value::parse_json(param.sweep_json);
  } catch (const value::FormatError& error) {
    throw std::runtime_error(fmt::format("the default or the sweep of '{}' isn't JSON: {}",
                                         described.name, error.what()));
  }
  for (const char* choice : elements(param.choices)) described.choices.emplace_back(choice);
  if (param.minimum != nullptr) described.minimum = *param.minimum;
  if (param.maximum != nullptr) described.maximum = *param.maximum;
  return described;
}

protocol::Component describe_component(const harness_component& component) {
  const auto has_flag = [&](std::uint32_t flag) { return (component.flags & flag) != 0; };
  protocol::Component described{
      .role = role_of(component),
      .name = text(component.name),
      .help = text(component.help),
      .measure = to_map(component.measure),
      .extension = text(component.extension),
      .expands = component.expand != nullptr,
      .live = has_flag(HARNESS_COMPONENT_LIVE),
      .traces = component.trace != nullptr,
      .is_default = has_flag(HARNESS_COMPONENT_DEFAULT),
      .in_python = has_flag(HARNESS_COMPONENT_IN_PYTHON),
      .in_python_for_py_source = has_flag(HARNESS_COMPONENT_IN_PYTHON_FOR_PY_SOURCE)};
  if (described.name.empty() || component.run == nullptr) {
    throw std::runtime_error("a component has no name or no run function");
  }
  std::set<std::string> names;
  for (const harness_param* param : elements(component.params)) {
    described.params.push_back(describe_parameter(widen(param)));
    if (!names.insert(described.params.back().name).second) {
      throw std::runtime_error(fmt::format("'{}' declares the parameter '{}' twice", described.name,
                                           described.params.back().name));
    }
  }
  return described;
}

}  // namespace

Library::Library(const std::filesystem::path& file, const harness_host& services) {
  const harness_plugin* const plugin = load_entry(file)(&services);
  if (plugin == nullptr) throw std::runtime_error("its entry point returned NULL");
  plugin_ = widen(plugin);
  if (plugin_.abi_version == 0) {
    throw std::runtime_error("its harness_plugin doesn't start with HARNESS_PLUGIN_HEADER");
  }
  if (plugin_.abi_version > HARNESS_ABI_VERSION || plugin_.host_size > sizeof services) {
    throw std::runtime_error(fmt::format(
        "it was built with a newer SDK than this harness has (its ABI is {}, ours {}); use a newer "
        "harness, or rebuild it with this one's headers",
        plugin_.abi_version, HARNESS_ABI_VERSION));
  }
  for (const harness_component* component : elements(plugin_.components)) {
    const harness_component known = widen(component);
    if (known.role >= HARNESS_ROLE_BENCHMARK && known.role <= HARNESS_ROLE_REPORTER)
      components_.push_back(known);
  }
}

protocol::Description Library::describe() const {
  protocol::Description description{
      .plugin = {.name = text(plugin_.name),
                 .version = text(plugin_.version),
                 .compiler = text(plugin_.compiler),
                 .optimized = (plugin_.flags & HARNESS_PLUGIN_UNOPTIMIZED) == 0,
                 .libraries = to_map(plugin_.libraries)}};
  std::set<std::pair<std::uint32_t, std::string>> seen;
  for (const harness_component& component : components_) {
    description.components.push_back(describe_component(component));
    if (!seen.emplace(component.role, component.name).second) {
      throw std::runtime_error(fmt::format("it declares '{}' twice", component.name));
    }
  }
  return description;
}

harness_component Library::component(protocol::Role role, const std::string& name) const {
  for (const harness_component& component : components_) {
    if (role_of(component) == role && text(component.name) == name) return component;
  }
  throw std::runtime_error(
      fmt::format("it no longer has '{}'; was it rebuilt during the run?", name));
}

}  // namespace harness::host
