// The journal, as --resume finds it after a run was cut off.
#include "experiment/journal.hpp"

#include <algorithm>

#include "arbitrary.hpp"
#include "base/files.hpp"
#include "base/log.hpp"

namespace {
std::size_t warnings = 0;
}  // namespace

void harness::base::log(Level level, std::string_view /*message*/) {
  if (level == Level::warning) ++warnings;
}

namespace parsers {
namespace {

using harness::base::read_file;
using harness::experiment::Journal;
using harness::experiment::JournalEntry;
using harness::value::encode_json;

std::string sample(Choices& choices) {
  const auto file = scratch_file("journal", "");
  Journal journal(file);
  journal.start_afresh();
  do {
    journal.append(arbitrary<JournalEntry>(choices));
  } while (choices.one_in(2));
  return read_file(file);
}

// A line for each.
std::string entries_of(Journal& journal) {
  std::string lines;
  journal.replay([&](const JournalEntry& entry) { lines += encode_json(entry) + '\n'; });
  return lines;
}

// The whole lines after the first.
std::string body_of(const std::string& text) {
  return text.substr(0, text.rfind('\n') + 1).substr(text.find('\n') + 1);
}

bool check(std::string_view bytes) {
  const auto file = scratch_file("journal", bytes);
  Journal journal(file);
  warnings = 0;
  std::string entries;
  try {
    entries = entries_of(journal);
  } catch (const std::runtime_error& error) {
    expect(std::string_view(error.what()).find("isn't a journal") != std::string_view::npos,
           "only a foreign file is refused");
    expect_same(read_file(file), bytes);
    return false;
  }
  const JournalEntry next{.id = "next"};
  journal.append(next);
  expect_same(entries_of(journal), entries + encode_json(next) + '\n');
  return warnings == 0;
}

void any_truncation_gives_a_prefix(Choices& choices) {
  const std::string whole = sample(choices);
  const std::size_t end = whole.find('\n', choices.below(whole.size()));
  const std::string cut =
      whole.substr(0, choices.among({end, end + 1, choices.below(whole.size())}));
  Journal journal(scratch_file("journal", cut));
  warnings = 0;
  expect_same(entries_of(journal), body_of(cut));
  expect(warnings == 0, "a line that was cut short needs no warning");
}

void a_damaged_line_costs_only_itself(Choices& choices) {
  const std::string whole = sample(choices);
  const std::size_t at = whole.find('\n', choices.below(whole.size())) + 1;
  const std::string line = encode_json(arbitrary<JournalEntry>(choices));
  const std::string damaged = line.substr(0, choices.below(line.size())) + '\n';
  Journal journal(scratch_file("journal", std::string(whole).insert(at, damaged)));
  warnings = 0;
  expect_same(entries_of(journal), body_of(whole));
  expect(warnings == 1, "it gets one warning");
}

const bool added = add({"journal",
                        sample,
                        check,
                        {{"any_truncation_gives_a_prefix", any_truncation_gives_a_prefix},
                         {"a_damaged_line_costs_only_itself", a_damaged_line_costs_only_itself}},
                        {}});

}  // namespace
}  // namespace parsers
