#include "suite/budgets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;

std::optional<results::Quantity> parse_quantity(const std::string& text) {
  if (const auto number = base::parse_float(text)) return {{*number, ""}};
  if (const auto time = results::parse_duration(text)) return {{time->count(), "s"}};
  if (const auto bytes = results::parse_bytes(text))
    return {{static_cast<double>(bytes->count), "B"}};
  if (const auto ratio = results::parse_percentage(text)) return {{ratio->fraction, "ratio"}};
  if (!text.ends_with("/s")) return std::nullopt;
  const auto amount = parse_quantity(text.substr(0, text.size() - 2));
  if (!amount || (!amount->unit.empty() && amount->unit != "B")) return std::nullopt;
  return {{amount->number, amount->unit.empty() ? "1/s" : "B/s"}};
}

std::optional<results::Quantity> read_limit(const Node& node, const std::string& metric,
                                            Diagnostics& diagnostics) {
  auto limit = node.is(Kind::scalar) ? parse_quantity(node.text) : std::nullopt;
  const bool is_memory = metric == "peak_memory";
  if (metric.starts_with(results::counter_prefix)) {
    if (limit) return limit;
    diagnostics.wrong_type(node, metric,
                           "a number, with a unit such as ms, MiB, /s or % if it has one");
  } else if (metric == results::relative_metric) {
    if (limit && limit->unit.empty() && limit->number > 0) return limit;
    diagnostics.wrong_type(node, metric, "a multiple of the baseline's time, such as 1.1");
  } else {
    if (limit && limit->unit == (is_memory ? "B" : "s")) return limit;
    diagnostics.wrong_type(node, metric,
                           is_memory ? "a size with its unit, such as 512MiB"
                                     : "a duration with its unit, such as 20ms");
  }
  return std::nullopt;
}

}  // namespace

std::vector<results::Budget> read_budgets(const Node& budgets, Diagnostics& diagnostics) {
  std::vector<results::Budget> read;
  if (!diagnostics.expect(budgets, Kind::map, "budgets")) return read;
  Names metrics = results::metric_names();
  metrics.push_back(fmt::format("{}NAME", results::counter_prefix));
  for (const Node& node : budgets.children) {
    const auto add = [&](const Node& limit, bool is_minimum) {
      if (auto quantity = read_limit(limit, node.key, diagnostics)) {
        read.push_back({node.key, is_minimum, std::move(*quantity)});
      }
    };
    if (!node.key.starts_with(results::counter_prefix) &&
        std::ranges::count(metrics, node.key) == 0) {
      diagnostics.add(node.key_place, fmt::format("unknown key '{}' in 'budgets'{}", node.key,
                                                  suggest(node.key, metrics)));
    } else if (node.is(Kind::map) && !node.children.empty()) {
      diagnostics.check_keys(node, {"min", "max"}, "a budget");
      for (const Node& limit : node.children) add(limit, limit.key == "min");
    } else {
      add(node, false);
    }
  }
  return read;
}

std::optional<Ratio> read_threshold(const Node& threshold, Diagnostics& diagnostics) {
  if (threshold.is(Kind::null)) return std::nullopt;
  const auto ratio = results::parse_percentage(threshold.text);
  if (!ratio) diagnostics.wrong_type(threshold, "threshold", "a percentage, such as 5%");
  return ratio;
}

}  // namespace harness::suite
