#include "dataset/sampler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "dataset/lru_cache.hpp"

namespace taco {
namespace {

using Snippet = std::pair<std::string, std::size_t>;

Dataset dataset_of(const std::vector<std::size_t>& lengths) {
  Dataset dataset;
  for (const std::size_t frames : lengths) {
    dataset.sequences.push_back({.id = std::to_string(dataset.sequences.size()),
                                 .frames = frames,
                                 .cameras = std::vector<std::string>(12)});
  }
  return dataset;
}

std::vector<Snippet> epoch(const Sampler& sampler, std::uint64_t number) {
  std::vector<Snippet> snippets;
  for (std::uint64_t i = 0; i < sampler.size(); ++i) {
    const Draw draw = sampler.at((number * sampler.size()) + i);
    snippets.emplace_back(draw.sequence->id, draw.start);
  }
  return snippets;
}

TEST(Sampler, SnippetsStartWhereThereIsRoom) {
  const Dataset dataset = dataset_of({12, 18, 14});
  EXPECT_EQ(epoch(Sampler(dataset, {}, 3, 0, false), 0),
            (std::vector<Snippet>{{"0", 0}, {"1", 0}, {"1", 3}, {"1", 6}, {"2", 0}}));
}

TEST(Sampler, EachEpochHasEverySnippetOnceInANewOrder) {
  for (const std::size_t frames : {30, 73, 74, 75, 200}) {
    const Dataset dataset = dataset_of({12, frames});
    const std::vector<Snippet> in_order = epoch(Sampler(dataset, {}, 1, 0, false), 0);
    const Sampler sampler(dataset, {}, 1, 0, true);
    std::set<std::vector<Snippet>> orders{in_order, epoch(sampler, 0), epoch(sampler, 1),
                                          epoch(Sampler(dataset, {}, 1, 1, true), 0)};
    EXPECT_EQ(orders.size(), 4U);
    for (const std::vector<Snippet>& order : orders)
      EXPECT_TRUE(std::ranges::is_permutation(order, in_order));
  }
}

TEST(Sampler, ViewsAreDistinctAndEveryCameraGetsItsTurns) {
  const Dataset dataset = dataset_of({12});
  const Sampler sampler(dataset, {}, 1, 0, true);
  std::map<std::size_t, int> as_last_target;
  for (std::uint64_t i = 0; i < 12'000; ++i) {
    const std::vector<std::size_t> cameras = sampler.at(i).cameras;
    ASSERT_EQ(std::set(cameras.begin(), cameras.end()).size(), 7U);
    ++as_last_target[cameras.back()];
  }
  EXPECT_EQ(as_last_target.size(), 12U);
  for (const auto& [camera, turns] : as_last_target) EXPECT_NEAR(turns, 1000, 150) << camera;
}

TEST(LruCache, DropsWhatWasUsedLongestAgo) {
  LruCache<std::string> cache(2);
  std::string made;
  for (const std::string key : {"a", "b", "a", "c", "a", "b"}) {
    const auto make = [&] {
      made += key;
      return key + '!';
    };
    EXPECT_EQ(*cache.get(key, make), key + '!');
  }
  EXPECT_EQ(made, "abcb");
}

}  // namespace
}  // namespace taco
