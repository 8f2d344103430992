// The members of Entries that read what a case runs in: its variables and its Python.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "suite/entries.hpp"

namespace harness::suite {
namespace {

bool looks_secret(const std::string& name) {
  constexpr auto words = std::to_array<std::string_view>(
      {"token", "secret", "password", "passwd", "key", "apikey", "credential", "credentials"});
  return std::ranges::any_of(
      base::split(base::lower_case(name), '_'),
      [&](const std::string& word) { return std::ranges::count(words, word) > 0; });
}

}  // namespace

Loading Entries::read_loading(const Node& entry, const Node& combination) {
  Loading loading{.timeout = read_rules(entry, combination, nullptr).timeout, .folder = folder_};
  for (const Node* level : {&document_, &defaults_, &entry, &std::as_const(command_line_)}) {
    for (const Node& variable : (*level)["env"].children) {
      const auto is_axis = [&](const Node& axis) { return mentions(variable, axis.key); };
      if (std::ranges::none_of(combination.children, is_axis))
        loading.env[variable.key] = variables_.expand(variable).text;
    }
  }
  return loading;
}

void Entries::read_env(const Node& entry, const Node& combination, Case& result) {
  for (const Node* level : {&document_, &defaults_, &entry, &std::as_const(command_line_)}) {
    const Node env = variables_.expand((*level)["env"], combination);
    if (!diagnostics_.expect(env, Node::Kind::map, "env")) continue;
    for (const Node& variable : env.children) {
      if (variable.key.empty() || variable.key.find('=') != std::string::npos) {
        diagnostics_.add(variable.key_place,
                         fmt::format("'{}' can't name an environment variable; write NAME: VALUE",
                                     variable.key));
      } else if (!variable.is(Node::Kind::scalar)) {
        diagnostics_.wrong_type(variable, variable.key, "text (\"\" for none)");
      }
      result.env[variable.key] = variable.text;
      const bool hide = !variable.public_text && looks_secret(variable.key);
      result.shown_env[variable.key] = hide ? "(hidden)" : variable.shown();
    }
  }
}

bool Entries::has_python_axis(const Node& entry, const Node& combination) const {
  for (const Node* level : {&entry, &defaults_, &document_}) {
    const Node& written = (*level)["python"];
    if (!written.is(Node::Kind::scalar)) continue;
    return std::ranges::any_of(combination.children, [&](const Node& axis) {
      return written.text.find("${" + axis.key + "}") != std::string::npos;
    });
  }
  return false;
}

void Entries::read_python(const Node& entry, const Node& combination, Case& result) {
  const protocol::Component* component = result.benchmark.component;
  result.in_python = component != nullptr &&
                     (component->in_python ||
                      (component->in_python_for_py_source && result.benchmark.has_python_source));
  // From the strongest to the weakest.
  for (const Node* level : {&std::as_const(command_line_), &entry, &defaults_, &document_}) {
    const Node& written = (*level)["python"];
    const Node given = level == &command_line_ ? written : variables_.expand(written, combination);
    if (!diagnostics_.expect(given, Node::Kind::scalar, "python")) continue;
    result.python = &catalog_.find_python(given.text, given.place.source->folder);
    result.has_own_python = true;
    result.shown_python = given.public_text.value_or(result.python->executable);
    if (!result.python->problem.empty()) {
      diagnostics_.add(
          given.place,
          !given.public_text
              ? result.python->problem
              : fmt::format("can't use the Python {}; `harness doctor --python PATH` says why",
                            given.shown()));
    }
    if (level == &command_line_ && has_python_axis(entry, combination)) {
      diagnostics_.add(
          given.place,
          "this would replace the Python of a matrix axis, whose value would stay in the "
          "cases' ids; use --filter, or a variable in the axis");
    }
    return;
  }
  result.python = &catalog_.default_python(result.in_python);
  result.shown_python = result.python->executable;
  if (result.in_python && !result.skip_reason && !result.python->problem.empty()) {
    result.skip_reason = {
        .status = results::Status::skipped,
        .message = result.python->problem + "; choose a Python with --python PATH"};
  }
}

}  // namespace harness::suite
