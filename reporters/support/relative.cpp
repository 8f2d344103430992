#include "support/relative.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "results/axes.hpp"
#include "stats/difference.hpp"

namespace harness::reporters {
namespace {

std::string times_text(double ratio) {
  if (ratio >= 100) return fmt::format("{:.0f}×", ratio);
  return fmt::format("{:.{}f}×", ratio, ratio >= 10 ? 1 : 2);
}

std::string margin_text(const stats::Interval& ci, double ratio) {
  return results::format(Ratio{ci.half_width() / ratio});
}

}  // namespace

bool is_clear(const results::Relative& relative) {
  return relative.ci && (relative.ci->low > 1 || relative.ci->high < 1);
}

std::string relative_text(const results::Relative& relative) {
  const double ratio = relative.ratio;
  if (!(ratio > 0)) return "";  // no run gives that, but a file may
  const std::string change =
      ratio < 1 ? times_text(1 / ratio) + " faster" : times_text(ratio) + " slower";
  if (!relative.ci) return "about " + change;
  const std::string margin = margin_text(*relative.ci, ratio);
  return is_clear(relative) ? fmt::format("{}, ±{}", change, margin)
                            : fmt::format("{} within noise, ±{}", times_text(ratio), margin);
}

std::string baseline_label(const std::string& id, const std::string& baseline) {
  const std::vector<results::Axis> own = results::axes_of(id);
  const std::vector<results::Axis> others = results::axes_of(baseline);
  if (own.empty() || own.size() != others.size() ||
      id.substr(0, own.front().begin) != baseline.substr(0, others.front().begin) ||
      id.substr(own.back().end) != baseline.substr(others.back().end)) {
    return baseline;
  }
  std::vector<std::string> differences;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i].name != others[i].name || own[i].value != others[i].value)
      differences.push_back(others[i].name + '=' + others[i].value);
  }
  return differences.empty() ? baseline : fmt::to_string(fmt::join(differences, "/"));
}

namespace {

std::string which_ran_faster(const std::string& id, const results::Relative& relative) {
  const bool is_faster = relative.ratio < 1;
  const std::string& faster = is_faster ? id : relative.to;
  const std::string& slower = is_faster ? relative.to : id;
  const std::string times = times_text(is_faster ? 1 / relative.ratio : relative.ratio);
  if (!relative.ci) {
    return fmt::format("{} ran about {} faster than {}, in too few runs to tell that from noise",
                       faster, times, slower);
  }
  const std::string margin = margin_text(*relative.ci, relative.ratio);
  if (is_clear(relative))
    return fmt::format("{} ran {} faster than {}, ±{}", faster, times, slower, margin);
  return fmt::format("{} and {} can't be told apart: {} is within noise, ±{}", relative.to, id,
                     times, margin);
}

// Two cases with one baseline ran in the same replicates, so its time cancels in each.
results::Relative between(const results::Case& one, const results::Case& other) {
  const results::Relative own = one.relative.value_or(results::Relative{});
  const results::Relative others = other.relative.value_or(results::Relative{});
  std::vector<double> logarithms(std::min(own.ratios.size(), others.ratios.size()));
  if (logarithms.empty()) return {other.id, own.ratio / others.ratio};
  for (std::size_t i = 0; i < logarithms.size(); ++i)
    logarithms[i] = std::log(own.ratios[i] / others.ratios[i]);
  results::Relative relative{other.id, std::exp(stats::trimmed_mean(logarithms))};
  // As strict as the ratios to the baseline, and so for having chosen the fastest.
  if (const auto interval = stats::trimmed_interval(logarithms, 0.99))
    relative.ci = {std::exp(interval->low), std::exp(interval->high)};
  return relative;
}

}  // namespace

std::vector<std::string> ranking_of(const results::Results& run) {
  std::map<std::string, std::multimap<double, const results::Case*>> by_baseline;
  for (const results::Case& result : run.cases) {
    if (const auto& relative = result.relative)
      by_baseline[relative->to].emplace(relative->ratio, &result);
  }
  std::vector<std::string> sentences;
  for (auto& [baseline, cases] : by_baseline) {
    cases.emplace(1, nullptr);  // which stands for the baseline
    const results::Case* const fastest = cases.begin()->second;
    for (const auto& [ratio, other] : cases | std::views::drop(1)) {
      const results::Case& one = fastest == nullptr ? *other : *fastest;
      const bool has_baseline = fastest == nullptr || other == nullptr;
      sentences.push_back(which_ran_faster(one.id, has_baseline
                                                       ? one.relative.value_or(results::Relative{})
                                                       : between(one, *other)));
    }
  }
  return sentences;
}

std::string relative_sentence(const results::Relative& relative) {
  return fmt::format("{}, {} {}", relative_text(relative),
                     relative.ci && !is_clear(relative) ? "against" : "than", relative.to);
}

}  // namespace harness::reporters
