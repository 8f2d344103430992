#include "console/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"

namespace harness::reporters {
namespace {

// What a warning says about the machine, or null if it isn't about that. A trend within most of a
// case's processes is the body's own.
const char* symptom_of(const Note& note) {
  if (note.tone != "warning" || note.subject.name.empty()) return nullptr;
  if (note.check == "noise") return "a wide interval";
  if (note.check == "outliers") return "slow outliers";
  if (note.check == "warmup") return "a warm-up that never settled";
  return note.check == "drift" && !note.message.starts_with("samples") ? "drift" : nullptr;
}

}  // namespace

std::vector<Note> without_repeats(const std::vector<Note>& notes) {
  constexpr std::size_t max_named = 3;
  std::vector<Note> kept;
  std::vector<std::size_t> counts;
  std::map<std::tuple<std::string, std::string, std::string, std::string>, std::size_t> index_of;
  std::map<std::string, std::string> shown_for;
  for (const Note& note : notes) {
    const auto [entry, is_new] =
        index_of.try_emplace({note.kind, note.check, note.message, note.output}, kept.size());
    if (!is_new) {
      if (++counts[entry->second] <= max_named)
        kept[entry->second].subject.name += ", " + note.subject.name;
      continue;
    }
    kept.push_back(note);
    counts.push_back(1);
    if (base::trim(note.output).empty()) continue;
    if (const auto [first, is_first] = shown_for.emplace(note.output, note.subject.name); !is_first)
      kept.back().output = fmt::format("(with the same standard error as {})", first->second);
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (counts[i] > max_named)
      kept[i].subject.name += fmt::format(" and {} more", counts[i] - max_named);
  }
  return kept;
}

std::vector<Note> with_noise_summed_up(std::vector<Note> notes, const results::Results& run) {
  std::map<std::string, std::size_t> symptoms;
  std::set<std::size_t> cases;
  for (const Note& note : notes) {
    if (const char* symptom = symptom_of(note)) {
      ++symptoms[symptom];
      cases.insert(note.subject.index);
    }
  }
  const auto busy = std::ranges::find(notes, "busy-machine", &Note::check);
  if (cases.empty() || (cases.size() == 1 && busy == notes.end())) return notes;

  std::vector<std::string> parts;
  parts.reserve(symptoms.size());
  for (const auto& [symptom, count] : symptoms)
    parts.push_back(fmt::format("{} with {}", count, symptom));
  const std::string summary =
      fmt::format("{} of {} cases had noisy times: {}. --details says which", cases.size(),
                  run.cases.size(), fmt::join(parts, ", "));
  if (busy == notes.end()) {
    notes.push_back(
        {"warning", "warning", "noise",
         summary + "; raise 'max_time', pin them with 'cpus', or use a quieter machine"});
  } else {
    busy->message += ". " + summary;
  }
  std::erase_if(notes, [](const Note& note) { return symptom_of(note) != nullptr; });
  return notes;
}

}  // namespace harness::reporters
