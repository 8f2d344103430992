#include "analyzer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "results/results.hpp"
#include "script_facts.hpp"
#include "stats/summary.hpp"

namespace python_script {
namespace {

using harness::Severity;
using harness::results::Case;
namespace stats = harness::stats;

Facts facts_of(const Case& result) {
  if (result.use != "python/script" || result.processes.empty()) return {};
  const auto& data = result.processes.front().data;
  if (!data || !data->contains(Facts::name)) return {};
  return harness::value::decode<Facts>(data->at(Facts::name));
}

bool is_set(const Case& result, const char* parameter, const harness::value::Value& value) {
  const harness::value::Value* own = result.params.find(parameter);
  return own != nullptr && *own == value;
}

std::string gain_of(const harness::results::Relative& relative) {
  const auto& ci = relative.ci;
  if (!ci) return fmt::format("{:.2f}× as fast, in one replicate", 1 / relative.ratio);
  const std::string range = fmt::format("{:.2f}× to {:.2f}×", 1 / ci->high, 1 / ci->low);
  if (ci->low <= 1 && 1 <= ci->high)
    return fmt::format("within noise, at {:.2f}× as fast ({})", 1 / relative.ratio, range);
  return fmt::format("{}{:.2f}× as fast ({})", relative.ratio > 1 ? "slower, at " : "",
                     1 / relative.ratio, range);
}

struct LossCheck {
  std::string text;
  bool is_fine = true;
};

// Both ran from the same seed, but an experiment may change the random numbers that a step draws.
LossCheck check_loss(const Facts& unchanged, const Facts& changed, bool repeats_batches) {
  constexpr double tolerance = 0.05;
  std::vector<double> before;
  std::vector<double> after;
  std::vector<double> gaps;
  for (std::size_t step = 0; step < std::min(unchanged.losses.size(), changed.losses.size());
       ++step) {
    const auto was = unchanged.losses[step].number();
    const auto is = changed.losses[step].number();
    if (was && !is)
      return {fmt::format("The loss is no longer finite, from step {} on.", step + 1), false};
    if (!was || !is) continue;
    before.push_back(*was);
    after.push_back(*is);
    gaps.push_back(*is - *was);
  }
  if (gaps.size() < 2)
    return {"The loss wasn't checked: no finite scalar was seen in backward().", false};
  if (repeats_batches)
    return {"The loss is finite. It can't be compared, since the batches repeat."};
  // A loss that explodes has gaps that vary as widely, so their spread counts only up to a point.
  const double spread = std::min(stats::stddev(gaps), stats::stddev(before));
  const double noise = 3 * spread / std::sqrt(static_cast<double>(gaps.size()));
  const bool is_close =
      std::abs(stats::mean(gaps)) <= std::max(noise, tolerance * std::abs(stats::mean(before)));
  return {fmt::format(
              "The loss is finite {} close: {:.4g} against {:.4g}, over the first {} steps.",
              is_close ? "and" : "but not", stats::mean(after), stats::mean(before), gaps.size()),
          is_close};
}

void report_experiment(harness::Analysis& analysis, const Case& result, const Case& unchanged,
                       const harness::results::Relative& relative) {
  const Facts facts = facts_of(result);
  const bool is_bound = is_set(result, "try", "input");
  const LossCheck loss = check_loss(facts_of(unchanged), facts, is_bound);
  const std::string place = facts.place.empty() ? "" : " at " + facts.place;
  analysis.finding(
      loss.is_fine ? Severity::info : Severity::warning,
      fmt::format("{}: {}, with {}{}. {}", harness::value::to_text(*result.params.find("try")),
                  gain_of(relative), is_bound ? facts.change : '`' + facts.change + '`', place,
                  loss.text),
      "experiment");
}

void report_redirection(harness::Analysis& analysis, const std::vector<Case>& cases) {
  constexpr std::size_t max_named = 5;
  std::set<std::string> files;
  std::set<std::string> trackers;
  bool was_redirected = false;
  for (const Case& result : cases) {
    const Facts facts = facts_of(result);
    was_redirected = was_redirected || !facts.change.empty() ||
                     (!result.processes.empty() && is_set(result, "redirect", true));
    files.insert(facts.redirected.begin(), facts.redirected.end());
    trackers.insert(facts.trackers.begin(), facts.trackers.end());
  }
  if (!was_redirected) return;
  std::string text = "No checkpoint was seen, so nothing was redirected.";
  if (!files.empty()) {
    text = fmt::format(
        "These were redirected to a scratch folder, and removed with it: {}{}.",
        fmt::join(files | std::views::take(max_named), ", "),
        files.size() > max_named ? fmt::format(" and {} more", files.size() - max_named) : "");
  }
  text += trackers.empty()
              ? " It imported no experiment tracker."
              : fmt::format(" These trackers were offline: {}.", fmt::join(trackers, ", "));
  analysis.finding(Severity::info, text + " Its other new files were written as usual.",
                   "redirected");
}

}  // namespace

void analyze(harness::Analysis& analysis) {
  const std::vector<Case> cases = harness::results::read_results(analysis.json()).cases;
  const auto verdicts =
      std::ranges::count_if(cases, [](const Case& one) { return !facts_of(one).verdict.empty(); });
  for (const Case& result : cases) {
    const Facts facts = facts_of(result);
    if (facts.verdict.empty()) continue;
    std::string text = facts.verdict;
    if (verdicts > 1)
      text.insert(std::min(text.find('\n'), text.size()),
                  fmt::format(" That is in {}.", result.id));
    analysis.finding(Severity::info, text, "bottleneck");
  }
  for (const Case& result : cases) {
    const auto& relative = result.relative;
    if (!relative || facts_of(result).change.empty()) continue;
    if (const auto unchanged = std::ranges::find(cases, relative->to, &Case::id);
        unchanged != cases.end())
      report_experiment(analysis, result, *unchanged, *relative);
  }
  report_redirection(analysis, cases);
}

}  // namespace python_script
