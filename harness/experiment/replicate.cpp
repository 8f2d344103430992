#include "experiment/replicate.hpp"

#include <algorithm>
#include <random>

#include "experiment/block_plan.hpp"

namespace harness::experiment {
namespace {

using protocol::Action;
using protocol::Request;
using Clock = std::chrono::steady_clock;

// One side's process. It is frozen whenever it isn't its turn.
class Member {
 public:
  Member(const supervisor::CaseLaunch& launch, Pair& pair, std::size_t side,
         std::optional<int>& cpu)
      : launch_(launch), pair_(pair), side_(side), cpu_(cpu), worker_(launch.start()) {}

  // Each of these is false if the process has ended instead, and then its outcome is in the pair.
  bool warm_up(gate::Both<std::optional<Seconds>>& quickest) {
    // The same for both sides, or one could be the colder in every pair.
    std::optional<Seconds> patience;
    if (const auto [base, changed] = quickest; base && changed)
      patience = 1.5 * std::max(*base, *changed);
    // Sent ahead, so that a prefetch queue can't fill between the set-up and the warm-up.
    for (const Action action : {Action::block, Action::warm_up, Action::block})
      worker_.send({.action = action, .cpu = cpu_, .patience = patience});
    if (!worker_.await_block()) {
      finish();
      return false;
    }
    const auto start = Clock::now();
    if (!end_turn(start)) return false;
    std::optional<Seconds>& own = quickest.at(side_);
    own = std::min<Seconds>(own.value_or(Seconds::max()), Clock::now() - start);
    return true;
  }

  bool take_turn(Request block) {
    const auto start = Clock::now();
    block.cpu = cpu_;
    worker_.send(block);
    worker_.exchange();  // it finds the request as it wakes
    worker_.thaw();
    return end_turn(start);
  }

  void finish() { pair_.outcomes.at(side_) = launch_.finish(worker_); }

  [[nodiscard]] std::optional<Seconds> sample_cost() const { return sample_cost_; }
  [[nodiscard]] std::optional<std::uint64_t> exact_samples() const { return exact_samples_; }

 private:
  bool end_turn(Clock::time_point start) {
    const auto done = worker_.await_block();
    if (!done) {
      finish();
      return false;
    }
    worker_.freeze();
    pair_.spent += Clock::now() - start;
    if (done->block.samples > 0) pair_.blocks.at(side_).push_back(done->block);
    sample_cost_ = done->sample_cost;
    exact_samples_ = done->exact_samples;
    cpu_ = done->cpu;
    return true;
  }

  const supervisor::CaseLaunch& launch_;
  Pair& pair_;
  std::size_t side_;
  std::optional<int>& cpu_;  // each turn begins where the last one ended
  supervisor::WorkerProcess worker_;
  std::optional<Seconds> sample_cost_;
  std::optional<std::uint64_t> exact_samples_;
};

// A coin, not turns. With turns, the side that ends last always starts the next pair, and a bias in
// memory-bound code then sticks to one side, probably because it gets back the pages that it freed.
std::size_t toss_for_first_side() { return std::random_device()() % 2; }

class Turns {
 public:
  Turns(const gate::Both<supervisor::CaseLaunch>& launches, const PairSettings& settings,
        Quickest& quickest)
      : launches_(launches), settings_(settings), quickest_(quickest) {}

  Pair take() { return std::move(pair_); }

  void interleave() {
    Member first = start(first_);
    if (!first.warm_up(quickest_.warm_up)) return;
    Member second = start(1 - first_);
    if (!second.warm_up(quickest_.warm_up)) return;
    const auto began = Clock::now();
    BlockPlan plan = make_plan(began - started_, {&first, &second});
    // ABBA, so that a steady drift falls on both alike.
    for (gate::Both<Member*> order{&first, &second};; std::swap(order[0], order[1])) {
      const auto block =
          plan.next(std::max(first.sample_cost(), second.sample_cost()), Clock::now() - began);
      if (!block) break;
      if (!order[0]->take_turn(*block) || !order[1]->take_turn(*block)) return;
    }
    first.finish();
    second.finish();
  }

  void one_after_the_other() {
    std::vector<Request> blocks;
    std::optional<Seconds> first_cost;
    for (const std::size_t side : {first_, 1 - first_}) {
      Member member = start(side);
      if (!member.warm_up(quickest_.warm_up)) return;
      // The same blocks again, unless they would take far too long on this side.
      const bool repeats =
          !blocks.empty() && !(first_cost && member.sample_cost() > 4 * *first_cost);
      if (repeats ? !repeat(member, blocks) : !run_alone(member, blocks)) return;
      first_cost = member.sample_cost();
      member.finish();
    }
  }

 private:
  Member start(std::size_t side) { return {launches_.at(side), pair_, side, cpu_}; }

  // Where the sides insist on different numbers of samples, neither is given more than its own.
  BlockPlan make_plan(Seconds start_up, std::initializer_list<const Member*> members) {
    quickest_.start_up = std::min(quickest_.start_up, start_up);
    std::optional<std::uint64_t> exact;
    for (const Member* member : members) {
      if (const auto own = member->exact_samples()) exact = std::min(*own, exact.value_or(*own));
    }
    return {exact ? results::Count{exact} : settings_.samples, settings_.max_time,
            quickest_.start_up, settings_.index};
  }

  bool run_alone(Member& member, std::vector<Request>& blocks) {
    const auto began = Clock::now();
    BlockPlan plan = make_plan(2 * (began - started_), {&member});  // the other will take as long
    while (const auto block = plan.next(member.sample_cost(), 2 * (Clock::now() - began))) {
      if (!member.take_turn(blocks.emplace_back(*block))) return false;
    }
    return true;
  }

  static bool repeat(Member& member, const std::vector<Request>& blocks) {
    return std::ranges::all_of(blocks,
                               [&](const Request& block) { return member.take_turn(block); });
  }

  const gate::Both<supervisor::CaseLaunch>& launches_;
  const PairSettings& settings_;
  Quickest& quickest_;
  std::size_t first_ = toss_for_first_side();
  Clock::time_point started_ = Clock::now();
  std::optional<int> cpu_;
  Pair pair_;
};

}  // namespace

bool Pair::is_whole() const {
  return std::ranges::all_of(outcomes, [](const auto& outcome) {
    return outcome && outcome->status == results::Status::ok && !outcome->process.samples.empty();
  });
}

Pair run_pair(const gate::Both<supervisor::CaseLaunch>& launches, const PairSettings& settings,
              Quickest& quickest) {
  Turns turns(launches, settings, quickest);
  if (settings.one_at_a_time) {
    turns.one_after_the_other();
  } else {
    turns.interleave();
  }
  return turns.take();
}

}  // namespace harness::experiment
