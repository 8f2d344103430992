#include "html/flame_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "html/plot.hpp"
#include "results/units.hpp"

namespace harness::reporters::html {
namespace {

using results::FlameNode;

constexpr std::uint64_t max_depth = 64;
constexpr double full_colour_from = 0.4;  // of the larger time

// Takes the nodes at `depth` from the front of `left`, each with its callees.
Html level_of(std::span<const FlameNode>& left, std::uint64_t depth, double whole) {
  Html level;
  while (!left.empty() && left.front().depth >= depth) {
    const FlameNode& node = left.front();
    left = left.subspan(1);
    if (node.depth > max_depth) continue;
    const Html callees = level_of(left, node.depth + 1, node.after);
    if (node.after <= 0 || whole <= 0) continue;
    const double change = (node.after - node.before) / std::max(node.after, node.before);
    const std::vector<Attribute> attributes{
        {"style", fmt::format("width:{};--change:{}", percent(std::min(1.0, node.after / whole)),
                              percent(std::min(1.0, std::abs(change) / full_colour_from)))},
        {"title", fmt::format("{}: from {} to {}", node.name, results::format(Seconds(node.before)),
                              results::format(Seconds(node.after)))}};
    level +=
        tag(change > 0 ? "div.grew" : "div.shrank", attributes, {tag("span", node.name), callees});
  }
  return level.empty() ? level : tag("div.level", level);
}

}  // namespace

Html flame_graph(const std::vector<FlameNode>& nodes) {
  if (nodes.empty()) return {};
  std::span<const FlameNode> left = nodes;
  return tag(
      "figure",
      {tag("h3", "Differential flame graph"),
       tag("div.flame", level_of(left, 0, nodes.front().after)),
       tag("figcaption",
           {key_entry("grew", "takes longer than on the base"), key_entry("shrank", "takes less"),
            tag("span", "A width is the new side's time, and callees are below.")})});
}

}  // namespace harness::reporters::html
