// Failures and findings, in the order in which a reader needs them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace harness::reporters {

// The case that a note is about. It has no name if the note is about all of them, or stands with
// it.
struct Subject {
  std::string name;
  std::size_t index = 0;
};

struct Note {
  std::string tone;  // error, conclusion, warning, good or info
  std::string kind;  // its severity, status or verdict
  std::string check;
  std::string message;
  Subject subject;
  std::string output;  // the end of standard error

  [[nodiscard]] bool is_urgent() const { return tone == "error" || tone == "conclusion"; }
};

std::string tone_of(results::Status status);

Note note_of(const results::Finding& finding, const Subject& subject = {});
std::vector<Note> notes_of(const results::Case& result, const Subject& subject = {});
std::vector<Note> notes_of(const results::Results& run);

// Those of one kind and check together: errors first, then conclusions, warnings and the rest.
std::vector<std::vector<Note>> grouped(std::vector<Note> notes);

}  // namespace harness::reporters
