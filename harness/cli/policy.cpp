#include "cli/policy.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "results/metrics.hpp"

namespace harness::cli {
namespace {

gate::Metric parse_metric(std::string text) {
  gate::Metric metric;
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && (text.ends_with(":lower") || text.ends_with(":higher"))) {
    metric.better = text.ends_with(":lower") ? results::Better::lower : results::Better::higher;
    text.erase(colon);
  }
  if (text != "peak_memory" && !text.starts_with(results::counter_prefix)) {
    throw std::invalid_argument(fmt::format(
        "--metric must be peak_memory or counters.NAME, not '{}'; time is always compared", text));
  }
  metric.name = std::move(text);
  return metric;
}

}  // namespace

gate::Policy policy_of(const GateOptions& options) {
  const auto threshold = results::parse_percentage(options.threshold);
  if (!threshold) {
    throw std::invalid_argument(
        fmt::format("--threshold must be a percentage, such as 3%, not '{}'", options.threshold));
  }
  gate::Policy policy{.threshold = *threshold,
                      .strict = options.strict,
                      .allow_missing = options.allow_missing,
                      .allow_unlike_machines = options.allow_unlike_machines};
  for (const std::string& text : options.metrics) policy.metrics.push_back(parse_metric(text));
  return policy;
}

}  // namespace harness::cli
