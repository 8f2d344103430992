// From the commands and parameters of `harness time` to its cases.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace harness::cli {

struct CommandLines {
  std::vector<std::string> commands;
  // By option, without its dashes. Each is given once, or for each command, or for each case.
  std::map<std::string, std::vector<std::string>> others;
  std::vector<std::vector<std::string>> lists;  // each a variable, and its values with commas
  std::vector<std::vector<std::string>> scans;  // each a variable, its first value and its last
  std::optional<std::string> step;
};

struct TimedCommand {
  std::string id;
  std::string command;
  std::map<std::string, std::string> others;
};

// One for each command and combination of values, with {VARIABLE} replaced. No two have the same
// id. Throws std::invalid_argument.
std::vector<TimedCommand> expand(const CommandLines& lines);

// Whether it would do anything else if it were only split into words.
bool needs_shell(const std::string& line);

}  // namespace harness::cli
