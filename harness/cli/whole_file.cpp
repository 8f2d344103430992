#include "cli/whole_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/files.hpp"
#include "base/log.hpp"
#include "base/paths.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;

// The first that the command line doesn't set either. Null if there is none.
const protocol::Parameter* missing_parameter(const protocol::Component& component,
                                             const suite::Names& sets) {
  const auto found = std::ranges::find_if(component.params, [&](const auto& parameter) {
    const auto sets_it = [&](const std::string& text) {
      return text.starts_with(parameter.name + '=');
    };
    return parameter.required && !parameter.sweep && std::ranges::none_of(sets, sets_it);
  });
  return found == component.params.end() ? nullptr : &*found;
}

value::Map everything_in_plugin(const fs::path& file, const suite::Names& sets,
                                suite::Catalog& catalog) {
  if (file.extension() != ".so")
    throw std::invalid_argument(
        fmt::format("a plugin's name ends in .so; rename '{}'", file.string()));
  std::string name = file.stem();
  if (name.starts_with("lib") && !exists(file.parent_path() / (name.substr(3) + ".so")))
    name.erase(0, 3);
  catalog.add_suite_folders({file.parent_path()});
  const suite::Plugin& plugin = *catalog.find(name, {.folder = fs::current_path()});
  if (plugin.skip_reason) throw std::invalid_argument(supervisor::explain(*plugin.skip_reason));
  if (!equivalent(plugin.library, file)) {
    throw std::invalid_argument(
        fmt::format("--plugin-path has another plugin '{}', which would hide this one", name));
  }

  value::List benchmarks, analyzers;
  for (const protocol::Component& component : plugin.description.components) {
    const std::string use = name + '/' + component.name;
    const bool is_benchmark = component.role == protocol::Role::benchmark;
    if (!is_benchmark && component.role != protocol::Role::analyzer) continue;
    if (const auto* missing = missing_parameter(component, is_benchmark ? sets : suite::Names{})) {
      base::log(base::Level::warning,
                fmt::format("{} is left out, since it needs the parameter '{}'{}", use,
                            missing->name, is_benchmark ? "; give it with --set" : ""));
    } else {
      (is_benchmark ? benchmarks : analyzers).emplace_back(value::Map{{"use", use}});
    }
  }
  if (benchmarks.empty())
    throw std::invalid_argument(fmt::format("'{}' has no benchmark to run", file.string()));
  return {{"name", name}, {"benchmarks", benchmarks}, {"analyzers", analyzers}};
}

}  // namespace

// It goes by the names in the file, since any other program might do harm when started with the
// library's flags.
value::Map everything_in(const fs::path& file, const suite::Overrides& overrides,
                         suite::Catalog& catalog) {
  const fs::path whole = base::resolve_path(file.string(), fs::current_path());
  const std::string bytes = base::read_file(whole);
  const auto has = [&](const char* text) { return bytes.find(text) != std::string::npos; };
  if (file.extension() == ".so" || has("harness_plugin_entry"))
    return everything_in_plugin(whole, overrides.sets, catalog);
  if (!has("benchmark_list_tests") && !has("libbenchmark")) {
    throw std::invalid_argument(fmt::format(
        "'{}' is a program, but not one built with Google Benchmark; `harness time` times any",
        file.string()));
  }
  const std::string name = file.filename();
  const value::Map entry{{"name", name}, {"params", value::Map{{"executable", file.string()}}}};
  return {{"name", name}, {"benchmarks", value::List{entry}}};
}

}  // namespace harness::cli
