// The folders in which revisions are built, and kept for the next time.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "platform/claim.hpp"
#include "results/units.hpp"

namespace harness::revisions {

// What a finished build's folder says of itself.
struct Manifest {
  std::string recipe;                         // a digest of how it was built; empty if that failed
  std::map<std::string, std::string> inputs;  // that it read from elsewhere, with their stamps
  Bytes size;

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("inputs", self.inputs);
    field("size", self.size);
  }
};

// A folder that no other process uses or removes while this lives.
class Slot {
 public:
  // Takes the first free folder for that digest, so two sides of one revision get one each.
  Slot(const std::filesystem::path& cache, const std::string& key);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Empty if it holds no finished build.
  [[nodiscard]] Manifest manifest() const;

  void clear() const;

  // Fills in the size, and counts as a use.
  void keep(Manifest manifest) const;

 private:
  std::filesystem::path folder_;
  std::unique_ptr<platform::Claim> claim_;
};

// Removes the free slots that were used longest ago, until all take no more than `limit`.
void trim_cache(const std::filesystem::path& cache, Bytes limit);

}  // namespace harness::revisions
