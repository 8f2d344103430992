#include "history/git_graph.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace harness::history {

Commits GitGraph::path(const std::string& from, const std::string& to) const {
  std::map<std::string, Commits> descendants;  // each with its parents
  const std::string range = from + ".." + to;
  for (const std::string& line :
       repository_.list({"rev-list", "--ancestry-path", "--parents", range, "--"}, '\n')) {
    const Commits words = base::split(line, ' ');
    descendants[words.front()] = {words.begin() + 1, words.end()};
  }
  Commits commits;
  for (std::string commit = to; descendants.contains(commit);) {
    commits.push_back(commit);
    commit = *std::ranges::find_if(descendants.at(commit), [&](const std::string& parent) {
      return parent == from || descendants.contains(parent);
    });
  }
  std::ranges::reverse(commits);
  return commits;
}

Commits GitGraph::reverts_of(const std::string& commit, const std::string& to) const {
  return repository_.list(
      {"rev-list", "--grep=This reverts commit " + commit, commit + ".." + to, "--"}, '\n');
}

Commits GitGraph::parents(const std::string& commit) const {
  return repository_.list({"rev-parse", commit + "^@"}, '\n');
}

}  // namespace harness::history
