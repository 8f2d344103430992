#include "experiment/engine.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "experiment/case_group.hpp"
#include "experiment/paired_case.hpp"
#include "experiment/simulation.hpp"
#include "plugins/scratch.hpp"

namespace harness::experiment {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Cases = std::vector<results::Case>;

// All of the machine's cases, as one group.
Cases run_group(Simulation& machine, EngineSettings settings = {.seed = 1}, bool resumes = false) {
  CaseGroup group(machine.arms(), false);
  Engine engine({&group}, machine, std::move(settings));
  if (resumes) engine.resume();
  engine.run();
  return group.take_results();
}

results::Relative relative_of(const results::Case& result) {
  return result.relative.value_or(results::Relative{.ratio = 0});
}

bool covers(const results::Case& result, double truth) {
  const auto ci = relative_of(result).ci;
  return ci && ci->low <= truth && truth <= ci->high;
}

std::string said_of(const results::Case& result, const char* check) {
  std::string all;
  for (const results::Finding& finding : result.findings) {
    if (finding.check == check) all += finding.message;
  }
  return all;
}

// For each replicate, the letters that `pattern` captures in it, in order.
std::vector<std::string> orders_in(const std::string& log, const char* pattern, std::size_t size) {
  const std::regex wanted(pattern);
  std::vector<std::string> orders;
  for (std::sregex_iterator at(log.begin(), log.end(), wanted), end; at != end; ++at) {
    if (orders.empty() || orders.back().size() == size) orders.emplace_back();
    orders.back() += (*at)[1];
  }
  return orders;
}

std::string log_of_three(std::uint32_t seed, std::uint64_t replicates) {
  Simulation machine;
  for (const char letter : {'a', 'b', 'c'})
    machine.add_case(letter, {}, "a").rules.processes = {replicates};
  run_group(machine, {.seed = seed});
  return machine.log;
}

TEST(Engine, ArmsStartEndAndTakeTheirBlocksInEveryOrder) {
  const std::string log = log_of_three(7, 60);
  const auto starts = orders_in(log, R"(\((.))", 3);
  const auto ends = orders_in(log, R"((.)\))", 3);
  const auto rounds = orders_in(log, "([A-C])", 3);
  for (const auto& orders : {starts, ends, rounds})
    EXPECT_EQ(std::set(orders.begin(), orders.end()).size(), 6U);
  for (std::size_t i = 0; i < rounds.size(); i += 2)
    EXPECT_EQ(rounds[i], std::string(rounds[i + 1].rbegin(), rounds[i + 1].rend()));

  // The arm that ended last gets back the pages that it freed if it starts first.
  std::size_t followed_itself = 0;
  for (std::size_t i = 1; i < starts.size(); ++i)
    followed_itself += starts[i].front() == ends[i - 1].back() ? 1 : 0;
  EXPECT_NEAR(static_cast<double>(followed_itself), 20, 11);
}

TEST(Engine, TheSeedAloneDecidesTheOrder) {
  EXPECT_EQ(log_of_three(7, 5), log_of_three(7, 5));
  EXPECT_NE(log_of_three(7, 5), log_of_three(8, 5));
}

TEST(Engine, InterleavingCancelsBurstsThatSwampTheMedians) {
  Simulation machine;
  machine.slowdown = [](Seconds now) { return std::fmod(now.count(), 0.77) < 0.4 ? 1.6 : 1; };
  machine.add_case('a', {1ms});
  machine.add_case('b', {1.1ms}, "a");
  const Cases cases = run_group(machine);
  EXPECT_NEAR(relative_of(cases[1]).ratio, 1.1, 0.005);
  EXPECT_GT(cases[1].time.value_or(results::Time{}).margin(), Ratio{0.1});
  EXPECT_EQ(said_of(cases[0], "noise") + said_of(cases[1], "noise"), "");
  EXPECT_FALSE(cases[0].relative);
}

// The worst spreads are those at which a lucky few replicates just reach the precision.
TEST(Engine, TheIntervalHoldsTheTruthAsOftenAsItClaimsThoughItStopsWhenNarrow) {
  constexpr int runs = 2000;
  for (const double spread : {0.005, 0.015, 0.025}) {
    int covered = 0;
    for (std::uint32_t run = 0; run < runs; ++run) {
      Simulation machine;
      machine.noise.seed(run);
      machine.add_case('a', {100ms, spread}).rules.max_time = 20s;
      machine.add_case('b', {110ms, spread}, "a").rules.max_time = 20s;
      covered += covers(run_group(machine, {.seed = run})[1], 1.1) ? 1 : 0;
    }
    EXPECT_GE(covered, 0.95 * runs) << spread;
  }
}

TEST(Engine, OnlyAnImpreciseArmAndItsBaselineGoOn) {
  Simulation machine;
  machine.add_case('a', {});
  machine.add_case('b', {}, "a");
  machine.add_case('c', {1ms, 0.05}, "a");
  const Cases cases = run_group(machine);
  EXPECT_EQ(cases[1].processes.size(), 5U);
  EXPECT_GT(cases[2].processes.size(), 15U);
  EXPECT_EQ(cases[0].processes.size(), cases[2].processes.size());
}

TEST(Engine, ASlowBaselineKeepsToItsOwnTime) {
  Simulation machine;
  machine.add_case('a', {1s});
  machine.add_case('b', {1ms, 0.5}, "a");
  const Cases cases = run_group(machine);
  EXPECT_EQ(cases[0].processes.size(), 6U);
  EXPECT_EQ(cases[1].processes.size(), 6U);
  EXPECT_THAT(said_of(cases[1], "noise"), HasSubstr("its ratio to the baseline is known only to"));
}

TEST(Engine, ABudgetInsideTheIntervalGetsMoreReplicates) {
  const auto held_to = [](double limit) {
    Simulation machine;
    machine.add_case('a', {1ms});
    machine.add_case('b', {1.1ms, 0.004}, "a").budgets = {{"relative", false, {limit}}};
    return run_group(machine)[1];
  };
  EXPECT_EQ(held_to(1.2).processes.size(), 5U);
  EXPECT_EQ(said_of(held_to(1.2), "budget"), "");
  EXPECT_THAT(said_of(held_to(1.05), "budget"), HasSubstr("above its budget of 1.05"));
  EXPECT_GT(held_to(1.1).processes.size(), 5U);
}

TEST(Engine, ArmsThatDoNotFitInMemoryRunAfterTheOthers) {
  for (const auto& [memory, alive] : {std::pair{1000U, 3U}, {300U, 2U}, {150U, 1U}}) {
    Simulation machine;
    machine.memory = Bytes{memory};
    machine.add_case('a', {.memory = {100}});
    machine.add_case('b', {.time = 2ms, .memory = {100}}, "a");
    machine.add_case('c', {.memory = {100}}, "a");
    const Cases cases = run_group(machine);
    EXPECT_EQ(machine.most_alive, alive);
    EXPECT_NEAR(relative_of(cases[1]).ratio, 2, 1e-9);
    EXPECT_EQ(said_of(cases[0], "one-at-a-time").empty(), alive == 3);
  }
}

TEST(Engine, AnArmThatFailsOnlyBesideOthersIsRunAlone) {
  Simulation machine;
  machine.add_case('a', {.needs_the_port = true});
  machine.add_case('b', {.time = 3ms, .needs_the_port = true}, "a");
  const Cases cases = run_group(machine);
  EXPECT_NEAR(relative_of(cases[1]).ratio, 3, 1e-9);
  EXPECT_EQ(relative_of(cases[1]).ratios.size(), 5U);
  EXPECT_THAT(said_of(cases[0], "one-at-a-time"), HasSubstr("the port is taken"));
}

TEST(Engine, AFailedArmCostsOnlyItself) {
  Simulation machine;
  machine.add_case('a', {});
  machine.add_case('b', {.fails_from = 2}, "a");
  machine.add_case('c', {}, "a");
  machine.add_case('d', {}, "b");
  const Cases cases = run_group(machine);
  EXPECT_EQ(cases[1].message, "it broke");
  EXPECT_EQ(relative_of(cases[2]).ratios.size(), 5U);
  EXPECT_TRUE(cases[3].time && !cases[3].relative);
  EXPECT_THAT(said_of(cases[3], "baseline"), HasSubstr("'b', which has no time"));
}

using Resuming = Scratch;

TEST_F(Resuming, AGroupGoesOnInTheSameOrderAndRepeatsOnlyTheReplicateThatWasCut) {
  const auto log_until = [&](Seconds interrupt, std::optional<std::uint32_t> seed) {
    Simulation machine;
    machine.interrupt_at = interrupt;
    for (const char letter : {'a', 'b', 'c'})
      machine.add_case(letter, {}, "a").rules.processes = {6};
    Journal journal(folder / "journal");
    try {
      EXPECT_EQ(run_group(machine, {.journal = &journal, .seed = seed}, true)[2].processes.size(),
                6U);
    } catch (const supervisor::Interrupted&) {
      machine.log.erase(machine.log.rfind(')') + 1);
    }
    return machine.log;
  };
  const std::string first = log_until(1s, 7);
  const std::string rest = log_until(Seconds::max(), {});
  EXPECT_FALSE(first.empty() || rest.empty());
  EXPECT_EQ(first + rest, log_of_three(7, 6));
}

TEST(Engine, TheTimeLeftIsRightOnceEachGroupHasRun) {
  Simulation machine;
  machine.add_case('a', {10ms});
  machine.add_case('b', {20ms}, "a");
  std::vector<results::Update> updates;
  run_group(machine,
            {.on_update = [&](const results::Update& update) { updates.push_back(update); }});
  const results::Update& second = updates.at(1);
  EXPECT_NEAR((second.elapsed + second.remaining.value_or(0s)) / machine.now(), 1, 0.1);
  EXPECT_EQ(updates.back().cases_finished, 2U);
}

results::Compared compare_sides(Simulation& machine, const Body& was, const Body& is) {
  const results::Outcome dry_run{.process = {.samples = {1}}};
  const TriedCase base{machine.add_case('a', was), machine.folder, dry_run};
  const TriedCase changed{machine.add_case('b', is), machine.folder, dry_run};
  const PairSettings settings;
  PairedCase paired({&base, &changed}, settings);
  Engine({&paired}, machine, {.seed = 1}).run();
  return paired.rows().front();
}

TEST(Engine, SidesStopOnceTheirChangeIsConfirmedAndKeepEachPair) {
  Simulation machine;
  const results::Compared row = compare_sides(machine, {1ms}, {1.1ms});
  EXPECT_EQ(row.verdict, results::Verdict::slower);
  const auto pairs = row.per_pair.value_or(std::vector<results::PairFigures>{});
  const auto starts = orders_in(machine.log, R"(\((.))", 2);
  ASSERT_EQ(pairs.size(), 13U);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    EXPECT_NEAR(pairs[i].after / pairs[i].before, 1.1, 1e-9);
    EXPECT_EQ(pairs[i].first, starts.at(i) == "ab" ? "base" : "new");
  }
}

