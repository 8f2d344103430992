#include "history/bisect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/log.hpp"
#include "history/git_graph.hpp"
#include "suite/diagnostics.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::history {
namespace {

using results::Compared;
using results::Severity;
using results::Verdict;
using revisions::short_hash;

std::string why_not_searched(const Compared& ends, Verdict wanted) {
  const std::string more = ends.reason.empty() ? "" : ": " + ends.reason;
  if (ends.verdict == Verdict::same) return "the two ends don't differ";
  if (ends.verdict == Verdict::inconclusive) return "the two ends couldn't be told apart" + more;
  if (ends.verdict == Verdict::faster)
    return "the bad end is the better one; --faster finds out why";
  if (ends.verdict == Verdict::slower && wanted == Verdict::faster)
    return "the bad end is the worse one";
  return "it wasn't measured at both ends" + more;
}

class Bisector {
 public:
  Bisector(const revisions::Repository& repository, const BisectSettings& settings, TrialLog& log)
      : repository_(repository),
        settings_(settings),
        log_(log),
        found_{.good = settings.good, .bad = settings.bad} {}

  results::Bisection take() {
    try {
      const results::Comparison ends = compared({settings_.good, settings_.bad});
      found_.title = ends.title;
      found_.machine = ends.machine;
      found_.findings = ends.findings;
      for (const Compared& row : ends.cases) {
        const results::Change& total = row.by_mean && row.mean ? *row.mean : row.change;
        const std::string reason = row.verdict == settings_.wanted
                                       ? "the bisection was interrupted before this case finished"
                                       : why_not_searched(row, settings_.wanted);
        found_.cases.push_back({row.id,
                                row.metric,
                                row.unit,
                                row.verdict,
                                total,
                                {.ratio = total.ratio, .ci = total.ci, .reason = reason}});
      }
      for (std::size_t i = 0; i < ends.cases.size(); ++i) {
        if (ends.cases[i].verdict == settings_.wanted) search(ends.cases[i], found_.cases[i]);
      }
    } catch (const supervisor::Interrupted&) {
      found_.complete = false;
    }
    return std::move(found_);
  }

 private:
  void search(const Compared& ends, results::Bisected& result) {
    const Measure measure = [&](const Trial& trial) { return row_of(trial, ends.metric); };
    auto steps =
        find_steps(GitGraph(repository_), measure, settings_.good, settings_.bad, ends, known_);
    for (results::BisectionStep& step : steps) {
      if (!step.culprit) continue;
      step.subject = repository_.subject_of(*step.culprit);
      if (std::ranges::count(known_, step.culprit, &results::BisectionStep::culprit) == 0)
        known_.push_back(step);
    }
    result.largest = steps.front();
    result.steps = std::move(steps);
  }

  Compared row_of(const Trial& trial, const std::string& metric) {
    const results::Comparison& comparison = compared(trial);
    const auto found = std::ranges::find(comparison.cases, metric, &Compared::metric);
    Compared row = found == comparison.cases.end() ? Compared{.verdict = Verdict::missing} : *found;
    const bool is_usable = row.change.before && row.change.after;
    std::string said = is_usable ? value::name_of(row.verdict) : "passed over";
    if (const auto& ratio = row.change.ratio)
      said = fmt::format("{:+.1f}%{}", 100 * (*ratio - 1), trial.pairs ? "" : ", " + said);
    base::log(base::Level::info,
              fmt::format("{}: {} against {}: {}", trial.id, short_hash(trial.changed),
                          short_hash(trial.base), said));
    if (!is_usable) {
      const std::string& why = comparison.cases.at(0).reason;
      const results::Finding finding{
          "passed-over", Severity::info,
          fmt::format("{} was passed over: {}", short_hash(trial.changed), why)};
      if (std::ranges::count(found_.findings, finding) == 0) found_.findings.push_back(finding);
    }
    return row;
  }

  const results::Comparison& compared(const Trial& trial) {
    for (const std::string& commit : {trial.base, trial.changed}) {
      if (std::ranges::count(found_.built, commit) == 0) found_.built.push_back(commit);
    }
    if (const results::Comparison* made = log_.find(trial)) return *made;
    const auto broken = [&](const std::exception& error) {
      return results::Comparison{
          .cases = {{.id = trial.id, .verdict = Verdict::failed, .reason = error.what()}}};
    };
    // A full disk, say, is no fault of the commit's, and passes through.
    try {
      return log_.add(trial, settings_.compare(trial));
    } catch (const std::invalid_argument& error) {
      if (trial.id.empty()) throw;
      return log_.add(trial, broken(error));
    } catch (const suite::SuiteError& error) {
      if (trial.id.empty()) throw;
      return log_.add(trial, broken(error));
    }
  }

  const revisions::Repository& repository_;
  const BisectSettings& settings_;
  TrialLog& log_;
  results::Bisection found_;
  std::vector<results::BisectionStep> known_;
};

}  // namespace

results::Bisection bisect(const revisions::Repository& repository, const BisectSettings& settings,
                          TrialLog& log) {
  return Bisector(repository, settings, log).take();
}

}  // namespace harness::history
