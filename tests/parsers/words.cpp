// A command line's words, and the start of the script that it names.
#include <filesystem>

#include "base/programs.hpp"
#include "parser.hpp"

namespace parsers {
namespace {

using harness::base::split_words;

std::string quoted(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += " '";
    for (const char c : word) line += c == '\'' ? R"('\'')" : std::string(1, c);
    line += '\'';
  }
  return line;
}

std::string sample(Choices& choices) {
  return choices.word({"#!/usr/bin/env", "#!", "a\\ b", R"("\"")"}) +
         quoted({choices.text(), choices.text()});
}

bool check(std::string_view bytes) {
  const auto file = scratch_file("script", bytes);
  permissions(file, std::filesystem::perms::owner_all);
  expect(harness::base::why_cant_start(file) || bytes.starts_with("#!") ||
             bytes.starts_with("\177ELF"),
         "only a script or a program can start");
  const auto words = split_words(bytes);
  expect(!words || split_words(quoted(*words)) == words, "quoting gives the same words");
  return words.has_value();
}

const bool added = add({"words", sample, check, {}, {}});

}  // namespace
}  // namespace parsers
