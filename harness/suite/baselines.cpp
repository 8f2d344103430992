#include "suite/baselines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace harness::suite {
namespace {

bool is_relative(const results::Budget& budget) {
  return budget.metric == results::relative_metric;
}

std::map<std::string_view, std::size_t> positions_of(const std::vector<Case>& cases) {
  std::map<std::string_view, std::size_t> positions;
  for (std::size_t position = 0; position < cases.size(); ++position)
    positions[cases[position].id] = position;
  return positions;
}

bool may_expand(const Case& spec) {
  return spec.benchmark.component == nullptr || spec.benchmark.component->expands;
}

}  // namespace

Node read_baseline_axes(const Node& baseline, const Matrix& matrix, Diagnostics& diagnostics) {
  using Kind = Node::Kind;
  Node axes{.kind = Kind::map};
  if (baseline.children.empty() && (baseline.is(Kind::map) || baseline.is(Kind::list))) {
    diagnostics.wrong_type(baseline, "baseline",
                           "a case's id, a map of axes to values, or a list of axes");
  }
  for (const Node& item : baseline.children) {
    Node& wanted = axes.children.emplace_back(item);
    const bool is_first_value = baseline.is(Kind::list);
    if (is_first_value) wanted = {.key = item.shown(), .key_place = item.place};
    matrix.resolve(wanted, is_first_value);
  }
  return axes;
}

void check_baseline_ids(const std::vector<Node>& wanted, const std::vector<Case>& cases,
                        const Names& overridden_axes, Diagnostics& diagnostics) {
  const auto positions = positions_of(cases);
  std::set<std::string> reported;
  for (const Node& node : wanted) {
    const std::string id = node.shown();
    const bool were_overridden = std::ranges::any_of(overridden_axes, [&](const std::string& axis) {
      return id.find('/' + axis + '=') != std::string::npos;
    });
    // The id itself, or any part of it before a slash.
    bool is_known = positions.contains(id);
    for (std::size_t end = id.find('/'); end != std::string::npos; end = id.find('/', end + 1)) {
      const std::string start = id.substr(0, end + 1);
      const auto parent = positions.find(std::string_view(id).substr(0, end));
      const auto sibling = positions.lower_bound(start);
      is_known =
          is_known || (parent != positions.end() && may_expand(cases[parent->second])) ||
          (were_overridden && sibling != positions.end() && sibling->first.starts_with(start));
    }
    constexpr std::size_t max_reported = 10;  // a suggestion reads every id
    if (is_known || reported.size() == max_reported || !reported.insert(id).second) continue;
    Names ids;
    for (const Case& spec : cases) ids.push_back(spec.id);
    diagnostics.add(node.place,
                    fmt::format("the baseline '{}' is no case's id{}", id, suggest(id, ids)));
  }
}

void settle_baselines(std::vector<Case>& cases) {
  const auto positions = positions_of(cases);
  for (Case& spec : cases) {
    if (!spec.baseline) continue;
    const bool is_own = spec.baseline == spec.id;
    if (is_own) std::erase_if(spec.budgets, is_relative);
    if (is_own || !positions.contains(*spec.baseline)) spec.baseline.reset();
  }
}

bool has_relative_budget(const Case& spec) {
  return std::ranges::any_of(spec.budgets, is_relative);
}

std::vector<std::string> drop_baselines(std::vector<Case>& cases) {
  std::vector<std::string> ids;
  for (Case& spec : cases) {
    spec.baseline.reset();
    if (std::erase_if(spec.budgets, is_relative) > 0) ids.push_back(spec.id);
  }
  return ids;
}

std::vector<base::Group> linked_cases(const std::vector<Case>& cases) {
  const auto positions = positions_of(cases);
  std::vector<base::Group> links;
  for (const auto& [id, position] : positions) {
    if (const auto& baseline = cases[position].baseline; baseline && positions.contains(*baseline))
      links.push_back({position, positions.at(*baseline)});
  }
  return base::merge_groups(cases.size(), links);
}

}  // namespace harness::suite
