#include "revisions/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/paths.hpp"
#include "results/units.hpp"
#include "revisions/commit_files.hpp"

namespace harness::revisions {
namespace {

namespace fs = std::filesystem;

constexpr Bytes most_untracked{1U << 30U};

bool is_among(const fs::path& path, const std::vector<fs::path>& folders) {
  return std::ranges::any_of(folders,
                             [&](const fs::path& one) { return base::is_within(path, one); });
}

// Writing through a link could reach the user's own files.
bool passes_a_link(const fs::path& root, const fs::path& path) {
  for (fs::path above = path.parent_path(); !above.empty(); above = above.parent_path()) {
    if (fs::is_symlink(root / above)) return true;
  }
  return false;
}

std::string digest_of(const fs::path& root, const fs::path& path) {
  if (passes_a_link(root, path)) return "";
  const fs::file_status status = fs::symlink_status(root / path);
  if (is_symlink(status)) return "link " + fs::read_symlink(root / path).string();
  if (!is_regular_file(status)) return "";
  const bool runs = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
  return (runs ? "program " : "file ") + base::sha256(base::read_file(root / path));
}

// What the user's own builds and runs left, and nobody told git to ignore. A build must make these
// itself, or one side could run stale code or code that was compiled in another way.
bool is_by_product(const Project& project, const fs::path& path) {
  const fs::path& root = project.repository.root();
  for (fs::path folder = path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (folder.filename() == "__pycache__" || folder.filename() == "harness-results") return true;
    for (const char* mark : {"CMakeCache.txt", "pyvenv.cfg", "conda-meta"}) {
      if (fs::exists(root / folder / mark)) return true;
    }
  }
  if (path.filename() == "CMakeCache.txt") return true;
  const std::string report = path.lexically_relative(project.out);
  for (const char* stem : {"bisection.", "comparison.", ".bisection.", ".comparison."}) {
    if (report.starts_with(stem)) return true;
  }
  if (project.build.empty() || !is_regular_file(fs::symlink_status(root / path))) return false;
  const std::string start =
      base::read_some(base::open_file(root / path, O_RDONLY).number()).value_or("");
  return start.starts_with("\177ELF") || start.starts_with("!<arch>") ||
         start.starts_with("!<thin>");
}

// Of the repository at `inner`, which is empty for the project's own.
void list_changes(const Project& project, const fs::path& inner, Source& source) {
  const fs::path& root = project.repository.root();
  for (const std::string& entry :
       project.repository.at(root / inner)
           .list({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                  "--ignore-submodules=none"})) {
    const bool is_tracked = !entry.starts_with("??");
    fs::path path = inner / entry.substr(3);
    if (!path.has_filename()) path = path.parent_path();
    if (!is_tracked && (is_among(path, project.shared) || is_among(path, project.left_out) ||
                        is_by_product(project, path))) {
      continue;
    }
    if (fs::is_symlink(root / path) || !fs::exists(root / path / ".git")) {
      source.files[path].is_tracked = is_tracked;
    } else if (const auto head =
                   project.repository.at(root / path).try_git({"rev-parse", "HEAD"})) {
      source.submodules[path] = *head;
      list_changes(project, path, source);
    }
  }
  // git has been told not to look at these, by --assume-unchanged or --skip-worktree.
  for (const std::string& entry :
       project.repository.at(root / inner).list({"ls-files", "-v", "-z"})) {
    const fs::path path = inner / entry.substr(2);
    if (std::string_view("hsS").find(entry[0]) != std::string_view::npos &&
        fs::is_regular_file(root / path))
      source.files.try_emplace(path);
  }
}

void refuse_bulk(const fs::path& root, const Source& source) {
  std::map<fs::path, std::uint64_t> by_folder;
  std::uint64_t total = 0;
  for (const auto& [path, file] : source.files) {
    if (file.is_tracked || !is_regular_file(fs::symlink_status(root / path))) continue;
    const std::uint64_t size = fs::file_size(root / path);
    by_folder[*path.begin()] += size;
    total += size;
  }
  if (total <= most_untracked.count) return;
  throw std::invalid_argument(fmt::format(
      "the working tree has {} of untracked files, most of it in '{}', which is too much to copy; "
      "list them in .gitignore, or under the suite's `share` if its cases need them",
      results::format(Bytes{total}), std::ranges::max_element(by_folder, {}, [](const auto& one) {
                                       return one.second;
                                     })->first.string()));
}

// A suite at the root shares its folder with the whole project, whose newer code a base mustn't
// get. So there it takes only the build's files, and what it and those mention.
void keep_mentioned(const Project& project, std::map<fs::path, Source::File>& files) {
  constexpr std::size_t longest_read = 1U << 20U;
  std::map<fs::path, Source::File> others = std::exchange(files, {});
  std::string text = project.suite.string() + " Makefile CMakeLists";
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [path, file] : others) {
      const std::string name =
          path.has_parent_path() ? path.begin()->string() + '/' : path.stem().string();
      if (files.contains(path) || text.find(name) == std::string::npos) continue;
      files[path] = file;
      has_grown = true;
      std::error_code unreadable;
      const fs::path whole = project.repository.root() / path;
      if (!path.has_parent_path() && fs::file_size(whole, unreadable) < longest_read)
        text += base::read_file_or_empty(whole);
    }
  }
}

