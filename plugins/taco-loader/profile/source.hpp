// The dataset and loader that a case's parameters describe.
#pragma once

#include <harness/plugin.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>

#include "dataset/loader.hpp"

namespace taco {

void declare_location(harness::Declaration& declared);  // root and csv
void declare_dataset(harness::Declaration& declared);   // those, and what a sample is
void declare_draws(harness::Declaration& declared);  // how many, how cold, and where to save them

struct Location {
  std::filesystem::path root;
  std::filesystem::path csv;
};

// Nothing if the user gave neither.
std::optional<Location> location_of(harness::State& state);

// The parameter `resolution`, which is written as [height, width].
Size resolution_of(harness::State& state);

// Fails the case unless some row is left.
void require_rows(const Dataset& dataset, const Location& location);

// A path that the case will write to. Fails the case if it is inside `root`.
std::filesystem::path outside(const std::filesystem::path& root, const std::filesystem::path& path,
                              const char* parameter);

// What to do when masks are wanted, but no sequence has them.
enum class WithoutMasks : std::uint8_t { skip, go_on };

class Source {
 public:
  // It says what it left out.
  Source(harness::State& state, bool wants_masks, WithoutMasks otherwise = WithoutMasks::skip);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  [[nodiscard]] Sampler sampler(std::uint64_t seed, bool shuffles) const {
    return {dataset, loading.shape, stride_, seed, shuffles};
  }

  // Fails the case unless the memory can hold that many samples at once.
  void require_room(std::size_t samples) const;

  Loading loading;
  Dataset dataset;

 private:
  std::size_t stride_;
};

// The parameter `samples`, or all that there are if that is fewer, which it then says.
std::uint64_t samples_to_draw(harness::State& state, const Sampler& sampler);

}  // namespace taco
