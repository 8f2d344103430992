#include "suite/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "results/units.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;

Node list_of_one(const Node& node) {
  return {.kind = Kind::list,
          .place = node.place,
          .children = {node},
          .key = node.key,
          .key_place = node.key_place};
}

// The axis's value that is written the same or, failing that, is the same number: 3.1 isn't 3.10
// where both are values.
const Node* find_value(const Node& axis, const Node& wanted) {
  auto found = std::ranges::find(axis.children, wanted.shown(), &Node::shown);
  if (const auto number = base::parse_float(wanted.text); number && found == axis.children.end()) {
    found = std::ranges::find(axis.children, number,
                              [](const Node& item) { return base::parse_float(item.text); });
  }
  return found == axis.children.end() ? nullptr : &*found;
}

// Rules that name the same axes are one look-up, however many they are.
class Exclusions {
 public:
  explicit Exclusions(const Node& rules) {
    for (const Node& rule : rules.children) {
      Names axes;
      for (const Node& wanted : rule.children) axes.push_back(wanted.key);
      std::ranges::sort(axes);
      values_by_axes_[axes].insert(values_of(axes, rule));
    }
  }

  [[nodiscard]] bool cover(const Node& combination) const {
    return std::ranges::any_of(values_by_axes_, [&](const auto& group) {
      return group.second.contains(values_of(group.first, combination));
    });
  }

 private:
  static Names values_of(const Names& axes, const Node& map) {
    Names values;
    for (const std::string& axis : axes) values.push_back(map[axis].shown());
    return values;
  }

  std::map<Names, std::set<Names>> values_by_axes_;
};

}  // namespace

Matrix::Matrix(const Node& matrix, Node exclude, Diagnostics& diagnostics)
    : exclude_(std::move(exclude)), diagnostics_(diagnostics) {
  if (diagnostics.expect(matrix, Kind::map, "matrix")) {
    axes_.place = matrix.place;
    for (const Node& axis : matrix.children) {
      if (axis.key == "exclude" && !axis.children.empty() && axis.children.front().is(Kind::map)) {
        diagnostics.add(axis.key_place, "'exclude' goes beside 'matrix', not inside it");
        continue;
      }
      // A lone value is an axis too, so that --var can narrow a list to one.
      axes_.children.push_back(axis.is(Kind::list) ? axis : list_of_one(axis));
    }
  }
  check_exclusions();
}

void Matrix::check_exclusions() {
  if (!diagnostics_.expect(exclude_, Kind::list, "exclude")) exclude_ = {};
  std::erase_if(exclude_.children, [&](const Node& rule) {
    const bool is_rule = rule.is(Kind::map) && !rule.children.empty();
    if (!is_rule) diagnostics_.wrong_type(rule, "exclude", "a list of maps from axes to values");
    return !is_rule;
  });
  for (Node& rule : exclude_.children) {
    for (Node& wanted : rule.children) resolve(wanted);
  }
}

void Matrix::resolve(Node& wanted, bool takes_first) const {
  if (!has_axis(wanted.key)) {
    Names names;
    for (const Node& axis : axes_.children) names.push_back(axis.key);
    return diagnostics_.add(wanted.key_place, fmt::format("the matrix has no axis '{}'{}",
                                                          wanted.key, suggest(wanted.key, names)));
  }
  const Node& axis = axes_[wanted.key];
  if (axis.children.empty()) return;  // for_each() reports that
  if (const Node* meant = takes_first ? &axis.children.front() : find_value(axis, wanted))
    return wanted.take_value(*meant);
  // Values from the command line may well leave the wanted one out.
  if (!axis.place.source->is_file ||
      std::ranges::count(axis.children, Kind::invalid, &Node::kind) > 0)
    return;
  Names values;
  for (const Node& item : axis.children) values.push_back(item.shown());
  diagnostics_.add(wanted.place, fmt::format("the axis '{}' has no value '{}'{}", wanted.key,
                                             wanted.shown(), suggest(wanted.shown(), values)));
}

void Matrix::replace_axis(const Node& setting, bool list_is_one_value) {
  const bool is_several = setting.is(Kind::list) && !list_is_one_value;
  axes_.find(setting.key)->take_value(is_several ? setting : list_of_one(setting));
  was_replaced_ = true;
}

void Matrix::for_each(std::size_t room, const std::function<void(const Node&)>& visit) const {
  double count = 1;
  for (const Node& axis : axes_.children) {
    if (axis.children.empty()) {
      diagnostics_.add(axis.place,
                       fmt::format("the axis '{}' has no values; add one, or remove it", axis.key));
    }
    count *= static_cast<double>(axis.children.size());
  }
  if (count > static_cast<double>(room) && !axes_.children.empty()) {
    diagnostics_.add(axes_.place,
                     fmt::format("this matrix makes {} cases, and a suite may have {}; split it up",
                                 results::format(count, ""), results::format(max_cases, "")));
    return;
  }

  const Exclusions exclusions(exclude_);
  bool visited_any = false;
  for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
    Node combination{.kind = Kind::map};
    auto stride = static_cast<std::size_t>(count);
    for (const Node& axis : axes_.children) {
      stride /= axis.children.size();
      combination.children.push_back({.key = axis.key, .key_place = axis.key_place});
      combination.children.back().take_value(axis.children[index / stride % axis.children.size()]);
    }
    if (exclusions.cover(combination)) continue;
    visited_any = true;
    visit(combination);
  }
  if (count > 0 && !visited_any && !was_replaced_) {
    diagnostics_.add(exclude_.place, "this excludes every case; remove the entry instead");
  }
}

}  // namespace harness::suite
