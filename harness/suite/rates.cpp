#include "suite/rates.hpp"

#include <fmt/format.h>

namespace harness::suite {

bool add_rate_axis(const std::vector<Node>& levels, Node& axes, Diagnostics& diagnostics) {
  using Kind = Node::Kind;
  Node rates;
  for (const Node& level : levels) {
    if (const Node* rate = level.find("rate")) rates = *rate;
  }
  if (!rates.is(Kind::list) || !(axes.is(Kind::null) || axes.is(Kind::map))) return false;
  if (axes.find("rate") != nullptr) {
    diagnostics.add(rates.key_place,
                    "a list of rates makes the axis 'rate', which the matrix has already");
    return false;
  }
  axes.kind = Kind::map;
  axes.children.push_back(std::move(rates));
  return true;
}

void check_rate(const Place& place, const Case& result, Diagnostics& diagnostics) {
  const auto& rate = result.rules.rate;
  if (!rate) return;
  if (result.rules.sync == results::Sync::none)
    diagnostics.add(place, "under a 'rate' a call lasts to its end, so 'sync' can't be none");
  if (rate->is_max() && result.baseline)
    diagnostics.add(place, "`rate: max` can't take turns with a baseline; give a rate");
  const auto calls =
      static_cast<double>(result.rules.samples.fixed.value_or(results::fewest_under_load));
  if (rate->per_second && Seconds(calls / *rate->per_second) > result.rules.timeout) {
    diagnostics.add(
        place,
        fmt::format("at this 'rate', a process's {} calls take longer than its 'timeout'", calls));
  }
  if (rate->is_max() && !results::tail_budget(result.budgets)) {
    diagnostics.add(place,
                    "`rate: max` finds the highest rate that keeps a budget; give one on p99 or "
                    "p90, such as `budgets: {p99: 20ms}`");
  }
}

}  // namespace harness::suite
