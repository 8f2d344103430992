// The shells' scripts know no command or flag. They ask the program at each Tab, and get a line
// that says which paths to offer, and then a line for each word, with its help after a tab.
#include <array>
#include <cstdio>
#include <map>
#include <stdexcept>

#include "base/text.hpp"
#include "cli/candidates.hpp"
#include "cli/commands.hpp"
#include "cli/workspace.hpp"

namespace harness::cli {
namespace {

constexpr std::string_view bash = R"bash(# shellcheck shell=bash
_harness() {
  # Bash breaks COMP_WORDS at each = and :, and replaces only what follows the last of them, $2.
  local line=${COMP_LINE:0:COMP_POINT} words paths word
  # shellcheck disable=SC2162 # an escaped space is part of its word
  read -a words <<<"$line"
  [[ -z $2 && $line == *[[:space:]] ]] && words+=("")
  local kept=
  [[ ${words[*]: -1} == *[=:]"$2" ]] && kept=${words[*]: -1} && kept=${kept%"$2"}
  COMPREPLY=()
  {
    read -r paths
    while IFS=$'\t' read -r word _; do COMPREPLY+=("${word#"$kept"}"); done
  } < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
  if [[ $paths == none ]]; then
    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace
  elif [[ $paths == folders ]]; then
    compopt -o dirnames
  elif ((${#COMPREPLY[@]} == 0)); then
    compopt -o default
  else
    compopt -o filenames
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$2")
  fi
  return 0
}
complete -F _harness harness)bash";

constexpr std::string_view zsh = R"zsh(#compdef harness
_harness() {
  local line result=1
  local -a lines whole unfinished
  lines=("${(@f)$(${~${(Q)words[1]}} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  for line in "${(@)lines[2,-1]}"; do
    if [[ ${line%%$'\t'*} == *= ]]; then
      unfinished+=("${line%%$'\t'*}")
    else
      whole+=("${${line//:/\\:}/$'\t'/:}")
    fi
  done
  _describe harness whole && result=0
  compadd -S '' -a unfinished && result=0
  compset -P '*='
  case $lines[1] in
    files) _files && result=0 ;;
    folders) _files -/ && result=0 ;;
  esac
  return result
}
if [[ $funcstack[1] == _harness ]]; then _harness "$@"; else compdef _harness harness; fi)zsh";

constexpr std::string_view fish = R"fish(function __harness_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    set -l lines ($program __complete $words "$typed" 2>/dev/null)
    string join \n -- $lines[2..-1]
    set -l kept (string match -r '^.*=' -- "$typed")
    set -l start (string replace -r '^.*=' '' -- "$typed")
    # Fish offers paths for a command that it doesn't know.
    switch "$lines[1]"
        case files
            complete -C "__harness_path $start" | string replace -r -- '^' "$kept"
        case folders
            complete -C "__harness_path $start" | string match -e -r '/$' | string replace -r -- '^' "$kept"
    end
end
complete -c harness -f -a '(__harness_complete)')fish";

struct CompletionOptions {
  std::string shell;

  void add_to(Command& command) {
    command.option("SHELL", "bash|zsh|fish", shell, "The shell").required();
  }
};

gate::ExitStatus completion(const CompletionOptions& options) {
  const std::map<std::string, std::string_view> scripts{
      {"bash", bash}, {"zsh", zsh}, {"fish", fish}};
  if (!scripts.contains(options.shell)) {
    throw std::invalid_argument("there is no completion for '" + options.shell +
                                "'; choose bash, zsh or fish");
  }
  print(scripts.at(options.shell));
  return gate::ExitStatus::fine;
}

}  // namespace

void add_completion(Program& program) {
  program.add("completion", completion, "Print a shell's completion script",
              {{R"sh(eval "$(harness completion bash)")sh", "In ~/.bashrc"},
               {R"sh(eval "$(harness completion zsh)")sh", "In ~/.zshrc, after compinit"},
               {"harness completion fish | source", "In ~/.config/fish/config.fish"}});
}

gate::ExitStatus complete(const std::vector<std::string>& words) {
  const auto [paths, candidates] = candidates_for(words);
  std::puts(std::array{"none", "files", "folders"}.at(static_cast<std::size_t>(paths)));
  for (const auto& [word, help] : candidates) {
    const std::string line =
        base::one_line(word) + (help.empty() ? "" : '\t' + base::one_line(help));
    std::puts(line.c_str());
  }
  return gate::ExitStatus::fine;
}

}  // namespace harness::cli
