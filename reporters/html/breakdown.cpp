#include "html/breakdown.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "html/plot.hpp"

namespace harness::reporters::html {
namespace {

using results::Range;
using Path = std::vector<std::string>;

constexpr double thinnest = 0.002;  // of the whole bar

std::vector<const Range*> children(const results::Case& result, const Path& parent) {
  std::vector<const Range*> found;
  for (const Range& range : result.ranges) {
    const Path& path = range.times.path;
    if (path.size() == parent.size() + 1 && std::equal(parent.begin(), parent.end(), path.begin()))
      found.push_back(&range);
  }
  return found;
}

double share(const Range* range) { return std::max(0.0, range->times.share.fraction); }

std::string label(const Range& range) {
  return range.times.path.back() + ' ' + results::format(range.times.share);
}

// Ranges on several threads can add up to more than the one that holds them. They then fill it.
template <class Draw>
Html side_by_side(const std::vector<const Range*>& ranges, double whole, const Draw& draw) {
  double sum = 0;
  for (const Range* range : ranges) sum += share(range);
  Html all;
  for (const Range* range : ranges) {
    if (share(range) < thinnest) continue;
    const std::vector<Attribute> attributes{
        {"style", "width:" + percent(share(range) / std::max(whole, sum))},
        {"title", fmt::format("{}: {}, {}", range->name, results::format(range->times.mean),
                              results::format(range->times.share))}};
    all += draw(*range, attributes);
  }
  return all;
}

Html nested(const results::Case& result, const Path& parent, double whole,
            const std::map<std::string, std::string>& colours) {
  const Html level = side_by_side(
      children(result, parent), whole, [&](const Range& range, const auto& attributes) {
        return tag(
            parent.empty() ? "div." + colours.at(range.name) : "div", attributes,
            {tag("span", label(range)), nested(result, range.times.path, share(&range), colours)});
      });
  return level.empty() ? level : tag("div.level", level);
}

}  // namespace

Breakdowns::Breakdowns(const results::Results& run) {
  for (const results::Case& result : run.cases) {
    for (const Range* range : children(result, {}))
      colours_.try_emplace(range->name, colour(colours_.size()));
  }
}

Html Breakdowns::bar(const results::Case& result, double length, bool is_named) const {
  constexpr double named_from = 0.4;
  const Html parts =
      side_by_side(children(result, {}), 1, [&](const Range& range, const auto& attributes) {
        return tag("i." + colours_.at(range.name), attributes,
                   is_named && share(&range) > named_from ? range.name : "");
      });
  return tag(is_named ? "div.bar.named" : "div.bar", {{"style", "width:" + percent(length)}},
             parts);
}

Html Breakdowns::largest(const results::Case& result, std::size_t most) const {
  std::vector<const Range*> ranges = children(result, {});
  std::ranges::stable_sort(ranges, std::greater{}, share);
  ranges.resize(std::min(ranges.size(), most));
  Html key;
  for (const Range* range : ranges) key += key_entry(colours_.at(range->name), label(*range));
  return key;
}

std::string Breakdowns::colour_of(const std::string& name) const {
  return colours_.contains(name) ? colours_.at(name) : "outside";
}

Html Breakdowns::stack(const results::Case& result) const {
  const Html levels = nested(result, {}, 1, colours_);
  if (levels.empty()) return {};
  return tag("figure", {tag("h3", "Where the time goes"), tag("div.stack", levels),
                        tag("figcaption",
                            {largest(result, colour_count), key_entry("outside", "in no range")})});
}

}  // namespace harness::reporters::html