TEST(Engine, ALongPairMeetsAStallThatShortOnesEndBefore) {
  Simulation machine;
  const results::Compared row = compare_sides(machine, {.stalls_at = 5000}, {.stalls_at = 1000});
  EXPECT_EQ(row.verdict, results::Verdict::slower);
  EXPECT_EQ(row.calls, 1100U);
  EXPECT_NEAR(row.change.ratio.value_or(0), 1, 1e-9);
  EXPECT_NEAR(row.mean.value_or(results::Change{}).ratio.value_or(0), 2100.0 / 1100, 1e-9);
}

TEST(Engine, UndecidedCasesShareTheTimeThatDecidedOnesLeave) {
  const auto time_within = [](Seconds limit) {
    Simulation machine;
    const results::Outcome dry_run{.process = {.samples = {1}}};
    const PairSettings settings;
    std::deque<TriedCase> sides;
    std::deque<PairedCase> cases;
    std::vector<Group*> groups;
    for (const auto& [letter, spread] : {std::pair{'a', 1.0}, {'b', 0.0}, {'c', 1.0}}) {
      const TriedCase* side = &sides.emplace_back(
          TriedCase{machine.add_case(letter, {1ms, spread}), machine.folder, dry_run});
      groups.push_back(&cases.emplace_back(gate::Both<const TriedCase*>{side, side}, settings));
    }
    Engine(groups, machine, {.time_limit = limit, .seed = 1}).run();
    EXPECT_EQ(cases[1].rows().front().pairs, 6U);
    const auto pairs = [&](std::size_t i) {
      return static_cast<double>(cases[i].rows().front().pairs.value_or(0));
    };
    EXPECT_NEAR(pairs(0) / pairs(2), 1, 0.35);
    return machine.now().count();
  };
  EXPECT_NEAR(time_within(0s), 22, 3);
  EXPECT_NEAR(time_within(62s), 62, 2);
  EXPECT_NEAR(time_within(1h), 122, 3);
}

