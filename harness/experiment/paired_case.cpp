#include "experiment/paired_case.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace harness::experiment {
namespace {

using results::Compared;
using results::Severity;

bool is_timed(const TriedCase* side) {
  return side != nullptr && ArmOutcome{.outcome = side->dry_run}.is_timed();
}

std::vector<Arm> arms_of(const gate::Both<const TriedCase*>& sides) {
  std::vector<Arm> arms;
  for (const TriedCase* side : sides) {
    if (side != nullptr) arms.emplace_back(side->spec, side->folder);
  }
  return arms;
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

}  // namespace

Compared unfinished_row(const std::string& id) {
  return {.id = id,
          .fails = true,
          .reason = "the comparison was interrupted before this case finished"};
}

PairedCase::PairedCase(const gate::Both<const TriedCase*>& sides, const gate::Policy& policy,
                       double tests, bool one_at_a_time)
    : Group(arms_of(sides), true, one_at_a_time),
      policy_(policy),
      looks_(tests, arms_.front().spec().rules.processes, arms_.front().spec().rules.max_time),
      is_pairing_(is_timed(sides[0]) && is_timed(sides[1])) {
  for (const std::size_t side : {0U, 1U}) {
    if (sides.at(side) == nullptr) continue;
    sides_.at(side) = side == 0 ? &arms_.front() : &arms_.back();
    // A dry run is no measurement, but it is all that a side needs if it times nothing, or if it is
    // a base with nothing to face.
    if (!is_timed(sides.at(side)) || (side == 0 && !is_pairing_))
      sides_.at(side)->add_measurement(sides.at(side)->dry_run);
  }
}

Forecast::Work PairedCase::work() const {
  Forecast::Work work = Group::work();
  work.left = sides_[1] == nullptr ? 0 : sides_[1]->processes_left();
  if (is_pairing_) work.left = 2 * looks_.pairs_left();
  return work;
}

// After the pairs, the new side's checkers. With no base to face, it gets the processes that its
// budgets are held against.
Step PairedCase::next() const {
  if (is_pairing_) return {{0, 1}};
  if (sides_[1] == nullptr || sides_[1]->next() == Arm::Next::nothing) return {};
  return {{arms_.size() - 1}, sides_[1]->next() == Arm::Next::check};
}

void PairedCase::add_measurements(Replicate replicate) {
  if (is_pairing_) return add_pair(std::move(replicate));
  Arm& changed = arms_.back();
  changed.add_measurement(std::move(replicate.processes.front().outcome));
  if (changed.spec().budgets.empty()) changed.plan_measurements(0);
}

void PairedCase::add_pair(Replicate pair) {
  const std::size_t first = pair.processes.front().arm;
  std::ranges::sort(pair.processes, {}, &ArmOutcome::arm);
  const ArmOutcome& was = pair.processes.front();
  const ArmOutcome& is = pair.processes.back();
  const bool is_whole = was.is_timed() && is.is_timed();
  // A base that fails now and then mustn't undo what has been measured.
  const bool failed_late = first_sides_.size() >= gate::min_pairs && is_failure(was.outcome.status);
  if (failed_late) {
    notes_.push_back({"base", Severity::warning,
                      "the pairs ended early, as the base failed: " + was.outcome.message});
  }
  for (ArmOutcome& side : pair.processes) {
    // Of a broken pair, only what broke it counts.
    if ((is_whole || !side.is_timed()) && (!failed_late || side.arm == 1))
      arms_[side.arm].add_measurement(std::move(side.outcome));
  }
  if (is_whole) {
    first_sides_.push_back(first);
    gate::add_pair(times_, was.blocks, is.blocks);
    using Next = gate::Looks::Next;
    const Next next = looks_.after_pair(pair.spent, pair.elapsed);
    if (next == Next::pair || (next == Next::pair_unless_settled && !is_settled())) return;
  }
  is_pairing_ = false;
  if (is_whole || failed_late) arms_.back().plan_measurements(0);
}

bool PairedCase::is_settled() const {
  return std::ranges::all_of(rows_so_far(), [&](const Compared& row) {
    return row.metric == "time" ? gate::is_settled(times_, looks_.confidence(), row.threshold)
                                : row.verdict != results::Verdict::inconclusive;
  });
}

std::vector<Compared> PairedCase::rows_so_far() const {
  gate::Both<results::Case> cases;
  gate::Both<const results::Case*> sides{};
  for (const std::size_t side : {0U, 1U}) {
    if (sides_.at(side) == nullptr) continue;
    cases.at(side) = sides_.at(side)->summary();
    sides_.at(side)->assess(cases.at(side), true);
    sides.at(side) = &cases.at(side);
  }
  std::vector<Compared> rows = rows_of(sides[0], sides[1], policy_, looks_.confidence(), &times_);
  add_findings(sides[0], sides[1], rows.front());
  return rows;
}

std::vector<results::Update> PairedCase::finish() {
  rows_ = rows_so_far();
  std::ranges::copy(notes_, std::back_inserter(rows_.front().findings));
  for (Compared& row : rows_) {
    if (!row.per_pair) continue;
    std::vector<results::PairFigures>& pairs = *row.per_pair;
    for (std::size_t i = 0; i < std::min(pairs.size(), first_sides_.size()); ++i)
      pairs[i].first = gate::side_name(first_sides_[i]);
  }
  for (Arm& arm : arms_) arm.take_summary();  // frees their samples
  return {{.id = id(), .compared = rows_.front()}};
}

}  // namespace harness::experiment
