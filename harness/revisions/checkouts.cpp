#include "revisions/checkouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/files.hpp"
#include "base/paths.hpp"

namespace harness::revisions {
namespace {

namespace fs = std::filesystem;
using base::is_within;

// A checkout may hold a dataset. The search goes level by level, so it meets the code first.
constexpr std::size_t max_entries = 200'000;

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

bool holds_packages(const fs::path& folder) {
  const fs::path name = folder.filename();
  return name == "site-packages" || name == "dist-packages" || name == "node_modules" ||
         is_there(folder / "pyvenv.cfg") || is_there(folder / "conda-meta");
}

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  return base::read_file_or_empty(one) == base::read_file_or_empty(other);
}

// What a file is found by: a library's name, or a module's path from its top package.
fs::path import_path(const fs::path& file) {
  fs::path top = file.parent_path();
  while (top.has_relative_path() && is_there(top / "__init__.py")) top = top.parent_path();
  return file.lexically_relative(top);
}

}  // namespace

Checkouts::Checkouts(const gate::Both<fs::path>& suite_files, const host::Installation& own)
    : harness_(fs::weakly_canonical(own.worker()).parent_path()) {
  std::ranges::transform(suite_files, roots_.begin(), [](const fs::path& file) {
    return fs::weakly_canonical(fs::absolute(file).parent_path());
  });
  auto& [base, changed] = roots_;
  while (base != changed && base.filename() == changed.filename())
    roots_ = {base.parent_path(), changed.parent_path()};
  // Two suites of one project may well stand at different depths.
  const bool are_nested = is_within(base, changed) || is_within(changed, base);
  are_two_ =
      base != changed && (!are_nested || suite_files[0].filename() == suite_files[1].filename());
}

std::optional<std::string> Checkouts::find_mix_up(const gate::Both<platform::Files>& loaded,
                                                  bool is_alike) {
  if (!are_two_) return std::nullopt;
  for (const std::size_t side : {0U, 1U}) {
    if (auto found = borrowed(side, loaded.at(side), is_alike)) return found;
  }
  for (const std::size_t side : {0U, 1U}) {
    for (const fs::path& file : loaded.at(side)) {
      const bool is_shared = loaded.at(1 - side).contains(file);
      if (is_shared && side == 1) continue;  // it was judged as the base's
      if (auto found = is_shared ? shadowing(file, loaded) : copied(side, file, loaded))
        return found;
    }
  }
  return std::nullopt;
}

bool Checkouts::run_nothing_of_their_own(const gate::Both<platform::Files>& loaded) const {
  return are_two_ && loaded[0] == loaded[1] &&
         std::ranges::none_of(loaded[0],
                              [&](const fs::path& file) { return owner_of(file).has_value(); });
}

// One checkout may be inside the other. What is installed in one isn't its own code.
std::optional<std::size_t> Checkouts::owner_of(const fs::path& file) const {
  const std::size_t inner = is_within(roots_[0], roots_[1]) ? 0 : 1;
  for (const std::size_t side : {inner, 1 - inner}) {
    if (!is_within(file, roots_.at(side))) continue;
    return is_installed(file) ? std::nullopt : std::optional(side);
  }
  return std::nullopt;
}

// A side loaded a file of the other's, though it has that file too, or loaded nothing of its own.
std::optional<std::string> Checkouts::borrowed(std::size_t side, const platform::Files& loaded,
                                               bool is_alike) const {
  const std::size_t other = 1 - side;
  const bool runs_its_own =
      std::ranges::any_of(loaded, [&](const fs::path& file) { return owner_of(file) == side; });
  for (const fs::path& file : loaded) {
    if (owner_of(file) != other) continue;
    const fs::path own = roots_.at(side) / file.lexically_relative(roots_.at(other));
    if (is_there(own) ? !loaded.contains(own) : is_alike && !runs_its_own) {
      return fmt::format("the {} side, in {}, loaded {} from the other checkout",
                         gate::side_name(side), roots_.at(side).string(), file.string());
    }
  }
  return std::nullopt;
}

// Both sides loaded one file from elsewhere, in place of the copy that each checkout has.
std::optional<std::string> Checkouts::shadowing(const fs::path& file,
                                                const gate::Both<platform::Files>& loaded) {
  if (owner_of(file) || file.parent_path() == harness_) return std::nullopt;
  const auto base = copy_of(file, 0);
  const auto changed = base ? copy_of(file, 1) : std::nullopt;
  if (!base || !changed || loaded[0].contains(*base) || loaded[1].contains(*changed))
    return std::nullopt;
  // A name alone proves nothing of an installed file: a project's random.py isn't Python's.
  if (is_installed(file) && have_same_bytes(file, *base) == have_same_bytes(file, *changed))
    return std::nullopt;
  return fmt::format("both sides loaded {}, in place of {} and {}", file.string(), base->string(),
                     changed->string());
}

// One side loaded a file from elsewhere that is the other checkout's version, and not its own.
std::optional<std::string> Checkouts::copied(std::size_t side, const fs::path& file,
                                             const gate::Both<platform::Files>& loaded) {
  if (owner_of(file)) return std::nullopt;
  const auto own = copy_of(file, side);
  const auto other = own ? copy_of(file, 1 - side) : std::nullopt;
  if (!own || !other || loaded.at(side).contains(*own) || have_same_bytes(file, *own) ||
      !have_same_bytes(file, *other)) {
    return std::nullopt;
  }
  return fmt::format("the {} side loaded {}, a copy of {}, in place of {}", gate::side_name(side),
                     file.string(), other->string(), own->string());
}

std::optional<fs::path> Checkouts::copy_of(const fs::path& file, std::size_t side) {
  auto& index = indexes_.at(side);
  if (!index) {
    index.emplace();
    std::size_t seen = 0;
    for (std::deque folders{roots_.at(side)}; !folders.empty(); folders.pop_front()) {
      std::error_code unreadable;
      for (fs::directory_iterator entry(folders.front(), unreadable);
           entry != fs::directory_iterator() && ++seen < max_entries; entry.increment(unreadable)) {
        const fs::path& path = entry->path();
        if (entry->is_symlink(unreadable) || path.filename().native().starts_with('.')) continue;
        if (!entry->is_directory(unreadable)) {
          index->emplace(path.filename(), path);
        } else if (path != roots_.at(1 - side) && !holds_packages(path)) {
          folders.push_back(path);
        }
      }
    }
  }
  for (auto [named, end] = index->equal_range(file.filename()); named != end; ++named) {
    if (import_path(named->second) == import_path(file)) return named->second;
  }
  return std::nullopt;
}

// By a package manager, or as part of the system or of the harness.
bool Checkouts::is_installed(const fs::path& file) const {
  if (is_within(file, harness_)) return true;
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (holds_packages(folder)) return true;
    if (folder == roots_[0] || folder == roots_[1]) return false;
    const bool is_python =
        folder.filename().native().starts_with("python") && is_there(folder / "os.py");
    if (is_python || folder == "/usr" || folder == "/lib" || folder == "/bin" || folder == "/etc")
      return true;
  }
  return false;
}

}  // namespace harness::revisions
