// What the reports for people say of a comparison. The text is not yet escaped.
#pragma once

#include <string>
#include <vector>

#include "results/comparison.hpp"
#include "support/content.hpp"

namespace harness::reporters {

// "+7.1%" for 1.071.
std::string signed_percent(double ratio);

// Its verdict, but "worse" or "better" for what isn't a time.
std::string verdict_text(const results::Compared& compared);

// The change that gave the verdict: the typical time's, or the mean's.
const results::Change& deciding(const results::Compared& compared);

// The two sides, and the intervals' confidence.
std::vector<Fact> comparison_facts(const results::Comparison& comparison);

// Why a pass would show less than it seems to. Empty if there is no such reason.
std::string doubt_about(const results::Comparison& comparison);

// "The gate fails: 1 slower, 4 same".
std::string gate_line(const results::Comparison& comparison);

// The id, with the metric unless it is time, and marked if the input was a sample.
std::string compared_label(const results::Compared& compared);

// "+7.1%", or nothing without a ratio.
std::string change_text(const results::Compared& compared);

// The reason, the ranges that moved and the first culprit. Empty if there is nothing to add to the
// table.
std::string explanation(const results::Compared& compared);

std::string first_culprit_text(const results::Culprit& culprit);
std::string culprit_label(const results::Culprit& culprit);
Grid culprit_grid(const std::vector<results::Culprit>& culprits);

// Those that fail the gate first, and otherwise in the comparison's order.
std::vector<results::Compared> by_urgency(const results::Comparison& comparison);

Grid verdict_grid(const std::vector<results::Compared>& cases);

// The metric, its mean and the ranges that moved, and a table with a row for each.
std::vector<results::RangeChange> parts(const results::Compared& compared);
Grid parts_grid(const results::Compared& compared);

}  // namespace harness::reporters
