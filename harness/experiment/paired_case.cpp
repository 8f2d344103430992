#include "experiment/paired_case.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "gate/sequential.hpp"

namespace harness::experiment {
namespace {

using results::Compared;
using results::Severity;
using Next = Arm::Next;

bool is_timed(const Entrant* side) {
  return side != nullptr && side->first.status == results::Status::ok &&
         !side->first.process.samples.empty();
}

// Drop the noise warnings: pairing cancels that noise, and the interval shows what is left.
bool is_worth_saying(const results::Finding& finding) {
  constexpr auto answered =
      std::to_array<std::string_view>({"noise", "drift", "outliers", "warmup"});
  return finding.severity == Severity::error || (finding.severity == Severity::warning &&
                                                 std::ranges::count(answered, finding.check) == 0);
}

// What is wrong only on the base doesn't fail the gate.
void add_findings(const results::Case* was, const results::Case* is, Compared& row) {
  if (is == nullptr) return;
  std::ranges::copy_if(is->findings, std::back_inserter(row.findings), is_worth_saying);
  row.fails = row.fails ||
              std::ranges::count(row.findings, Severity::error, &results::Finding::severity) > 0;
  if (const std::string_view tail = base::trim(is->stderr_tail); !tail.empty())
    row.reason.append("\n").append(tail);
  if (was == nullptr) return;
  for (const results::Finding& finding : was->findings) {
    if (finding.severity != Severity::warning || !is_worth_saying(finding) ||
        std::ranges::count(is->findings, finding) > 0) {
      continue;
    }
    row.findings.push_back({finding.check, finding.severity, "on the base, " + finding.message});
  }
}

class PairedCase {
 public:
  PairedCase(const Entrant* base, const Entrant* changed, const PairingSettings& settings)
      : settings_(settings), confidence_(gate::confidence_for(settings.tests)) {
    const bool can_pair = is_timed(base) && is_timed(changed);
    gate::Both<Arm*> runs{};
    for (const std::size_t side : {0U, 1U}) {
      const Entrant* entrant = side == 0 ? base : changed;
      if (entrant == nullptr) continue;
      Arm& run = runs_.at(side).emplace(entrant->launch.spec, std::vector<std::string>{});
      runs.at(side) = &run;
      // A first process is no measurement, but it is all that a side needs if it times nothing, or
      // if it is a base with nothing to face.
      if (!is_timed(entrant) || (side == 0 && !can_pair)) run.add_measurement(entrant->first);
    }
    if (can_pair) take_pairs({base->launch, changed->launch}, *runs[0], *runs[1]);
    if (changed != nullptr) finish_alone(changed->launch, *runs[1]);
  }

  [[nodiscard]] std::vector<Compared> rows() const {
    gate::Both<std::optional<results::Case>> cases;
    gate::Both<const results::Case*> sides{};
    for (const std::size_t side : {0U, 1U}) {
      if (const auto& run = runs_.at(side)) sides.at(side) = &cases.at(side).emplace(run->so_far());
    }
    std::vector<Compared> all = rows_of(sides[0], sides[1], settings_.policy, confidence_, &times_);
    add_findings(sides[0], sides[1], all.front());
    if (late_failure_) {
      all.front().findings.push_back(
          {"base", Severity::warning,
           "the pairs ended early, as the base failed: " + *late_failure_});
    }
    return all;
  }

 private:
  void take_pairs(gate::Both<supervisor::CaseLaunch> launches, Arm& base, Arm& changed) {
    const results::Rules& rules = launches[0].spec.rules;
    gate::Looks looks(settings_.tests, rules.processes, rules.max_time);
    Quickest quickest;
    for (std::uint64_t index = 0;; ++index) {
      settings_.on_progress(index + 1, looks.share_done());
      const auto start = std::chrono::steady_clock::now();
      for (supervisor::CaseLaunch& launch : launches) launch.progress = base.progress();
      Pair pair = run_pair(
          launches, {index, rules.samples, rules.max_time, settings_.one_at_a_time}, quickest);
      const bool is_whole = pair.is_whole();
      // A base that fails now and then mustn't undo what has been measured.
      if (const auto& was = pair.outcomes[0];
          index >= gate::min_pairs && was && is_failure(was->status)) {
        late_failure_ = was->message;
        break;
      }
      add(pair.outcomes[0], is_whole, base);
      add(pair.outcomes[1], is_whole, changed);
      if (!is_whole) return;
      add_pair(times_, pair.blocks[0], pair.blocks[1]);

      const gate::Looks::Next next =
          looks.after_pair(pair.spent, std::chrono::steady_clock::now() - start);
      confidence_ = looks.confidence();
      if (next == gate::Looks::Next::nothing) break;
      if (next == gate::Looks::Next::pair_unless_settled && is_settled()) break;
    }
    changed.stop_measuring();
  }

  // Of a broken pair, only what broke it counts.
  static void add(std::optional<results::Outcome>& outcome, bool is_whole, Arm& run) {
    if (outcome &&
        (is_whole || outcome->status != results::Status::ok || outcome->process.samples.empty()))
      run.add_measurement(std::move(*outcome));
  }

  [[nodiscard]] bool is_settled() const {
    return std::ranges::all_of(rows(), [&](const Compared& row) {
      return row.metric == "time" ? gate::is_settled(times_, confidence_, row.threshold)
                                  : row.verdict != results::Verdict::inconclusive;
    });
  }

  // Its checkers, and with no base to face, the processes that its budgets are held against.
  static void finish_alone(supervisor::CaseLaunch launch, Arm& run) {
    while (run.next() != Next::nothing) {
      launch.progress = run.progress();
      run.add(run.next() == Next::check ? launch.check() : launch.measure());
      if (launch.spec.budgets.empty()) run.stop_measuring();
    }
  }

  const PairingSettings& settings_;
  double confidence_;
  gate::Both<std::optional<Arm>> runs_;
  gate::Times times_;
  std::optional<std::string> late_failure_;
};

}  // namespace

std::vector<Compared> compare_live(const Entrant* base, const Entrant* changed,
                                   const PairingSettings& settings) {
  return PairedCase(base, changed, settings).rows();
}

}  // namespace harness::experiment
