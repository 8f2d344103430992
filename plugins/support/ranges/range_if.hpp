// Ranges that only some cases want. A body that opens any is called again to collect them.
#pragma once

#include <harness/plugin.hpp>

#include <optional>
#include <utility>

namespace harness {

// Takes a Range's own arguments.
[[nodiscard]] std::optional<Range> range_if(bool is_wanted, const auto&... arguments) {
  if (!is_wanted) return std::nullopt;
  return std::optional<Range>(std::in_place, arguments...);
}

// Returns what `work` does.
decltype(auto) in_range_if(bool is_wanted, const char* name, const auto& work) {
  const std::optional<Range> range = range_if(is_wanted, name);
  return work();
}

}  // namespace harness
