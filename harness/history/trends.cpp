#include "history/trends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "gate/differences.hpp"
#include "gate/policy.hpp"
#include "history/movements.hpp"
#include "results/metrics.hpp"

namespace harness::history {
namespace {

using results::Better;
using results::PastChange;
using results::Trend;

std::string shell_word(const std::string& text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./";
  if (!text.empty() && text.find_first_not_of(plain) == std::string::npos) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + '\'';
}

// A control character is spelt out, so that the command stays on one line.
std::string pattern_for(const std::string& id) {
  std::string pattern = "^";
  for (const char c : id) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c >= 0 && c < ' ' ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return pattern + '$';
}

// A rate that only mirrors a change of the time.
bool repeats(const PastChange& change, const Trend& trend, const PastChange& other) {
  return trend.unit.ends_with("/s") && other.metric == "time" && change.ratio && other.ratio &&
         std::abs(std::log(*change.ratio * *other.ratio)) < std::abs(std::log(*other.ratio)) / 3 &&
         change.previous_run <= other.run + 2 && other.previous_run <= change.run + 2;
}

class Finder {
 public:
  Finder(Archive archive, const Order& order, const TrendSettings& settings)
      : archive_(std::move(archive)),
        order_(order),
        settings_(settings),
        places_(order.runs.size()) {
    for (const std::size_t run : order.runs) {
      const StoredRun& stored = archive_.runs[run];
      places_[run] = history_.runs.size();
      history_.runs.push_back({stored.file, stored.header.date, stored.header.git});
    }
    first_recent_ = first_of_last_commits(settings.recent.value_or(0));
  }

  results::History take() {
    history_.order = order_.by_commit > 0 ? "commit" : "date";
    history_.findings = std::move(archive_.findings);
    note_unplaced_runs();
    std::map<std::string, std::vector<Lineage*>> by_id;
    std::vector<std::string> ids;
    for (Lineage& lineage : archive_.lineages) {
      for (auto& [metric, readings] : lineage.metrics) {
        for (auto& [run, value] : readings.values) run = places_[run];
        std::ranges::sort(readings.values);
      }
      if (lineage.metrics.empty()) continue;
      if (!by_id.contains(lineage.settings.id)) ids.push_back(lineage.settings.id);
      by_id[lineage.settings.id].push_back(&lineage);
    }
    for (const std::string& id : ids) add_case(by_id.at(id));
    std::ranges::stable_sort(history_.changes, std::greater(), &PastChange::run);
    return std::move(history_);
  }

 private:
  [[nodiscard]] const results::Results& header(std::size_t place) const {
    return archive_.runs[order_.runs[place]].header;
  }

  [[nodiscard]] std::optional<std::string> commit_at(std::size_t place) const {
    const auto& git = history_.runs[place].git;
    return git && !git->commit.empty() ? std::optional(git->commit) : std::nullopt;
  }

  // A run with no commit counts as one.
  [[nodiscard]] std::size_t first_of_last_commits(std::size_t count) const {
    std::size_t place = history_.runs.size();
    for (; count > 0 && place > 0; --count) {
      const auto commit = commit_at(--place);
      while (commit && place > 0 && commit_at(place - 1) == commit) --place;
    }
    return place;
  }

  void note_unplaced_runs() {
    const auto has_commit = [](const results::PastRun& run) { return run.git.has_value(); };
    const std::size_t unplaced =
        std::ranges::count_if(history_.runs, has_commit) - order_.by_commit;
    if (unplaced == 0) return;
    history_.findings.push_back(
        {"order", results::Severity::info,
         fmt::format("{} of the runs go by their dates, since their commits aren't in the "
                     "repository here; run this in a full clone to order them by commit",
                     unplaced)});
  }

  void add_case(std::vector<Lineage*> lineages) {
    std::ranges::stable_sort(lineages, {}, [](const Lineage* one) {
      return one->metrics.begin()->second.values.front().first;
    });
    const auto vary = [&](std::string Lineage::* field) {
      return std::ranges::any_of(
          lineages, [&](const Lineage* one) { return one->*field != lineages[0]->*field; });
    };
    const bool has_suites = vary(&Lineage::suite), has_machines = vary(&Lineage::hardware);
    std::map<std::pair<std::string, std::string>, const Lineage*> latest;
    for (const Lineage* lineage : lineages) {
      std::vector<std::string> apart;
      if (const Lineage* last =
              std::exchange(latest[{lineage->suite, lineage->hardware}], lineage)) {
        for (const std::string& change : settings_differences(last->settings, lineage->settings))
          apart.push_back("since " + change);
      }
      if (has_suites && !lineage->suite.empty()) apart.push_back("in " + lineage->suite);
      if (has_machines) apart.push_back("on " + lineage->hardware);
      add_lineage(*lineage, fmt::to_string(fmt::join(apart, ", ")));
    }
  }

