#include "command.hpp"

#include <fmt/format.h>

#include "base/programs.hpp"
#include "program/program.hpp"

namespace harness::command {

Command::Command(const Value& given, const std::vector<std::string>& shell)
    : name_(given.name()), uses_shell_(!given.is_list() && !shell.empty()) {
  const std::string line = given.is_list() ? "" : given.as<std::string>();
  const auto words =
      given.is_list() ? given.as<std::vector<std::string>>() : base::split_words(line);
  if (words && words->empty())
    throw Error(fmt::format("'{}' is empty; give it a program to run", name_));
  if (words) program_ = words->front();
  if (uses_shell_) {
    launch_.command = shell;
    launch_.command.insert(launch_.command.end(), {"-c", line});
  } else if (words) {
    launch_.command = *words;
  } else {
    throw Error(fmt::format("a quote is never closed in '{}'", name_));
  }
}

std::string Command::describe_exit(int status) const {
  const auto cause = means_not_started(status) ? base::why_cant_start(program_) : std::nullopt;
  return fmt::format("exited with status {}{}", status,
                     cause ? fmt::format(": can't start '{}': {}", program_, *cause) : "");
}

void Command::run_untimed() const try {
  if (const int status = programs::run_to_end(launch_, false).status; status != 0)
    throw Error("the command " + describe_exit(status));
} catch (const Error& error) {
  throw Error(fmt::format("in '{}', {}", name_, error.what()));
}

}  // namespace harness::command
