#include "diagnosis/diagnosis.hpp"

#include <gtest/gtest.h>

#include "profile_report.hpp"
#include "results/measured.hpp"

namespace torch_train {
namespace {

using harness::Seconds;

struct Times {
  double compute = 1, loss = 1, deterministic_loss = 1, iteration = 1;
  double waiting = 0;  // a share of the iteration
  int workers = 0;
  double noise = 0.01;
};

Case stage(const std::string& name, double time, const Times& times, bool deterministic) {
  std::vector<std::vector<double>> processes;
  for (const double step : {-2, -1, 0, 1, 2})
    processes.push_back({time * (1 + (times.noise * step))});
  Case result = harness::results::measured(
      processes, {.ranges = {{.path = {"data wait"}, .share = {times.waiting}}}});
  result.id = name + (deterministic ? "/deterministic" : "");
  result.use = "torch-train/" + name;
  result.params.set("deterministic", deterministic);
  result.params.set("workers", times.workers);
  return result;
}

harness::results::Results run_of(const Times& times) {
  return {.cases = {stage("compute", times.compute, times, false),
                    stage("loss", times.loss, times, false),
                    stage("loss", times.deterministic_loss, times, true),
                    stage("iteration", times.iteration, times, true)}};
}

std::string diagnose(const Times& times, std::optional<Seconds> observed = {}) {
  const auto run = run_of(times);
  const StageCases cases = group_stages(run).at(0);
  return diagnosis_of(cases, split_iteration(cases), observed, 16);
}

bool says(const std::string& text, const char* words) {
  return text.find(words) != std::string::npos;
}

TEST(Diagnosis, ThePartsAddUpAndHaveIntervals) {
  const auto run = run_of({1, 3, 7, 16, 0.5});
  const Split split = split_iteration(group_stages(run).at(0));
  const std::map<Part, double> expected{{Part::compute, 1},
                                        {Part::loss, 2},
                                        {Part::determinism, 4},
                                        {Part::input, 8},
                                        {Part::unexplained, 1}};
  for (const auto& [part, time] : expected) {
    EXPECT_NEAR(split.parts.at(part).value(), time, 1e-9);
    EXPECT_GT(split.parts.at(part).margin(), 0);
  }
  EXPECT_NEAR(split.whole.value(), 16, 1e-9);
}

TEST(Diagnosis, InterleavedStagesCancelTheNoiseThatTheyShare) {
  auto run = run_of(
      {.compute = 1, .loss = 1.2, .deterministic_loss = 1.2, .iteration = 1.2, .noise = 0.1});
  run.cases[1].processes[0].samples[0] += 0.01;
  const Split apart = split_iteration(group_stages(run).at(0));
  for (Case& result : std::span(run.cases).subspan(1)) result.relative = {.to = "compute"};
  const Split together = split_iteration(group_stages(run).at(0));

  EXPECT_GT(apart.parts.at(Part::loss).margin(), 0.2);
  EXPECT_NEAR(together.parts.at(Part::loss).value(), 0.202, 1e-9);
  EXPECT_GT(together.parts.at(Part::loss).margin(), 0.002);
  EXPECT_LT(together.parts.at(Part::loss).margin(), 0.01);
  EXPECT_NEAR(together.whole.margin(), apart.whole.margin(), 1e-9)
      << "the machine's speed is in it";
}

TEST(Diagnosis, BeginsWithTheBottleneck) {
  EXPECT_TRUE(diagnose({}).starts_with("compute"));
  EXPECT_TRUE(diagnose({1, 5, 5, 5}).starts_with("loss"));
  EXPECT_TRUE(diagnose({1, 1, 5, 5}).starts_with("determinism"));
  EXPECT_TRUE(diagnose({1, 1, 1, 5, 0.8}).starts_with("input"));
  EXPECT_TRUE(diagnose({1, 1, 1, 5}).starts_with("unclear: no stage explains"));
}

TEST(Diagnosis, ParallelWorkersSetThePaceEvenIfTheWaitIsTheSmallerPart) {
  EXPECT_TRUE(diagnose({3, 3, 3, 4, 0.25, 0}).starts_with("compute"));
  const std::string text = diagnose({3, 3, 3, 4, 0.25, 2});
  EXPECT_TRUE(text.starts_with("input") && says(text, "'workers' to 3") && says(text, "1.3×"))
      << text;
}

TEST(Diagnosis, WorkersThatAreFarAheadSetNoPace) {
  const auto with_loader = [](double time, int workers) {
    auto run = run_of({1, 65, 65, 80, 0.18, 2});
    run.cases.push_back(stage("dataload", time, {.workers = workers}, false));
    const StageCases cases = group_stages(run).at(0);
    return diagnosis_of(cases, split_iteration(cases), {}, 16);
  };
  EXPECT_TRUE(with_loader(5, 2).starts_with("loss")) << with_loader(5, 2);
  EXPECT_TRUE(with_loader(40, 2).starts_with("input")) << "the model may take half their CPUs";
  EXPECT_TRUE(with_loader(5, 16).starts_with("input")) << "those aren't the iteration's workers";
}

TEST(Diagnosis, AdvisesOnlyALoaderThatIsNotInUse) {
  for (const int workers : {2, 4}) {
    auto run = run_of({1, 1, 1, 10, 0.4, 2});
    run.cases.push_back(stage("dataload", 5, {.workers = workers}, false));
    // As the first release stored it.
    run.cases.back().sections.push_back({.title = loading_title, .rows = {{"decode", 99.0, 0.44}}});
    const StageCases cases = group_stages(run).at(0);
    const std::string text = diagnosis_of(cases, split_iteration(cases), {}, 16);
    EXPECT_EQ(says(text, "\nNext: load as dataload does"), workers != 2) << text;
    EXPECT_TRUE(says(text, "is decode, at 44% of loading. Another 5.00 s is unexplained")) << text;
  }
}

void store(Case& result, const Facts& facts) {
  for (auto& process : result.processes)
    process.data.emplace()[Facts::name] = harness::value::encode(facts);
}

std::string diagnose_run(const harness::results::Results& run) {
  const StageCases cases = group_stages(run).at(0);
  return diagnosis_of(cases, split_iteration(cases), {}, 16);
}

// Steps of 1 s in the user's own `step`, and 100 s more on every 25th. Each process meets the
// stalls at another phase, and ends in the middle of a cycle.
harness::results::Results stalling(std::size_t processes, const Facts& facts = {}) {
  std::vector<std::vector<double>> all(processes, std::vector<double>(90, 1));
  for (std::size_t process = 0; process < processes; ++process) {
    for (std::size_t step = 3 + (4 * process); step < 90; step += 25)
      all[process][step] += 100 + (0.01 * static_cast<double>(step));
  }
  auto run = run_of({});
  run.cases.back() =
      harness::results::measured(all, {.ranges = {{.path = {"step"}, .share = {1}}}});
  run.cases.back().id = "iteration";
  run.cases.back().use = "torch-train/iteration";
  store(run.cases.back(), facts);
  return run;
}

TEST(Diagnosis, FindsAStallByTheMeanOfWholeCycles) {
  for (const std::size_t processes : {1, 5}) {
    const auto run = stalling(processes, {.stall = StallPlace{"train.py:7"}});
    EXPECT_NEAR(split_iteration(group_stages(run).at(0)).time_of(Part::stalls), 4.02, 0.01);
    const std::string text = diagnose_run(run);
    EXPECT_TRUE(text.starts_with("host") && says(text, "every 25 steps") &&
                says(text, "train.py:7"))
        << text;
  }
  EXPECT_TRUE(
      diagnose_run(stalling(5, {.stall = StallPlace{"a.py:1", true}})).starts_with("compute"));
}

TEST(Diagnosis, ALongWaitForDataIsNoStallOfTheHost) {
  auto run = stalling(5);
  for (auto& process : run.cases.back().processes) {
    Facts facts{.waits = process.samples};
    for (double& wait : facts.waits) wait -= 1;
    process.data.emplace()[Facts::name] = harness::value::encode(facts);
  }
  EXPECT_TRUE(diagnose_run(run).starts_with("input")) << diagnose_run(run);
}

TEST(Diagnosis, NamesTheOptimizerAndWhoseItIs) {
  auto run = run_of({});
  for (auto& process : run.cases[0].processes)
    process.ranges.push_back({.path = {"optimizer"}, .share = {0.8}});
  EXPECT_TRUE(diagnose_run(run).starts_with("optimizer"));
  EXPECT_TRUE(says(diagnose_run(run), "the harness's default"));

  run.cases.back().ranges.push_back({.name = "step"});
  EXPECT_TRUE(diagnose_run(run).starts_with("unclear")) << "that step never runs our optimizer";
  store(run.cases[0], {.has_own_optimizer = true});
  EXPECT_TRUE(diagnose_run(run).starts_with("optimizer"));
  EXPECT_FALSE(says(diagnose_run(run), "the harness's default"));
}

TEST(Diagnosis, NoShareIsNegativeOrAboveTheWhole) {
  const auto run = run_of({.compute = 3, .loss = 2, .deterministic_loss = 2, .iteration = 1});
  const Split split = split_iteration(group_stages(run).at(0));
  EXPECT_EQ(split.share_of(Part::loss), 0);
  EXPECT_EQ(split.share_of(Part::unexplained), 0);
  EXPECT_NEAR(split.share_of(Part::compute), 1, 1e-9);
}

TEST(Diagnosis, NamesTheCostliestTransform) {
  const auto culprit = [](double transform_share) {
    auto run = run_of({1, 1, 1, 10, 0.9});
    run.cases.push_back(stage("dataload", 9, {}, false));
    store(run.cases.back(),
          {.loading = {{"convert", 1, 0.5}}, .transforms = {{"Jitter", 1, transform_share}}});
    return diagnose_run(run);
  };
  EXPECT_TRUE(says(culprit(0.8), "is the transform Jitter, at 80%")) << culprit(0.8);
  EXPECT_TRUE(
      says(culprit(0.1), "is convert, at 50% of loading. The costliest transform is Jitter"));
}

TEST(Diagnosis, SaysWhenItIsWithinNoise) {
  const std::string text =
      diagnose({.loss = 2.2, .deterministic_loss = 2.2, .iteration = 2.2, .noise = 0.1});
  EXPECT_TRUE(text.starts_with("unclear") && says(text, "within noise")) << text;
}

TEST(Diagnosis, HoldsTheIterationAgainstWhatWasObserved) {
  EXPECT_TRUE(diagnose({}, Seconds(8.5)).starts_with("unclear: not reproduced"));
  EXPECT_TRUE(diagnose({}, Seconds(0.5)).starts_with("unclear: not reproduced"));
  EXPECT_TRUE(says(diagnose({}, Seconds(1.1)), "reproduces"));
}

TEST(Diagnosis, TakesNoPartnerOfAnotherBatchSizeAndPrefersTheSameArgs) {
  auto run = run_of({});
  run.cases.push_back(run.cases[0]);
  run.cases[0].params.set("args", "other");
  run.cases[1].params.set("batch", 64);
  const StageCases cases = group_stages(run).at(0);
  EXPECT_EQ(cases.compute, &run.cases.back());
  EXPECT_EQ(cases.loss, nullptr);
}

}  // namespace
}  // namespace torch_train
