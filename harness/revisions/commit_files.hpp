// Writes a commit's files to a folder of their own.
#pragma once

#include <filesystem>
#include <string>

#include "revisions/repository.hpp"

namespace harness::revisions {

// The folder becomes a repository that borrows the objects and tags of `repository`, so that a
// build's `git describe` works there. `git worktree` would leave a record in the user's.
// Submodules come from the user's own copies, or else from where .gitmodules says.
void write_commit(const Repository& repository, const std::string& commit,
                  const std::filesystem::path& folder);

}  // namespace harness::revisions
