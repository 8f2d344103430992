// The files that a side is built from: a commit, with files of the working tree laid over it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "revisions/repository.hpp"

namespace harness::revisions {

// Its paths start at the repository's root.
struct Project {
  Repository repository;
  std::filesystem::path suite;
  std::vector<std::filesystem::path> shared;    // linked into every checkout
  std::vector<std::filesystem::path> left_out;  // the harness's own output
  std::filesystem::path out;                    // which may hold the user's files beside ours
  std::string build;                            // the working tree's command
};

struct Source {
  struct File {
    std::string digest;  // empty if it is deleted
    bool is_tracked = true;
  };

  std::string name;  // for messages
  std::string commit;
  std::map<std::filesystem::path, std::string> submodules;  // that changed, with their commits
  std::map<std::filesystem::path, File> files;
  bool borrows_suite = false;  // it is older, and `files` are those that it lacks

  [[nodiscard]] std::string digest() const;
};

// With its uncommitted changes, and the untracked files that git doesn't ignore.
Source working_tree(const Project& project);

Source source_at(const Project& project, const std::string& commit, const std::string& name);

// Throws std::runtime_error if the working tree has changed since the source was read.
void write_source(const Project& project, const Source& source,
                  const std::filesystem::path& folder);

// Brings the links to the shared files up to date.
void link_shared(const Project& project, const std::filesystem::path& folder);

// A sentence on what git ignores in the working tree, or nothing if it ignores nothing.
std::string what_checkouts_lack(const Project& project);

}  // namespace harness::revisions
