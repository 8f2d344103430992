// Which snippet comes when, and from which cameras. It is the same on every machine.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "dataset.hpp"

namespace taco {

// One sample, before it is loaded.
struct Draw {
  const Sequence* sequence = nullptr;
  std::size_t start = 0;
  std::vector<std::size_t> cameras;  // the context views, then the target views
};

// Another seed for each name.
std::uint64_t seed_for(std::uint64_t seed, std::string_view name);

class Sampler {
 public:
  // A snippet starts at every `stride`th frame that leaves room for it. `dataset` must outlive
  // this.
  Sampler(const Dataset& dataset, const Shape& shape, std::size_t stride, std::uint64_t seed,
          bool shuffles);

  // The snippets in an epoch.
  [[nodiscard]] std::uint64_t size() const { return ends_.empty() ? 0 : ends_.back(); }

  // Each epoch has every snippet once, in a new order and from new cameras.
  [[nodiscard]] Draw at(std::uint64_t position) const;

  // The `i`th of `count` whose starts lie evenly along a sequence. Since the start decides how much
  // is decoded, few of these give a fair mean.
  [[nodiscard]] Draw spread(const Sequence& sequence, std::size_t i, std::size_t count) const;

 private:
  [[nodiscard]] std::uint64_t snippets_in(const Sequence& sequence) const;
  [[nodiscard]] Draw draw(const Sequence& sequence, std::uint64_t snippet, std::uint64_t key) const;

  const Dataset& dataset_;
  Shape shape_;
  std::size_t stride_;
  std::uint64_t seed_;
  bool shuffles_;
  std::vector<std::uint64_t> ends_;  // the snippets up to the end of each sequence
};

}  // namespace taco
