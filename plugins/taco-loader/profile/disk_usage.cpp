#include "disk_usage.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <set>

namespace taco {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

struct Tree {
  FolderUsage usage;
  std::vector<fs::path> unread;  // folders
};

class Scan {
 public:
  explicit Scan(harness::Seconds limit) : limit_(limit) {}

  [[nodiscard]] bool is_over() const { return Clock::now() - start_ >= limit_; }

  void add(const fs::path& path, Tree& tree) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return;  // a link to nothing
    if (!seen_.emplace(status.st_dev, status.st_ino).second) return;
    if (S_ISDIR(status.st_mode)) {
      tree.unread.push_back(path);
    } else {
      tree.usage.bytes += static_cast<std::uint64_t>(status.st_size);
      ++tree.usage.files;
    }
  }

  void read_a_folder(Tree& tree, bool has_limit) {
    const fs::path folder = std::move(tree.unread.back());
    tree.unread.pop_back();
    std::error_code failed;
    fs::directory_iterator entry(folder, failed);
    for (; entry != fs::directory_iterator() && !(has_limit && is_over()); entry.increment(failed))
      add(entry->path(), tree);
    if (failed || entry != fs::directory_iterator()) tree.usage.is_whole = false;
  }

 private:
  Clock::time_point start_ = Clock::now();
  harness::Seconds limit_;
  std::set<std::pair<dev_t, ino_t>> seen_;
};

}  // namespace

std::vector<FolderUsage> scan_disk_usage(const fs::path& root, harness::Seconds limit) {
  Scan scan(limit);
  Tree top{{"(files in the root)"}};
  scan.add(root, top);
  scan.read_a_folder(top, false);
  std::ranges::sort(top.unread);
  std::vector<Tree> trees;
  trees.reserve(top.unread.size());
  for (const fs::path& folder : top.unread) trees.push_back({{folder.filename()}, {folder}});

  const auto is_read = [](const Tree& tree) { return tree.unread.empty(); };
  while (!std::ranges::all_of(trees, is_read) && !scan.is_over()) {
    for (Tree& tree : trees) {
      if (!is_read(tree)) scan.read_a_folder(tree, true);
    }
  }
  std::vector<FolderUsage> usages;
  for (Tree& tree : trees) {
    tree.usage.is_whole = tree.usage.is_whole && is_read(tree);
    usages.push_back(tree.usage);
  }
  if (top.usage.files > 0) usages.push_back(top.usage);
  return usages;
}

}  // namespace taco
