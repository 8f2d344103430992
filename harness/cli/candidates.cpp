#include "cli/candidates.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "cli/parser.hpp"
#include "cli/workspace.hpp"

namespace harness::cli {
namespace {

using protocol::Role;

// Under the shortest names that a suite could call them. Only a plugin knows its roles, so each
// one is loaded, in a worker.
std::vector<Candidate> components_of(Role role) {
  Workspace workspace;
  std::vector<Candidate> found;
  for (const std::string& name : workspace.catalog.names()) {
    const suite::Plugin* plugin = workspace.find_plugin(name);
    if (plugin == nullptr) continue;
    const auto& components = plugin->description.components;
    const bool is_alone = std::ranges::count(components, role, &protocol::Component::role) == 1;
    for (const protocol::Component& component : components) {
      if (component.role != role) continue;
      const bool is_implied = is_alone || component.name == name;
      found.push_back({is_implied ? name : name + '/' + component.name, component.help});
    }
  }
  return found;
}

std::vector<Candidate> plain(const std::vector<std::string>& names, const std::string& help = "") {
  std::vector<Candidate> found;
  found.reserve(names.size());
  for (const std::string& name : names) found.push_back({name, help});
  return found;
}

std::vector<Candidate> measuring_rules() {
  std::vector<Candidate> found;
  const results::Rules rules;
  results::Rules::fields(
      rules, [&](const std::string& key, const auto&) { found.push_back({key + '=', ""}); });
  return found;
}

Candidates values_of(const std::string& form, const std::string& typed) {
  if (form == "FILE" || form == "PATH" || form == "CMD") return {Paths::files};
  if (form == "DIR") return {Paths::folders};
  if (form == "SUITE")
    return {Paths::files, plain(Workspace().bundled_suites(), "A bundled suite")};
  if (form.find('=') != std::string::npos && typed.find('=') != std::string::npos)
    return {form == "RULE=VALUE" ? Paths::none : Paths::files};
  if (form == "RULE=VALUE") return {.words = measuring_rules()};
  if (form == "REPORTER[=FILE]") return {.words = components_of(Role::reporter)};
  if (form == "CHECKER") return {.words = components_of(Role::checker)};
  if (form == "PLUGIN") return {.words = plain(Workspace().catalog.names())};
  if (form.find('|') != std::string::npos) return {.words = plain(base::split(form, '|'))};
  return {};
}

const Argument* find_flag(const Syntax& command, const std::string& flag) {
  const auto found = std::ranges::find_if(command.arguments, [&](const Argument& argument) {
    return std::ranges::count(argument.flags, flag) > 0;
  });
  return found == command.arguments.end() ? nullptr : &*found;
}

// The argument whose value comes after `words`: a flag's, or else the next by position.
const Argument* awaited(const Syntax& command, std::span<const std::string> words) {
  const Argument* flag = nullptr;
  std::size_t position = 0;
  for (const std::string& word : words) {
    if (std::exchange(flag, nullptr) != nullptr) continue;
    if (!word.starts_with('-')) {
      ++position;
    } else if (const Argument* named = find_flag(command, word);
               named != nullptr && !named->form.empty()) {
      flag = named;
    }
  }
  if (flag != nullptr) return flag;
  for (const Argument& argument : command.arguments) {
    if (argument.flags.empty() && (position-- == 0 || argument.repeats)) return &argument;
  }
  return nullptr;
}

Candidates flags_of(const Syntax& command) {
  Candidates found;
  for (const Argument& argument : command.arguments)
    std::ranges::move(plain(argument.flags, argument.help), std::back_inserter(found.words));
  return found;
}

Candidates within(const Syntax& command, std::span<const std::string> before,
                  const std::string& typed) {
  const Argument* next = awaited(command, before);
  const bool is_value_of_flag = next != nullptr && !next->flags.empty();
  if (is_value_of_flag || (next != nullptr && !typed.starts_with('-')))
    return values_of(next->form, typed);

  const std::size_t equals = typed.find('=');
  if (equals == std::string::npos) return flags_of(command);
  const Argument* joined = find_flag(command, typed.substr(0, equals));
  if (joined == nullptr) return {};
  Candidates found = values_of(joined->form, typed.substr(equals + 1));
  for (Candidate& candidate : found.words) candidate.word.insert(0, typed, 0, equals + 1);
  return found;
}

}  // namespace

Candidates candidates_for(std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  const std::string& typed = words.back();
  const Syntax program = Program().syntax();
  Candidates found;
  if (words.size() > 1) {
    const auto command = std::ranges::find(program.commands, words.front(), &Syntax::name);
    if (command != program.commands.end())
      found = within(*command, std::span(words).subspan(1, words.size() - 2), typed);
  } else if (typed.starts_with('-')) {
    found = flags_of(program);
  } else {
    for (const Syntax& command : program.commands)
      found.words.push_back({command.name, command.help});
  }
  std::erase_if(found.words, [&](const Candidate& one) { return !one.word.starts_with(typed); });
  return found;
}

}  // namespace harness::cli
