#include "html/flame_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "html/plot.hpp"
#include "results/flame.hpp"
#include "results/units.hpp"

namespace harness::reporters::html {
namespace {

using results::FlameNode;

constexpr std::uint64_t max_depth = 64;
constexpr double full_colour_from = 0.4;  // of the larger time

struct Box {
  std::string classes, style, title;
};
using Painter = std::function<Box(const FlameNode&)>;

// Takes the nodes at `depth` from the front of `left`, each with its callees.
Html level_of(std::span<const FlameNode>& left, std::uint64_t depth, double whole,
              const Painter& paint) {
  Html level;
  while (!left.empty() && left.front().depth >= depth) {
    const FlameNode& node = left.front();
    left = left.subspan(1);
    if (node.depth > max_depth) continue;
    const Html callees = level_of(left, node.depth + 1, node.after, paint);
    if (node.after <= 0 || whole <= 0) continue;
    const auto [classes, style, title] = paint(node);
    const std::vector<Attribute> attributes{
        {"style", fmt::format("width:{};{}", percent(std::min(1.0, node.after / whole)), style)},
        {"title", node.name + ": " + title}};
    level += tag("div" + classes, attributes, {tag("span", node.name), callees});
  }
  return level.empty() ? level : tag("div.level", level);
}

Html flame_of(const std::vector<FlameNode>& nodes, const Painter& paint) {
  std::span<const FlameNode> left = nodes;
  return tag("div.flame", level_of(left, 0, nodes.front().after, paint));
}

Box by_change(const FlameNode& node) {
  const double change = (node.after - node.before) / std::max(node.after, node.before);
  return {change > 0 ? ".grew" : ".shrank",
          "--change:" + percent(std::min(1.0, std::abs(change) / full_colour_from)),
          fmt::format("from {} to {}", results::format(Seconds(node.before)),
                      results::format(Seconds(node.after)))};
}

}  // namespace

Html differential_flame_graph(const std::vector<FlameNode>& nodes) {
  if (nodes.empty()) return {};
  return tag(
      "figure",
      {tag("h3", "Differential flame graph"), flame_of(nodes, by_change),
       tag("figcaption",
           {key_entry("grew", "takes longer than on the base"), key_entry("shrank", "takes less"),
            tag("span", "A width is the new side's time, and callees are below.")})});
}

Html flame_graph(const results::Profile& profile,
                 const std::function<std::string(const std::string&)>& colour_of) {
  const std::vector<FlameNode> nodes = results::flame_nodes({}, profile);
  if (nodes.empty()) return {};
  const auto paint = [&](const FlameNode& node) {
    return Box{node.depth <= 1 ? '.' + colour_of(node.name) : "", "--change:55%",
               results::format(Seconds(node.after))};
  };
  return tag("figure",
             {tag("h3", "Flame graph"), flame_of(nodes, paint),
              tag("figcaption", "A width is the time in one iteration, and callees are below.")});
}

}  // namespace harness::reporters::html
