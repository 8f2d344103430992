#include "support/notes.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <tuple>

namespace harness::reporters {
namespace {

int rank(const Note& one) {
  if (one.tone == "error") return 0;
  if (one.tone == "conclusion") return 1;
  if (one.tone == "info") return 5;
  if (one.subject.name.empty()) return 2;
  // The table already shows how much the times vary, and nothing else shows the other warnings.
  return one.check == "noise" || one.check == "outliers" || one.check == "drift" ? 4 : 3;
}

}  // namespace

std::string tone_of(results::Status status) { return is_failure(status) ? "error" : "info"; }

Note note_of(const results::Finding& finding, const Subject& subject) {
  const std::string severity = value::name_of(finding.severity);
  return {severity, severity, finding.check, finding.message, subject};
}

std::vector<Note> notes_of(const results::Case& result, const Subject& subject) {
  std::vector<Note> notes;
  if (result.status != results::Status::ok) {
    notes.push_back({tone_of(result.status), value::name_of(result.status), "", result.message,
                     subject, result.stderr_tail});
  }
  for (const results::Finding& finding : result.findings)
    notes.push_back(note_of(finding, subject));
  return notes;
}

std::vector<Note> notes_of(const results::Results& run) {
  std::vector<Note> notes;
  notes.reserve(run.findings.size());
  for (const results::Finding& finding : run.findings) {
    notes.push_back(note_of(finding));
    // What an analyzer has to say of the whole run is usually the answer that the reader came for.
    if (finding.severity == results::Severity::info && finding.check != "resumed")
      notes.back().tone = "conclusion";
  }
  for (std::size_t i = 0; i < run.cases.size(); ++i)
    std::ranges::move(notes_of(run.cases[i], {run.cases[i].id, i}), std::back_inserter(notes));
  // The first of a group stands for the rest, so that should be the worst.
  const auto noise = std::ranges::stable_partition(
      notes, [](const Note& one) { return one.check != "noise" || one.subject.name.empty(); });
  std::ranges::stable_sort(noise, std::greater{}, [&](const Note& one) {
    const auto& time = run.cases[one.subject.index].time;
    return time ? time->margin().value_or(Ratio{}).fraction : 0;
  });
  return notes;
}

std::vector<std::vector<Note>> grouped(std::vector<Note> notes) {
  std::ranges::stable_sort(notes, {}, rank);
  std::vector<std::vector<Note>> groups;
  std::map<std::tuple<int, std::string, std::string>, std::size_t> index_of;
  for (Note& one : notes) {
    const auto [entry, is_new] =
        index_of.try_emplace({rank(one), one.kind, one.check}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(std::move(one));
  }
  return groups;
}

}  // namespace harness::reporters
