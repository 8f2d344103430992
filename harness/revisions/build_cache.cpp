#include "revisions/build_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <vector>

#include "base/codec.hpp"
#include "base/files.hpp"

namespace harness::revisions {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "manifest.json";

Manifest manifest_in(const fs::path& folder) try {
  return value::decode_json<Manifest>(base::read_file_or_empty(folder / manifest_name));
} catch (const value::FormatError&) {
  return {};
}

// Some builds leave folders that can't be written, as Go's modules are.
void remove_slot(const fs::path& folder) {
  fs::remove(folder / manifest_name);
  std::error_code stuck;
  fs::remove_all(folder, stuck);
  if (!stuck) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (is_directory(entry.symlink_status()))
      fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
  }
  fs::remove_all(folder);
}

Bytes size_of(const fs::path& folder) {
  constexpr std::uintmax_t block = 4096;
  Bytes size;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const std::uintmax_t bytes = is_regular_file(entry.symlink_status()) ? entry.file_size() : 1;
    size.count += (bytes + block - 1) / block * block;
  }
  return size;
}

}  // namespace

Slot::Slot(const fs::path& cache, const std::string& key) {
  for (int copy = 0; !claim_ || !claim_->is_held(); ++copy) {
    folder_ = cache / fmt::format("{:.16}-{}", key, copy);
    claim_ = std::make_unique<platform::Claim>(folder_);
  }
}

Manifest Slot::manifest() const { return manifest_in(folder_); }

void Slot::clear() const {
  remove_slot(folder_);
  fs::create_directories(folder_);
}

void Slot::keep(Manifest manifest) const {
  manifest.size = size_of(folder_);
  base::replace_file(folder_ / manifest_name, value::encode_json(manifest));
}

void trim_cache(const fs::path& cache, Bytes limit) {
  struct Kept {
    fs::file_time_type used;
    fs::path folder;
    Bytes size;  // 0 for what an interrupted build left
  };
  const std::regex ours("[0-9a-f]{16}-[0-9]+");  // the user may have pointed the cache anywhere
  std::vector<Kept> slots;
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
    std::error_code gone;
    if (!is_directory(entry.symlink_status(gone)) ||
        !std::regex_match(entry.path().filename().string(), ours))
      continue;
    slots.push_back(
        {fs::last_write_time(entry.path() / manifest_name, gone), entry, manifest_in(entry).size});
    total += slots.back().size.count;
  }
  std::ranges::sort(slots, {}, &Kept::used);
  for (const auto& [used, folder, size] : slots) {
    if (total <= limit.count && size.count > 0) continue;
    const platform::Claim claim(folder);
    // Another process may have finished a build there meanwhile.
    if (!claim.is_held() || manifest_in(folder).size != size) continue;
    remove_slot(folder);
    total -= size.count;
  }
}

}  // namespace harness::revisions