void copy_over(const fs::path& root, const fs::path& path, const Source::File& file,
               const fs::path& folder) {
  if (passes_a_link(folder, path)) return;
  fs::create_directories((folder / path).parent_path());
  fs::copy(root / path, folder / path, fs::copy_options::copy_symlinks);
  // It may have been generated, and with its own age make sees that it is out of date.
  if (!file.is_tracked && !fs::is_symlink(root / path))
    fs::last_write_time(folder / path, fs::last_write_time(root / path));
  if (digest_of(folder, path) != file.digest)
    throw std::runtime_error(
        fmt::format("'{}' changed while it was copied; try again", path.string()));
}

// A folder that has tracked files too gets links to the rest.
void link_missing(const fs::path& from, const fs::path& to) {
  const fs::file_status status = fs::symlink_status(to);
  if (!exists(status)) {
    fs::create_directories(to.parent_path());
    fs::create_symlink(from, to);
  } else if (is_directory(status) && fs::is_directory(from)) {
    for (const fs::directory_entry& inner : fs::directory_iterator(to)) {
      if (inner.is_symlink() && !fs::exists(inner.path()) &&
          fs::read_symlink(inner) == from / inner.path().filename())
        fs::remove(inner);
    }
    for (const fs::directory_entry& inner : fs::directory_iterator(from))
      link_missing(inner, to / inner.path().filename());
  }
}

}  // namespace

std::string Source::digest() const {
  std::string text = commit;
  for (const auto& [path, own] : submodules)
    text += fmt::format("{0}{1}{0}{2}", '\0', path.string(), own);
  for (const auto& [path, file] : files)
    text += fmt::format("{0}{1}{0}{2}", '\0', path.string(), file.digest);
  return base::sha256(text);
}

Source working_tree(const Project& project) {
  Source source{.name = "the working tree",
                .commit = project.repository.resolve("HEAD", "the ref")};
  list_changes(project, {}, source);
  const fs::path& root = project.repository.root();
  if (project.repository.list({"ls-files", "-z", "--", project.suite}).empty())  // even if ignored
    source.files.try_emplace(project.suite);
  refuse_bulk(root, source);
  for (auto& [path, file] : source.files) file.digest = digest_of(root, path);
  return source;
}

Source source_at(const Project& project, const std::string& commit, const std::string& name) {
  const Repository& repository = project.repository;
  Source source{.name = commit.starts_with(name) ? short_hash(commit)
                                                 : fmt::format("{} ({})", name, short_hash(commit)),
                .commit = commit};
  const Words listed = repository.list({"ls-tree", "-r", "-z", "--name-only", commit});
  const std::set<fs::path> own(listed.begin(), listed.end());
  if (own.contains(project.suite)) return source;

  source.borrows_suite = true;
  list_changes(project, {}, source);
  source.submodules.clear();
  source.files.try_emplace(project.suite);
  for (const std::string& path : repository.list({"ls-files", "-z"}))
    source.files.try_emplace(path);
  std::erase_if(source.files, [&](const auto& one) {
    return own.contains(one.first) || !base::is_within(one.first, project.suite.parent_path());
  });
  if (!project.suite.has_parent_path()) keep_mentioned(project, source.files);
  refuse_bulk(repository.root(), source);
  for (auto& [path, file] : source.files) file.digest = digest_of(repository.root(), path);
  std::erase_if(source.files, [](const auto& one) { return one.second.digest.empty(); });
  return source;
}

void write_source(const Project& project, const Source& source, const fs::path& folder) {
  const fs::path& root = project.repository.root();
  write_commit(project.repository, source.commit, folder);
  for (const auto& [path, commit] : source.submodules) {
    if (passes_a_link(folder, path)) continue;
    fs::remove_all(folder / path);
    write_commit(project.repository.at(root / path), commit, folder / path);
  }
  for (const auto& [path, file] : source.files) {
    std::error_code below_a_file;
    if (!passes_a_link(folder, path)) fs::remove_all(folder / path, below_a_file);
  }
  for (const auto& [path, file] : source.files) {
    if (!file.digest.empty()) copy_over(root, path, file, folder);
  }
  link_shared(project, folder);
}

void link_shared(const Project& project, const fs::path& folder) {
  for (const fs::path& path : project.shared) {
    if (!passes_a_link(folder, path)) link_missing(project.repository.root() / path, folder / path);
  }
}

std::string what_checkouts_lack(const Project& project) {
  constexpr std::size_t most_named = 6;
  Words ignored = project.repository.list(
      {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  std::erase_if(ignored, [&](const std::string& path) {
    return is_among(path, project.shared) || is_among(path, project.left_out) ||
           path.ends_with("__pycache__/");
  });
  if (ignored.empty()) return "";
  ignored.resize(std::min(ignored.size(), most_named));
  return fmt::format(
      "a checkout lacks what git ignores, such as {}. Have the suite's `build` make what is "
      "compiled, and list data under its `share`",
      fmt::join(ignored, ", "));
}

}  // namespace harness::revisions
