#include "revisions/commit_files.hpp"

#include <fmt/format.h>

#include <map>
#include <stdexcept>

#include "base/files.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace harness::revisions {
namespace {

namespace fs = std::filesystem;

void start_repository(const Repository& repository, const std::string& commit,
                      const fs::path& folder) {
  constexpr std::size_t sha1_digits = 40;
  fs::create_directories(folder);
  const Repository copy = repository.at(folder);
  copy.git({"init", "--quiet", "--template="}, {},
           {{"GIT_DEFAULT_HASH", commit.size() == sha1_digits ? "sha1" : "sha256"},
            {"GIT_DEFAULT_REF_FORMAT", "files"}});
  const fs::path own = folder / ".git";
  base::write_file(own / "objects/info/alternates", repository.own_path("objects").string() + '\n');
  base::write_file(own / "HEAD", commit + '\n');
  if (const fs::path shallow = repository.own_path("shallow"); fs::exists(shallow))
    fs::copy_file(shallow, own / "shallow");
  const std::string tags =
      repository.git({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  if (!tags.empty()) base::write_file(own / "packed-refs", tags + '\n');
}

// By path.
std::map<std::string, std::string> submodule_names(const Repository& repository,
                                                   const std::string& commit) {
  constexpr std::string_view before = "submodule.", after = ".path";
  const auto listed = repository.try_git({"config", "-z", "--blob", commit + ":.gitmodules",
                                          "--get-regexp", R"(^submodule\..*\.path$)"});
  std::map<std::string, std::string> names;
  for (const std::string& setting : base::split(listed.value_or(""), '\0')) {
    if (const std::size_t end = setting.find('\n'); end != std::string::npos)
      names[setting.substr(end + 1)] =
          setting.substr(before.size(), end - before.size() - after.size());
  }
  return names;
}

// A build that needs it will fail and say so, and many need only some of their submodules.
void fetch_submodule(const Repository& repository, const fs::path& folder,
                     const std::string& path) {
  base::log(base::Level::info, fmt::format("fetching the submodule '{}'", path));
  const Repository copy = repository.at(folder);
  // A relative URL starts from this.
  copy.git({"config", "remote.origin.url",
            repository.try_git({"config", "remote.origin.url"}).value_or(repository.root())});
  try {
    copy.git({"submodule", "update", "--init", "--recursive", "--", path});
  } catch (const std::runtime_error& error) {
    base::log(
        base::Level::warning,
        fmt::format("the submodule '{}' is left empty; `git submodule update --init` may give "
                    "your repository the commit that it needs. {}",
                    path, error.what()));
  }
}

void write_submodules(const Repository& repository, const std::string& commit,
                      const fs::path& folder) {
  const std::map<std::string, std::string> names = submodule_names(repository, commit);
  for (const std::string& entry : repository.list({"ls-tree", "-r", "-z", "--full-tree", commit})) {
    constexpr std::string_view gitlink = "160000 commit ";
    if (!entry.starts_with(gitlink)) continue;
    const std::size_t tab = entry.find('\t');
    const std::string wanted = entry.substr(gitlink.size(), tab - gitlink.size());
    const std::string path = entry.substr(tab + 1);
    std::vector<Repository> copies;
    if (fs::exists(repository.root() / path / ".git"))
      copies.push_back(repository.at(repository.root() / path));
    if (names.contains(path))  // git keeps this after the submodule is moved or removed
      copies.push_back(repository.at_git_folder(repository.own_path("modules/" + names.at(path))));
    const auto found = std::ranges::find_if(copies, [&](const Repository& copy) {
      return copy.try_git({"cat-file", "-e", wanted}).has_value();
    });
    if (found != copies.end()) {
      write_commit(*found, wanted, folder / path);
    } else if (names.contains(path)) {
      fetch_submodule(repository, folder, path);
    }
  }
}

}  // namespace

void write_commit(const Repository& repository, const std::string& commit, const fs::path& folder) {
  start_repository(repository, commit, folder);
  // The user's repository does the writing, since it knows their filters, such as LFS, and where a
  // partial clone gets its files.
  repository.at(folder).git(
      {"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.bare=false",
       "read-tree", "--reset", "-u", "--no-recurse-submodules", commit},
      {},
      {{"GIT_DIR", repository.own_path("HEAD").parent_path()},
       {"GIT_WORK_TREE", folder},
       {"GIT_INDEX_FILE", folder / ".git/index"}});
  write_submodules(repository, commit, folder);
}

}  // namespace harness::revisions
