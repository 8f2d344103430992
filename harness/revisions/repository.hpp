// Questions to a git repository. None of them changes its files, index or refs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "revisions/command.hpp"

namespace harness::revisions {

// Whatever runs git may throw Interrupted.
class Repository {
 public:
  Repository(std::filesystem::path root, const platform::Guardian& guardian)
      : root_(std::move(root)), guardian_(&guardian) {}

  // The one that holds `folder`. Throws std::invalid_argument with git's reason.
  static Repository around(const std::filesystem::path& folder, const platform::Guardian& guardian);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] Repository at(std::filesystem::path root) const {
    return {std::move(root), *guardian_};
  }

  // For a submodule's git folder, whose settings may name a working tree that is gone.
  [[nodiscard]] Repository at_git_folder(std::filesystem::path folder) const {
    Repository bare = at(std::move(folder));
    bare.is_git_folder_ = true;
    return bare;
  }

  // The output, without its last newline. The first throws std::runtime_error if git fails.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some commands print nothing
  std::string git(const Words& arguments, std::string_view input = {},
                  const std::map<std::string, std::string>& env = {}) const;
  [[nodiscard]] std::optional<std::string> try_git(const Words& arguments) const;

  // The items of an output that `separator` ends each of.
  [[nodiscard]] Words list(const Words& arguments, char separator = '\0',
                           std::string_view input = {}) const;

  // Where git keeps something of its own, such as "objects".
  [[nodiscard]] std::filesystem::path own_path(const std::string& name) const;

  // These give full hashes, and throw std::invalid_argument with the way out.
  [[nodiscard]] std::string resolve(const std::string& ref, const char* option) const;
  [[nodiscard]] std::string merge_base(const std::string& one, const std::string& other) const;

  [[nodiscard]] bool is_shallow() const;
  [[nodiscard]] std::string subject_of(const std::string& commit) const;

 private:
  [[nodiscard]] Finished run(const Words& arguments, std::string_view input = {},
                             std::map<std::string, std::string> env = {}) const;

  std::filesystem::path root_;
  const platform::Guardian* guardian_;
  bool is_git_folder_ = false;
};

inline constexpr const char* how_to_deepen =
    "this is a shallow clone, so fetch the rest with `git fetch --unshallow`, or in CI set "
    "`fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab";

inline std::string short_hash(const std::string& commit) { return commit.substr(0, 12); }

}  // namespace harness::revisions
