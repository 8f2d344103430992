#include "execute/job_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <stdexcept>
#include <vector>

#include "base/files.hpp"

namespace harness::execute {
namespace {

namespace fs = std::filesystem;

constexpr const char* state_file = "state";

std::vector<fs::path> shard_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with("shard-")) files.push_back(entry.path());
  }
  return files;
}

}  // namespace

std::string shard_stem(std::uint64_t index, std::uint64_t count) {
  return fmt::format("shard-{}-of-{}", index, count);
}

fs::path shard_file(const fs::path& folder, std::uint64_t index, std::uint64_t count,
                    const std::string& extension) {
  return folder / (shard_stem(index, count) + '.' + extension);
}

JobFolder::JobFolder(fs::path path) : path_(std::move(path)) {
  base::prepare_to_write(path_ / state_file);
  lock_ = base::open_file(path_ / "lock", O_WRONLY | O_CREAT);
  if (!base::try_lock(lock_)) {
    throw std::runtime_error(fmt::format(
        "another run is using '{}'; wait for it, or give this one another --out", path_.string()));
  }
}

JobState JobFolder::state() const {
  const fs::path file = path_ / state_file;
  try {
    return fs::exists(file) ? value::decode_json<JobState>(base::read_file(file)) : JobState{};
  } catch (const value::FormatError& error) {
    throw std::runtime_error(
        fmt::format("'{}' is damaged: {}; remove it, once squeue shows none of its run's jobs",
                    file.string(), error.what()));
  }
}

void JobFolder::save(const JobState& state) const {
  base::replace_file(path_ / state_file, value::encode_json(state) + '\n');
}

void JobFolder::set_aside() const {
  const std::vector<fs::path> files = shard_files(path_);
  if (files.empty()) return;
  const fs::path old = path_ / "old";
  fs::remove_all(old);
  fs::create_directory(old);
  for (const fs::path& file : files) fs::rename(file, old / file.filename());
  if (fs::exists(path_ / state_file)) fs::rename(path_ / state_file, old / state_file);
}

void JobFolder::remove_results() const {
  for (const fs::path& file : shard_files(path_)) {
    if (file.extension() == ".json") fs::remove(file);
  }
}

}  // namespace harness::execute