  void add_lineage(const Lineage& lineage, const std::string& apart) {
    const std::size_t earlier = history_.changes.size();
    // In reverse, time comes first.
    for (const auto& [metric, readings] : lineage.metrics | std::views::reverse) {
      Trend& trend =
          history_.series.emplace_back(Trend{lineage.settings.id, metric, readings.unit, apart});
      for (const auto& [run, value] : readings.values) {
        trend.runs.push_back(run);
        trend.values.push_back(value);
      }
      const Ratio threshold = lineage.settings.threshold.value_or(settings_.threshold);
      const Movements found = movements_in(trend.values, threshold);
      for (const stats::Shift& shift : found.shifts) {
        PastChange change = change_of(trend, shift, readings.better);
        const bool lasts = is_beyond(shift.before, found.last_level, threshold) &&
                           (found.last_level > shift.before) == (shift.after > shift.before);
        change.fails = change.is_worse == true && lasts && change.run >= first_recent_;
        const auto is_repeat = [&](const PastChange& other) {
          return repeats(change, trend, other);
        };
        if (std::ranges::none_of(history_.changes | std::views::drop(earlier), is_repeat))
          history_.changes.push_back(std::move(change));
      }
      if (found.last_stands_out && metric == "time" &&
          trend.runs.back() + 1 == history_.runs.size()) {
        history_.findings.push_back(
            {"last-run", results::Severity::info,
             fmt::format(
                 "the last run of '{}' took {}, against {} before; the next run will tell a "
                 "change from a fluke",
                 trend.id, results::format(trend.values.back(), trend.unit),
                 results::format(found.last_level, trend.unit))});
      }
    }
  }

  [[nodiscard]] PastChange change_of(const Trend& trend, const stats::Shift& shift,
                                     Better better) const {
    PastChange change{
        .id = trend.id,
        .metric = trend.metric,
        .kind = shift.begin == shift.end ? results::ChangeKind::step : results::ChangeKind::creep,
        .before = shift.before,
        .after = shift.after,
        .series = history_.series.size() - 1,
        .run = trend.runs[shift.end],
        .previous_run = trend.runs[shift.begin - 1]};
    change.commit = commit_at(change.run);
    change.previous = commit_at(change.previous_run);
    if (shift.before > 0 && shift.after > 0) change.ratio = shift.after / shift.before;
    if (better != Better::neither)
      change.is_worse = (shift.after > shift.before) == (better == Better::lower);
    std::vector<std::string> notes =
        gate::version_differences(header(change.previous_run), header(change.run));
    std::ranges::move(gate::usable_cpu_differences(header(change.previous_run), header(change.run)),
                      std::back_inserter(notes));
    const auto good = commit_at(trend.runs[shift.earliest - 1]);
    const auto bad = commit_at(trend.runs[shift.latest]);
    if (good && good == bad) {
      notes.emplace_back(
          "both levels are of one commit, so the machine or uncommitted files changed");
    } else if (good && bad) {
      change.bisect = bisect_command(change, *good, *bad);
    }
    change.note = fmt::to_string(fmt::join(notes, "; "));
    return change;
  }

  [[nodiscard]] std::string bisect_command(const PastChange& change, const std::string& good,
                                           const std::string& bad) const {
    const results::Results& run = header(change.run);
    std::string suite =
        run.suite_file.value_or(header(history_.runs.size() - 1).suite == run.suite
                                    ? header(history_.runs.size() - 1).suite_file.value_or("SUITE")
                                    : "SUITE");
    if (suite.starts_with('-')) suite.insert(0, "./");
    std::vector<std::string> words{"harness",
                                   "bisect",
                                   suite,
                                   "--good",
                                   revisions::short_hash(good),
                                   "--bad",
                                   revisions::short_hash(bad)};
    if (!run.suite.empty()) words.insert(words.end(), {"--filter", pattern_for(change.id)});
    if (settings_.threshold != gate::Policy().threshold)
      words.insert(words.end(),
                   {"--threshold", fmt::format("{:g}%", 100 * settings_.threshold.fraction)});
    const bool has_risen = change.after > change.before;
    if (change.metric.starts_with(results::counter_prefix)) {
      words.insert(words.end(), {"--metric", change.metric + (has_risen ? ":lower" : ":higher")});
    } else {
      if (change.metric != "time") words.insert(words.end(), {"--metric", change.metric});
      if (!has_risen) words.emplace_back("--faster");
    }
    std::ranges::transform(words, words.begin(), shell_word);
    return fmt::to_string(fmt::join(words, " "));
  }

  Archive archive_;
  const Order& order_;
  const TrendSettings& settings_;
  std::vector<std::size_t> places_;  // of the archive's runs, in the order
  std::size_t first_recent_;
  results::History history_;
};

}  // namespace

results::History find_trends(Archive archive, const Order& order, const TrendSettings& settings) {
  return Finder(std::move(archive), order, settings).take();
}

}  // namespace harness::history
