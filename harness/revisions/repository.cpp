#include "revisions/repository.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

#include "base/text.hpp"

namespace harness::revisions {

namespace fs = std::filesystem;

Repository Repository::around(const fs::path& folder, const platform::Guardian& guardian) {
  // A git hook has these set. They would point every git command, a build's too, at the user's own
  // index and branches.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                           "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}) {
    ::unsetenv(name);
  }
  const Finished found = Repository(folder, guardian).run({"rev-parse", "--show-toplevel"});
  if (found.exit.is_clean()) return {fs::canonical(found.output), guardian};
  throw std::invalid_argument(fmt::format("'{}' isn't in a git repository that can be read:\n{}",
                                          folder.string(), last_lines(found.errors, 6)));
}

Finished Repository::run(const Words& arguments, std::string_view input,
                         std::map<std::string, std::string> env) const {
  Words command{"git", "--no-optional-locks", "--literal-pathspecs", "-C", root_};
  for (const char* setting : {"core.hooksPath=/dev/null", "core.fsmonitor=", "gc.auto=0"})
    command.insert(command.end(), {"-c", setting});
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (is_git_folder_) env.insert({{"GIT_DIR", root_}, {"GIT_WORK_TREE", root_}});
  env["GIT_TERMINAL_PROMPT"] = "0";
  Finished finished = run_command({.command = command, .env = std::move(env)}, *guardian_, input);
  if (finished.output.ends_with('\n')) finished.output.pop_back();
  return finished;
}

std::string Repository::git(const Words& arguments, std::string_view input,
                            const std::map<std::string, std::string>& env) const {
  Finished finished = run(arguments, input, env);
  if (finished.exit.is_clean()) return std::move(finished.output);
  throw std::runtime_error(
      fmt::format("git failed in '{}':\n{}", root_.string(), last_lines(finished.errors, 10)));
}

std::optional<std::string> Repository::try_git(const Words& arguments) const {
  Finished finished = run(arguments);
  return finished.exit.is_clean() ? std::optional(std::move(finished.output)) : std::nullopt;
}

Words Repository::list(const Words& arguments, char separator, std::string_view input) const {
  Words items = base::split(git(arguments, input), separator);
  std::erase(items, "");
  return items;
}

fs::path Repository::own_path(const std::string& name) const {
  return root_ / git({"rev-parse", "--git-path", name});
}

std::string Repository::resolve(const std::string& ref, const char* option) const {
  // As input, a name can't be taken for an option. The second look-up is apart, since some forms,
  // such as :/TEXT, would swallow its suffix.
  const auto look_up = [&](const std::string& name) -> std::optional<std::string> {
    if (name.empty() || name.find('\n') != std::string::npos) return std::nullopt;
    const Finished found = run({"cat-file", "--batch-check=%(objectname)"}, name + '\n');
    const bool is_hash = found.exit.is_clean() && found.output.find(' ') == std::string::npos;
    return is_hash ? std::optional(found.output) : std::nullopt;
  };
  if (const auto object = look_up(ref)) {
    if (const auto commit = look_up(*object + "^{commit}")) return *commit;
  }
  std::string advice = "check its spelling, or fetch it";
  if (is_shallow()) advice = how_to_deepen;
  if (!ref.empty() && look_up("origin/" + ref))
    advice = fmt::format("did you mean 'origin/{}'?", ref);
  throw std::invalid_argument(fmt::format("{} '{}' names no commit of the repository in '{}'; {}",
                                          option, ref, root_.string(), advice));
}

std::string Repository::merge_base(const std::string& one, const std::string& other) const {
  if (const auto found = try_git({"merge-base", one, other})) return *found;
  throw std::invalid_argument(fmt::format("{} and {} have no commit in common{}{}", short_hash(one),
                                          short_hash(other), is_shallow() ? "; " : "",
                                          is_shallow() ? how_to_deepen : ""));
}

bool Repository::is_shallow() const {
  return git({"rev-parse", "--is-shallow-repository"}) == "true";
}

std::string Repository::subject_of(const std::string& commit) const {
  const Words lines = list({"rev-list", "--max-count=1", "--format=%s", commit, "--"}, '\n');
  return lines.size() > 1 ? lines[1] : "";
}

}  // namespace harness::revisions
