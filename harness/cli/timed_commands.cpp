#include "cli/timed_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "base/programs.hpp"
#include "base/text.hpp"
#include "suite/matrix.hpp"
#include "suite/series.hpp"

namespace harness::cli {
namespace {

using Values = std::vector<std::string>;
using Combination = std::map<std::string, std::string>;

// A backslash keeps a comma, or another backslash.
Values split_list(const std::string& text) {
  Values values(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ',') {
      values.emplace_back();
      continue;
    }
    if (text[at] == '\\' && (text[at + 1] == ',' || text[at + 1] == '\\')) ++at;
    values.back() += text[at];
  }
  return values;
}

Values scan(const std::string& first, const std::string& last, const std::string& step) {
  suite::Node axis = suite::to_node(value::Map{{"range", value::List{first, last, step}}},
                                    suite::option_place("--parameter-scan"));
  suite::Diagnostics diagnostics;
  suite::expand_series(axis, diagnostics);
  if (!diagnostics.empty()) {
    throw std::invalid_argument(fmt::format(
        "--parameter-scan needs numbers, and a step that leads to the last in at most {} values; "
        "{} to {} by {} isn't that",
        suite::max_cases, first, last, step));
  }
  Values values;
  for (const suite::Node& item : axis.children) values.push_back(item.text);
  return values;
}

std::vector<Combination> combinations_of(const CommandLines& lines) {
  std::vector<Combination> all(1);
  const auto add = [&](const std::string& name, const Values& values) {
    if (all.front().contains(name))
      throw std::invalid_argument(fmt::format("the parameter '{}' is given twice", name));
    if (all.size() * values.size() * lines.commands.size() > suite::max_cases)
      throw std::invalid_argument(
          fmt::format("the parameters make over {} cases", suite::max_cases));
    std::vector<Combination> more;
    for (const std::string& text : values) {  // the first variable changes fastest, as in hyperfine
      for (Combination one : all) {
        one[name] = text;
        more.push_back(one);
      }
    }
    all = std::move(more);
  };
  for (const Values& list : lines.lists) add(list[0], split_list(list[1]));
  for (const Values& one : lines.scans) add(one[0], scan(one[1], one[2], lines.step.value_or("1")));
  return all;
}

// In one pass, so that a value with braces stays as it is. It adds the variables that it met.
std::string substituted(const std::string& text, const Combination& values,
                        std::set<std::string>& used) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = text[at] == '{' ? text.find('}', at) : std::string::npos;
    const auto found =
        end == std::string::npos ? values.end() : values.find(text.substr(at + 1, end - at - 1));
    if (found == values.end()) {
      result += text[at];
    } else {
      result += found->second;
      used.insert(found->first);
      at = end;
    }
  }
  return result;
}

TimedCommand case_of(const CommandLines& lines, std::size_t index, const Combination& values,
                     std::set<std::string>& used) {
  const std::string& line = lines.commands[index % lines.commands.size()];
  if (base::trim(line).empty()) throw std::invalid_argument("a command is empty");
  TimedCommand made{.command = substituted(line, values, used)};
  std::string name = line;
  for (const auto& [option, texts] : lines.others) {
    // One name is that of the first command only.
    const bool is_anothers =
        option == "command-name" && texts.size() == 1 && index % lines.commands.size() > 0;
    if (texts.empty() || is_anothers) continue;
    const std::string& text = texts[index % texts.size()];
    made.others[option] = substituted(text, values, used);
    if (option == "command-name") name = text;
  }
  made.others.erase("command-name");
  std::set<std::string> in_id;
  made.id = substituted(name, values, in_id);
  for (const auto& [variable, text] : values) {
    if (!in_id.contains(variable)) made.id += fmt::format(" ({}={})", variable, text);
  }
  return made;
}

}  // namespace

std::vector<TimedCommand> expand(const CommandLines& lines) {
  const std::vector<Combination> combinations = combinations_of(lines);
  const std::size_t count = combinations.size() * lines.commands.size();
  for (const auto& [option, texts] : lines.others) {
    if (texts.size() <= 1 || texts.size() == lines.commands.size() || texts.size() == count)
      continue;
    throw std::invalid_argument(
        fmt::format("--{} is given {} times; give it once, or once for each of the {} commands",
                    option, texts.size(), count));
  }
  std::vector<TimedCommand> cases;
  std::set<std::string> used, ids;
  for (std::size_t index = 0; index < count; ++index) {
    TimedCommand made = case_of(lines, index, combinations[index / lines.commands.size()], used);
    const std::string stem = made.id;
    for (int copy = 2; !ids.insert(made.id).second; ++copy)
      made.id = fmt::format("{} #{}", stem, copy);
    cases.push_back(std::move(made));
  }
  for (const auto& [variable, text] : combinations.front()) {
    if (!used.contains(variable))
      throw std::invalid_argument(
          fmt::format("no command has {{{}}}, where its values go", variable));
  }
  return cases;
}

// A first word that is no program may be one of the shell's own, or a variable's assignment. `time`
// may be either, and the shell's isn't the program.
bool needs_shell(const std::string& line) {
  if (line.find_first_of("|&;<>()$`\\*?[]{}#~!\n") != std::string::npos) return true;
  const auto words = base::split_words(line);
  return !words || words->empty() || words->front() == "time" ||
         !base::find_program(words->front()) || base::why_cant_start(words->front());
}

}  // namespace harness::cli
