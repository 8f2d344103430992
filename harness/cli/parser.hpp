// The command line's grammar: how a command declares its options, and the same as plain data.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gate/exit_status.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's
class App;
class Option;
}  // namespace CLI

namespace harness::cli {

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  Option hidden();
  Option needs(const std::string& flag);
  Option excludes(const std::string& flag);

 private:
  CLI::Option* option_;
};

// A name without dashes goes by its position. `form` stands for the value in the help, and tells
// completion what to offer: candidates.cpp has the forms that it knows.
class Command {
 public:
  Command(CLI::App& app, const std::vector<std::string>& typed) : arguments(typed), app_(app) {}

  Option flag(const std::string& name, bool& value, const std::string& help);
  Option option(const std::string& name, const std::string& form, std::string& value,
                const std::string& help);
  Option option(const std::string& name, const std::string& form, std::optional<std::string>& value,
                const std::string& help);
  // These can be repeated.
  Option option(const std::string& name, const std::string& form, std::vector<std::string>& values,
                const std::string& help);
  Option each(const std::string& name, const std::string& form,
              const std::function<void(const std::string&)>& take, const std::string& help);

  // It takes a value for each word of `form`.
  Option group(const std::string& name, const std::string& form,
               std::vector<std::vector<std::string>>& values, const std::string& help);

  // Another program's command line, with its own options.
  void rest(const std::string& name, std::vector<std::string>& words, const std::string& help);

  const std::vector<std::string>& arguments;  // all that follows the command, as it was typed

 private:
  CLI::App& app_;
};

struct Example {
  const char* line;
  const char* purpose;
};

struct Argument {
  std::vector<std::string> flags;  // with their dashes; none if it goes by its position
  std::string form;                // empty if it takes no value
  std::string help;
  bool repeats = false;
};

struct Syntax {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::vector<Syntax> commands;
};

class Program {
 public:
  // With all the commands of commands.hpp.
  Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // `Options` declares itself, in `void add_to(Command&)`.
  template <class Options>
  void add(const char* name, gate::ExitStatus (*action)(const Options&), const char* help,
           std::vector<Example> examples) {
    const auto options = std::make_shared<Options>();
    Command command =
        add_command(name, [=] { return action(*options); }, help, std::move(examples));
    options->add_to(command);
  }

  [[nodiscard]] Syntax syntax() const;

  // Runs the command that `words` name, or prints the help or what is wrong with them. An exception
  // from a command is the user's mistake.
  gate::ExitStatus run(int count, const char* const* words);

 private:
  using Action = std::function<gate::ExitStatus()>;

  Command add_command(const char* name, Action action, const char* help,
                      std::vector<Example> examples);

  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> arguments_;
  Action chosen_;
};

}  // namespace harness::cli
