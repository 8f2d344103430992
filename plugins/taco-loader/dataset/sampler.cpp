#include "sampler.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace taco {
namespace {

// Value `index` of SplitMix64 (Steele, Lea and Flood). The standard library's shuffles and
// distributions differ from one implementation to the next.
std::uint64_t random_at(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = seed + ((index + 1) * 0x9e3779b97f4a7c15);
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
  return z ^ (z >> 31U);
}

// A permutation of [0, size) that takes no memory: a Feistel network, applied until its result is
// in range (Black and Rogaway's cycle walking).
std::uint64_t permuted(std::uint64_t index, std::uint64_t size, std::uint64_t key) {
  constexpr std::uint64_t rounds = 8;
  const auto half = static_cast<unsigned>((std::bit_width(size) + 1) / 2);
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  do {
    for (std::uint64_t round = 0; round < rounds; ++round) {
      const std::uint64_t low = index & mask;
      index = (low << half) | (((index >> half) ^ random_at(random_at(key, round), low)) & mask);
    }
  } while (index >= size);
  return index;
}

}  // namespace

std::uint64_t seed_for(std::uint64_t seed, std::string_view name) {
  for (const char c : name) seed = random_at(seed, static_cast<unsigned char>(c));
  return seed;
}

Sampler::Sampler(const Dataset& dataset, const Shape& shape, std::size_t stride, std::uint64_t seed,
                 bool shuffles)
    : dataset_(dataset), shape_(shape), stride_(stride), seed_(seed), shuffles_(shuffles) {
  ends_.reserve(dataset.sequences.size());
  for (const Sequence& sequence : dataset.sequences)
    ends_.push_back(size() + snippets_in(sequence));
}

Draw Sampler::at(std::uint64_t position) const {
  const std::uint64_t epoch_key = random_at(seed_, position / size());
  std::uint64_t snippet = position % size();
  if (shuffles_) snippet = permuted(snippet, size(), seed_for(epoch_key, "order"));
  const auto end = std::ranges::upper_bound(ends_, snippet);
  const Sequence& sequence = dataset_.sequences[end - ends_.begin()];
  return draw(sequence, snippet - (*end - snippets_in(sequence)), random_at(epoch_key, snippet));
}

Draw Sampler::spread(const Sequence& sequence, std::size_t i, std::size_t count) const {
  return draw(sequence, ((2 * i) + 1) * snippets_in(sequence) / (2 * count), random_at(seed_, i));
}

std::uint64_t Sampler::snippets_in(const Sequence& sequence) const {
  return ((sequence.frames - shape_.span()) / stride_) + 1;
}

Draw Sampler::draw(const Sequence& sequence, std::uint64_t snippet, std::uint64_t key) const {
  std::vector<std::size_t> cameras(sequence.cameras.size());
  std::iota(cameras.begin(), cameras.end(), 0);
  for (std::size_t i = 0; i < shape_.views(); ++i)
    std::swap(cameras[i], cameras[i + (random_at(key, i) % (cameras.size() - i))]);
  cameras.resize(shape_.views());
  return {&sequence, snippet * stride_, std::move(cameras)};
}

}  // namespace taco
