#include "results/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace harness::results {

void gather_libraries(Results& results) {
  for (Plugin& plugin : results.plugins) {
    // Cases with Pythons of their own may each have another version.
    std::map<std::string, std::set<std::string>> versions;
    for (const Case& result : results.cases) {
      if (!result.libraries || result.use.substr(0, result.use.find('/')) != plugin.name) continue;
      for (const auto& [name, version] : *result.libraries) versions[name].insert(version);
    }
    for (const auto& [name, all] : versions)
      plugin.libraries[name] = fmt::to_string(fmt::join(all, ", "));
  }
}

}  // namespace harness::results
