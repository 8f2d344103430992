// A repository's commits, for the search.
#pragma once

#include "history/search.hpp"
#include "revisions/repository.hpp"

namespace harness::history {

class GitGraph final : public CommitGraph {
 public:
  explicit GitGraph(const revisions::Repository& repository) : repository_(repository) {}

  [[nodiscard]] Commits path(const std::string& from, const std::string& to) const override;
  [[nodiscard]] Commits reverts_of(const std::string& commit, const std::string& to) const override;
  [[nodiscard]] Commits parents(const std::string& commit) const override;
  [[nodiscard]] std::optional<std::string> merge_base(const std::string& one,
                                                      const std::string& other) const override {
    return repository_.try_git({"merge-base", one, other});
  }

 private:
  const revisions::Repository& repository_;
};

}  // namespace harness::history
