// What the reports for people say of a bisection or a history. The text is not yet escaped.
#pragma once

#include <string>
#include <vector>

#include "results/documents.hpp"
#include "support/content.hpp"
#include "support/notes.hpp"

namespace harness::reporters {

struct Briefing {
  std::string title;
  std::string answer;
  std::string tone;  // of the answer, as a note has it
  std::vector<Fact> facts;
  Grid grid;
  std::vector<std::string> tones;     // for each of its rows
  std::vector<std::string> commands;  // for each of its rows, or none
  std::vector<Note> notes;
};

Briefing briefing_of(const results::Bisection& bisection);

// A row for each change, in the history's order.
Briefing briefing_of(const results::History& history);

// The id, with the metric unless it is time, and what tells the series from others.
std::string trend_label(const results::Trend& trend);

// Its commit, or else its date or file.
std::string run_label(const results::PastRun& run);

}  // namespace harness::reporters
