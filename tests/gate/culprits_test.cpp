#include "gate/culprits.hpp"

#include <gtest/gtest.h>

#include "platform/native_profiler.hpp"
#include "results/flame.hpp"

namespace harness::gate {
namespace {

using results::Profile;
using Names = std::vector<std::string>;

Names culprits(const Profile& before, const Profile& after) {
  Names names;
  for (const results::Culprit& one : find_culprits({before, after}))
    names.push_back(one.name + (one.within ? " in " + *one.within : ""));
  return names;
}

// Three functions, which all spend their time in one helper.
Profile three(double a, double b, double c) {
  return {.stacks = {{{"main", "a", "helper"}, a},
                     {{"main", "b", "helper"}, b},
                     {{"main", "c", "helper"}, c}}};
}

TEST(Culprits, AreNeitherTheCallersNorASharedHelper) {
  EXPECT_EQ(culprits(three(10, 10, 10), three(10, 15, 10)), Names{"b"});
  EXPECT_EQ(culprits(three(10, 10, 10), three(14, 10, 20)), (Names{"c", "a"}));
}

TEST(Culprits, AHelperThatSlowsAllItsCallersIsOne) {
  EXPECT_EQ(culprits(three(10, 10, 10), three(15, 15, 15)), Names{"helper"});
}

TEST(Culprits, ALibrarysTimeIsBlamedOnItsCaller) {
  Profile after = three(10, 10, 10);
  after.stacks.push_back({{"main", "c", "memcpy"}, 8});
  after.frames["memcpy"].is_library = true;
  EXPECT_EQ(culprits(three(10, 10, 10), after), Names{"c in memcpy"});
}

TEST(Culprits, ARenamedFunctionIsNotOne) {
  const Profile before{.stacks = {{{"main", "a", "old"}, 50}, {{"main", "b"}, 10}}};
  const Profile after{.stacks = {{{"main", "a", "new"}, 50}, {{"main", "b"}, 15}}};
  EXPECT_EQ(culprits(before, after), Names{"b"});
}

TEST(Culprits, AFewSamplesNameNothing) {
  Profile before{.stacks = {{{"a"}, 10}, {{"b"}, 10}}, .samples = 20};
  Profile after{.stacks = {{{"a"}, 12}, {{"b"}, 10}}, .samples = 20};
  EXPECT_EQ(culprits(before, after), Names{});
  before.samples = after.samples = 2000;
  EXPECT_EQ(culprits(before, after), Names{"a"});
}

TEST(FlameGraph, CalleesFollowTheirCaller) {
  std::string drawn;
  for (const auto& [name, depth, before, after] :
       results::flame_nodes(three(1, 2, 0), three(1, 3, 0)))
    drawn += std::to_string(depth) + name + std::to_string(static_cast<int>(after - before)) + ' ';
  EXPECT_EQ(drawn, "0all1 1main1 2a0 3helper0 2b1 3helper1 ");
}

TEST(PerfScript, KeepsTheBodysFramesFromTheOutsideIn) {
  const Profile profile = platform::parse_perf_script(
      "\n\t 1a2b __memmove_avx (/usr/lib/libc.so.6)\n"
      "\t 11 copy<int (*)()> (inlined)\n"
      "\t 12 solve (/my (old) build/mine.so)\n"
      "\t 13 harness::State::measure<x>::_FUN (/my (old) build/mine.so)\n"
      "\t 14 harness::worker::Sampler::time (/opt/lib/harness/harness-worker)\n"
      "\t 15 __libc_start_main (/usr/lib/libc.so.6)\n\n"
      "\t 14 harness::worker::Channel::receive (/opt/lib/harness/harness-worker)\n");
  ASSERT_EQ(profile.stacks.size(), 1U);
  EXPECT_EQ(profile.stacks[0].frames, (Names{"solve", "copy<int (*)()>", "__memmove_avx"}));
  EXPECT_TRUE(profile.frames.at("__memmove_avx").is_library);
  EXPECT_EQ(profile.samples, 1U);
}

}  // namespace
}  // namespace harness::gate
