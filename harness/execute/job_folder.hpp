// The folder in which a run on Slurm keeps its script, its state and each shard's files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/descriptor.hpp"
#include "execute/slurm.hpp"

namespace harness::execute {

// "shard-1-of-4".
std::string shard_stem(std::uint64_t index, std::uint64_t count);

// FOLDER/shard-1-of-4.EXTENSION.
std::filesystem::path shard_file(const std::filesystem::path& folder, std::uint64_t index,
                                 std::uint64_t count, const std::string& extension);

struct JobState {
  std::string identity;           // of the run that the shards' files are for
  std::optional<JobArray> array;  // until it is known to have ended
  std::optional<std::string>
      script;  // of a submission whose job isn't known, as sbatch gave no answer

  static void fields(auto& self, auto&& field) {
    field("identity", self.identity);
    field("array", self.array);
    field("script", self.script);
  }
};

class JobFolder {
 public:
  // Creates and locks it. Throws std::runtime_error if it can't, or if another run has it.
  explicit JobFolder(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // A new folder's is empty.
  [[nodiscard]] JobState state() const;
  void save(const JobState& state) const;

  // Moves the shards' files to old/, in place of what was there, unless there are none.
  void set_aside() const;

  // Removes the shards' results. Their journals know by themselves what still holds.
  void remove_results() const;

 private:
  std::filesystem::path path_;
  base::Descriptor lock_;
};

}  // namespace harness::execute