TEST(Engine, APairsBlocksLastAsLongAsItsStartUpWithinASixthOfTheTime) {
  const auto blocks_of_a_side = [](Seconds set_up_time) {
    Simulation machine;
    machine.set_up_time = set_up_time;
    const auto pairs = compare_sides(machine, {}, {}).pairs.value_or(1);
    return static_cast<double>(std::ranges::count(machine.log, 'A')) / static_cast<double>(pairs);
  };
  EXPECT_EQ(blocks_of_a_side(5ms), 4);
  EXPECT_NEAR(blocks_of_a_side(500ms), 40, 2);
  EXPECT_NEAR(blocks_of_a_side(30s), 67, 2);
}

TEST(Engine, SidesThatRunOneAfterTheOtherTakeTheSameBlocks) {
  Simulation machine;
  machine.memory = Bytes{150};
  const results::Compared row =
      compare_sides(machine, {.memory = {100}}, {.time = 1.5ms, .memory = {100}});
  EXPECT_EQ(machine.most_alive, 1U);
  EXPECT_EQ(std::ranges::count(machine.log, 'A'), std::ranges::count(machine.log, 'B'));
  EXPECT_NEAR(row.change.ratio.value_or(0), 1.5, 1e-9);
}

}  // namespace
}  // namespace harness::experiment
