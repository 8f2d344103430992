#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "platform/signals.hpp"
#include "revisions/build_record.hpp"
#include "suite/diagnostics.hpp"

namespace harness::cli {
namespace {

// CLI11 reads a value such as [a,b] as a list, and would make "a" of the command `[ a ]`. So a word
// that ends in a bracket gets a NUL, which no word can have, for as long as CLI11 has it.
std::string shielded(const std::string& word) { return word.ends_with(']') ? word + '\0' : word; }

std::string unshielded(std::string word) {
  if (word.ends_with('\0')) word.pop_back();
  return word;
}

// Not a footer, since newer versions of CLI11 reflow those.
class HelpWithExamples : public CLI::Formatter {
 public:
  explicit HelpWithExamples(std::vector<Example> examples) : examples_(std::move(examples)) {}

  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    std::string text = Formatter::make_help(app, std::move(name), mode);
    text.erase(text.find_last_not_of('\n') + 1) += "\n\nEXAMPLES:";
    for (const auto& [line, purpose] : examples_)
      text += fmt::format("\n  # {}\n  {}\n", purpose, line);
    return text;
  }

 private:
  std::vector<Example> examples_;
};

Syntax syntax_of(const CLI::App& command) {
  Syntax syntax{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // hidden
    Argument argument{.form = option->get_expected_min() > 0 ? option->get_type_name() : "",
                      .help = option->get_description(),
                      .repeats = option->get_expected_max() > 1};
    for (const std::string& name : option->get_lnames()) argument.flags.push_back("--" + name);
    for (const std::string& name : option->get_snames()) argument.flags.push_back('-' + name);
    syntax.arguments.push_back(std::move(argument));
  }
  for (const CLI::App* inner : command.get_subcommands({}))
    syntax.commands.push_back(syntax_of(*inner));
  return syntax;
}

}  // namespace

Option Option::required() { return Option(option_->required()); }
Option Option::hidden() { return Option(option_->group("")); }
Option Option::needs(const std::string& flag) { return Option(option_->needs(flag)); }
Option Option::excludes(const std::string& flag) { return Option(option_->excludes(flag)); }

Option Command::flag(const std::string& name, bool& value, const std::string& help) {
  return Option(app_.add_flag(name, value, help));
}

Option Command::option(const std::string& name, const std::string& form, std::string& value,
                       const std::string& help) {
  const auto take = [&value](const std::string& text) { value = unshielded(text); };
  return Option(app_.add_option_function<std::string>(name, take, help)->type_name(form));
}

// Given as it is, an optional would take an empty value, such as an unset variable's, for none.
Option Command::option(const std::string& name, const std::string& form,
                       std::optional<std::string>& value, const std::string& help) {
  const auto take = [&value](const std::string& text) { value = unshielded(text); };
  return Option(app_.add_option_function<std::string>(name, take, help)->type_name(form));
}

Option Command::option(const std::string& name, const std::string& form,
                       std::vector<std::string>& values, const std::string& help) {
  return each(name, form, [&values](const std::string& text) { values.push_back(text); }, help);
}

// A flag takes one value each time, so that it never swallows the suite's name.
Option Command::each(const std::string& name, const std::string& form,
                     const std::function<void(const std::string&)>& take, const std::string& help) {
  const auto take_all = [take](const auto& values) {
    std::ranges::for_each(values, take, unshielded);
  };
  return Option(app_.add_option_function<std::vector<std::string>>(name, take_all, help)
                    ->type_name(form)
                    ->allow_extra_args(!name.starts_with('-')));
}

Option Command::group(const std::string& name, const std::string& form,
                      std::vector<std::vector<std::string>>& values, const std::string& help) {
  const auto size = static_cast<int>(std::ranges::count(form, ' ')) + 1;
  const auto take = [&values, size](std::vector<std::string> all) {
    std::ranges::transform(all, all.begin(), unshielded);
    for (auto first = all.begin(); all.end() - first >= size; first += size)
      values.emplace_back(first, first + size);
  };
  return Option(app_.add_option_function<std::vector<std::string>>(name, take, help)
                    ->type_name(form)
                    ->type_size(size)
                    ->allow_extra_args(false));
}

// Without that, CLI11 would hand what follows a `--` back to the program once the first word is in.
void Command::rest(const std::string& name, std::vector<std::string>& words,
                   const std::string& help) {
  option(name, "CMD", words, help).required();
  app_.positionals_at_end();
}

Program::Program()
    : app_(std::make_unique<CLI::App>(
          "Measures ML workloads: how long they take, and where the time goes.", "harness")) {
  app_->set_version_flag("--version", "harness " HARNESS_VERSION);
  app_->require_subcommand(0, 1);
  app_->formatter(std::make_shared<HelpWithExamples>(std::vector<Example>{
      {"harness run quick", "Run a bundled suite"},
      {"harness time 'gzip -1 -c data' 'gzip -9 -c data'", "See which command is faster"},
      {"harness profile -- python train.py", "See why a training script is slow"},
      {"harness new mine", "Start a benchmark of your own"},
      {"harness run --help", "See a command's options and examples"}}));
  for (const auto add_one : {add_run, add_time, add_profile, add_ab, add_bisect, add_history,
                             add_compare, add_merge, add_report, add_list, add_check, add_plugins,
                             add_new, add_setup, add_doctor, add_completion}) {
    add_one(*this);
  }
}

Program::~Program() = default;

Command Program::add_command(const char* name, Action action, const char* help,
                             std::vector<Example> examples) {
  return {*app_->add_subcommand(name, help)
               ->formatter(std::make_shared<HelpWithExamples>(std::move(examples)))
               ->callback([this, action = std::move(action)] { chosen_ = action; }),
          arguments_};
}

Syntax Program::syntax() const { return syntax_of(*app_); }

gate::ExitStatus Program::run(int count, const char* const* words) {
  const std::string first = count > 1 ? words[1] : "-";
  if (count > 1) arguments_.assign(words + 2, words + count);
  suite::Names names;
  for (const Syntax& command : syntax().commands) names.push_back(command.name);
  if (first == "__complete") {
    chosen_ = [this] { return complete(arguments_); };  // a half-typed line can't be parsed
  } else if (first == "__record-link" && count > 2) {
    revisions::record_link(arguments_);
    return gate::ExitStatus::fine;
  } else if (!first.starts_with('-') && std::ranges::count(names, first) == 0) {
    std::cerr << "harness: error: unknown command '" << first << "'" << suite::suggest(first, names)
              << '\n';
    return gate::ExitStatus::bad_input;
  } else {
    try {
      std::vector<std::string> reversed;
      for (int i = count - 1; i > 0; --i) reversed.push_back(shielded(words[i]));
      app_->parse(reversed);
    } catch (const CLI::ParseError& error) {
      return app_->exit(error) == 0 ? gate::ExitStatus::fine : gate::ExitStatus::bad_input;
    }
  }
  if (!chosen_) {
    std::cerr << app_->help();
    return gate::ExitStatus::bad_input;
  }
  platform::catch_signals();
  return chosen_();
}

}  // namespace harness::cli
