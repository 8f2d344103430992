#include "gate/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace harness::gate {

std::vector<double> per_process(
    const results::Case& result, bool is_long,
    const std::function<std::optional<double>(const results::Process&)>& figure) {
  std::vector<double> figures;
  for (const results::Process& process : result.processes) {
    if (process.is_long.value_or(false) != is_long) continue;
    if (const auto own = figure(process)) figures.push_back(*own);
  }
  return figures;
}

Figures stored_figures(const results::Case& was, const results::Case& is,
                       const std::string& metric) {
  Figures figures{.value = {values_of(was, metric), values_of(is, metric)}};
  if (metric != "time") return figures;
  const auto mean = [](const results::Process& process) { return stats::mean(process.samples); };
  const auto if_on_both = [&](bool is_long) {
    const Sides sides{per_process(was, is_long, mean), per_process(is, is_long, mean)};
    return sides.before.empty() || sides.after.empty() ? Sides{} : sides;
  };
  figures.mean = if_on_both(false);
  // One process gives no interval, so only a wide gap counts.
  const Sides long_run = if_on_both(true);
  if (!long_run.before.empty() && estimate(long_run, 0.5).ratio > 1.15) figures.long_run = long_run;
  return figures;
}

std::uint64_t most_calls(const results::Case& result) {
  std::uint64_t most = 0;
  for (const results::Process& process : result.processes)
    most = std::max<std::uint64_t>(most, process.samples.size() * process.iterations);
  return most;
}

std::optional<double> growth_of(const results::Case& result) {
  for (const bool is_long : {true, false}) {
    const auto rates = per_process(result, is_long, &results::Process::memory_growth);
    if (!rates.empty()) return stats::median(rates);
  }
  return std::nullopt;
}

std::string stored_advice(std::optional<double> processes) {
  constexpr double most_worth_asking = 500;
  if (!processes) return "";
  if (*processes > most_worth_asking)
    return "it would take a quieter machine, or another threshold, to settle it";
  return fmt::format("about {:.0f} processes on each side would settle it", *processes);
}

}  // namespace harness::gate
