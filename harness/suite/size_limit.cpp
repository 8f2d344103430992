#include "suite/size_limit.hpp"

#include <fmt/format.h>

namespace harness::suite {
namespace {

constexpr std::size_t max_total_values = 3'000'000;
constexpr std::size_t max_total_text = std::size_t{256} << 20U;

}  // namespace

void SizeLimit::add(const Place& place, std::size_t values, std::size_t text) {
  values_ += values;
  text_ += text;
  if (values_ <= max_total_values && text_ <= max_total_text) return;
  diagnostics_.add(place,
                   fmt::format("too large: together, {} may hold {} values and {} MiB of text; "
                               "split the suite up, or pass large values as files",
                               holders_, max_total_values, max_total_text >> 20U));
  diagnostics_.raise();
}

void SizeLimit::add(const Place& place, const Node& node) {
  add(place, 1, node.text.size() + node.key.size());
  for (const Node& child : node.children) add(place, child);
}

}  // namespace harness::suite
