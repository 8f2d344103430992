// What the reports for people say of a case's ratio to its baseline. The text is not yet escaped.
#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace harness::reporters {

// Whether its interval leaves out 1.
bool is_clear(const results::Relative& relative);

// "1.31× faster, ±1.2%".
std::string relative_text(const results::Relative& relative);

// The baseline's id, without the start and the axes that it shares with the case's.
std::string baseline_label(const std::string& id, const std::string& baseline);

// "1.31× faster, ±1.2%, than sum/kernel=scalar".
std::string relative_sentence(const results::Relative& relative);

// For each baseline, the fastest of its cases against each other one, the closest first: "a ran
// 1.31× faster than b, ±1.2%".
std::vector<std::string> ranking_of(const results::Results& run);

}  // namespace harness::reporters
