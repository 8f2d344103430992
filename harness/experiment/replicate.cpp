#include "experiment/replicate.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "experiment/preemption.hpp"
#include "gate/series.hpp"

namespace harness::experiment {
namespace {

using protocol::Request;

constexpr std::size_t max_alive = 128;  // each holds three of the supervisor's descriptors
constexpr double usable_memory = 0.8;
constexpr Seconds needs_no_rewarming{0.1};  // refilling the caches is little of such a sample

struct Member {
  std::size_t place = 0;  // in the replicate's processes
  std::size_t arm = 0;
  std::unique_ptr<ArmProcess> process;  // null once it has ended
  protocol::BlockDone warmed;           // but with its latest sample cost
  Seconds in_blocks{0};
  std::vector<std::vector<double>> on_cpu;  // for each of its blocks
};

class Turns {
 public:
  Turns(std::span<const Arm> arms, const ReplicateSettings& settings, std::vector<Pace>& paces,
        Launcher& launcher, Random& random)
      : arms_(arms), settings_(settings), paces_(paces), launcher_(launcher), random_(random) {}

  Replicate run(std::vector<Chosen> chosen) {
    const Seconds began = launcher_.now();
    const Seconds others = launcher_.others_cpu_time();
    std::ranges::shuffle(chosen, random_);
    std::vector<std::filesystem::path> files;
    for (auto& [arm, plan] : chosen) {
      if (arms_[arm].lay_out) arms_[arm].lay_out(settings_.code_layout);
      std::ranges::copy(arms_[arm].own_files, std::back_inserter(files));
      plan.layout = static_cast<std::uint32_t>(random_());
      plans_.push_back(plan);
      waiting_.push_back(replicate_.processes.size());
      replicate_.processes.push_back({.arm = arm});
    }
    launcher_.reload(files);
    while (!waiting_.empty()) run_batch(waiting_, settings_.one_at_a_time ? 1 : max_alive);
    while (!to_retry_.empty()) retry_alone();
    replicate_.elapsed = launcher_.now() - began;
    replicate_.others = std::max(Seconds(0), launcher_.others_cpu_time() - others);
    return std::move(replicate_);
  }

 private:
  // Takes as many from `queue` as fit together, and runs them to their ends.
  void run_batch(std::deque<std::size_t>& queue, std::size_t max_size) {
    const std::optional<Bytes> available = launcher_.available_memory();
    batch_.clear();
    while (!queue.empty() && batch_.size() < max_size) {
      if (!batch_.empty() && available && !has_room(queue.front(), *available)) {
        replicate_.lacked_memory = true;
        break;
      }
      if (!batch_.empty() && batch_.back().warmed.has_exclusive_gpu) {
        replicate_.lacked_gpu = true;
        break;
      }
      if (!batch_.empty() && batch_.back().warmed.runs_alone) break;
      start(queue.front());
      queue.pop_front();
    }
    if (batch_.empty()) return;
    std::ranges::shuffle(batch_, random_);
    settings_.are_sides ? take_shared_blocks() : take_own_blocks();
    std::ranges::shuffle(batch_, random_);
    for (Member& member : batch_) {
      if (member.process) end(member);
    }
  }

  void retry_alone() {
    ArmOutcome& tried = replicate_.processes[to_retry_.front()];
    const std::string message = tried.outcome.message;
    tried = {.arm = tried.arm};
    run_batch(to_retry_, 1);
    if (!is_failure(tried.outcome.status)) tried.failed_beside_others = message;
  }

  // An arm that hasn't run yet is taken to need as much as the largest one that has.
  [[nodiscard]] bool has_room(std::size_t place, Bytes available) const {
    std::uint64_t used = 0;
    Bytes largest;
    for (const Member& member : batch_) {
      used += member.warmed.memory.count;
      largest = std::max(largest, member.warmed.memory);
    }
    used += paces_[replicate_.processes[place].arm].memory.value_or(largest).count;
    return static_cast<double>(used) <= usable_memory * static_cast<double>(available.count);
  }

  // Noise keeps an automatic warm-up from settling, which would leave the fewest pairs where the
  // most are needed. It is the same for both sides, or one could be the colder in every pair.
  [[nodiscard]] std::optional<Seconds> patience() const {
    if (!settings_.are_sides) return std::nullopt;
    Seconds slowest{0};
    for (const Pace& pace : paces_) {
      if (!pace.warm_up) return std::nullopt;
      slowest = std::max(slowest, *pace.warm_up);
    }
    return 1.5 * slowest;
  }

  void start(std::size_t place) {
    const std::size_t arm = replicate_.processes[place].arm;
    const Seconds started = launcher_.now();
    Member& member = batch_.emplace_back(
        Member{place, arm, launcher_.start(arms_[arm], leader_of(arm).progress(), plans_[place])});
    const bool is_set_up = member.process->set_up(cpu_, patience());
    const Seconds set_up = launcher_.now();
    const auto warmed = is_set_up ? member.process->await_warm_up() : std::nullopt;
    if (!warmed) {
      end(member);
      batch_.pop_back();
      return;
    }
    member.warmed = *warmed;
    cpu_ = warmed->cpu;
    const Seconds now = launcher_.now();
    replicate_.spent += now - set_up;
    Pace& pace = paces_[arm];
    pace = {std::min(pace.warm_up.value_or(Seconds::max()), now - set_up),
            std::min(pace.start_up, now - started), warmed->memory};
  }

  // The arm whose rules and progress count for this one.
  [[nodiscard]] const Arm& leader_of(std::size_t arm) const {
    return arms_[settings_.are_sides ? 0 : arm];
  }

  // Replicates tell more than blocks do, so the blocks last only as long as the arms took to start.
  [[nodiscard]] Seconds length() const {
    Seconds total{0};
    for (const Member& member : batch_) {
      total += std::min(paces_[member.arm].start_up,
                        leader_of(member.arm).spec().rules.max_time / (2 * (gate::min_pairs + 1)));
    }
    return total;
  }

  // A stall that comes every so many calls must fall into both sides' long runs alike, so the side
  // with the shorter warm-up catches up first, unless that is more calls than the run itself.
  [[nodiscard]] Quota long_quota(const protocol::Plan& plan, const Member& own) const {
    if (own.warmed.body_repeats) return {.samples = 1};
    constexpr double most_overrun = 5;  // of its planned length, for stalls and a busy machine
    Quota quota{.length = most_overrun * plan.length * static_cast<double>(batch_.size()),
                .calls = plan.calls};
    const auto calls_of = [](const Member& member) { return member.warmed.calls; };
    const std::uint64_t fewest = calls_of(*std::ranges::min_element(batch_, {}, calls_of));
    const std::uint64_t most = calls_of(*std::ranges::max_element(batch_, {}, calls_of));
    if (settings_.are_sides && most - fewest <= plan.calls) quota.from_call = most;
    return quota;
  }

  // Where the sides insist on different numbers of samples, neither is given more than its own.
  [[nodiscard]] Quota shared_quota() const {
    const protocol::Plan& plan = plans_.front();
    if (plan.is_long()) return long_quota(plan, batch_.front());
    if (batch_.front().warmed.body_repeats && arms_[0].spec().rules.samples.fixed == 1U)
      return {.length = length()};
    std::optional<std::uint64_t> exact;
    for (const Member& member : batch_) {
      if (const auto own = member.warmed.exact_samples)
        exact = std::min(*own, exact.value_or(*own));
    }
    if (!exact) exact = arms_[0].spec().rules.samples.fixed;
    std::optional<std::uint64_t> wanted;
    for (const Member& member : batch_) {
      if (const auto own = member.warmed.wanted_samples)
        wanted = std::min(*own, wanted.value_or(*own));
    }
    if (exact || !wanted) return {.samples = exact, .length = length()};
    return {
        .samples = wanted, .length = length(), .samples_fit_in = time_for_wanted(batch_.front())};
  }

  // With no warm-up, a worker can't tell how many of a percentile's samples fit in its plan.
  [[nodiscard]] Seconds time_for_wanted(const Member& member) const {
    const bool knows = member.warmed.sample_cost || arms_[member.arm].spec().rules.rate;
    return knows ? Seconds::max() : plans_[member.place].length;
  }

  // What the arm would take if it ran alone. Untimed calls would break a series that must be whole.
  [[nodiscard]] Quota own_quota(const Member& member) const {
    if (plans_[member.place].is_long()) return long_quota(plans_[member.place], member);
    const results::Rules& rules = arms_[member.arm].spec().rules;
    const protocol::BlockDone& warmed = member.warmed;
    Quota quota{warmed.exact_samples, rules.span, length(),
                warmed.own_samples ? Seconds(0) : needs_no_rewarming};
    if (!quota.samples) quota.samples = rules.samples.fixed;
    if (!quota.samples && warmed.wanted_samples && (rules.rate || !rules.span)) {
      quota.samples = warmed.wanted_samples;
      quota.samples_fit_in = time_for_wanted(member);
    }
    if (!quota.samples) quota.samples = warmed.own_samples;
    return quota;
  }

  [[nodiscard]] std::optional<Seconds> highest_cost() const {
    std::optional<Seconds> cost;
    for (const Member& member : batch_) cost = std::max(cost, member.warmed.sample_cost);
    return cost;
  }

  // Each order is followed by its reverse, so that a steady drift falls on all the arms alike.
  void put_in_order(std::size_t round, std::vector<std::size_t>& order) {
    round % 2 == 0 ? std::ranges::shuffle(order, random_) : std::ranges::reverse(order);
  }

  [[nodiscard]] std::vector<std::size_t> batch_positions() const {
    std::vector<std::size_t> positions(batch_.size());
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }

  void take_own_blocks() {
    std::vector<BlockPlan> plans;
    plans.reserve(batch_.size());
    for (const Member& member : batch_) plans.emplace_back(own_quota(member));
    std::vector<std::size_t> order = batch_positions();
    const Seconds began = launcher_.now();
    bool goes_on = true;
    for (std::size_t round = 0; std::exchange(goes_on, false); ++round) {
      put_in_order(round, order);
      const Seconds elapsed = launcher_.now() - began;
      for (const std::size_t index : order) {
        Member& member = batch_[index];
        if (!member.process) continue;
        const auto block =
            plans[index].next(member.warmed.sample_cost, elapsed, member.in_blocks, random_);
        if (block) take_block(member, *block);
        goes_on = goes_on || block.has_value();
      }
    }
  }

  void take_shared_blocks() {
    // A side that runs after the other repeats its blocks, unless they would take far too long.
    const bool repeats =
        !shared_blocks_.empty() && !(shared_cost_ && highest_cost() > 4 * *shared_cost_);
    if (!repeats) shared_blocks_.clear();
    BlockPlan plan(shared_quota());
    std::vector<std::size_t> order = batch_positions();
    const Seconds began = launcher_.now();
    const auto is_alive = [](const Member& member) { return member.process != nullptr; };
    for (std::size_t round = 0; std::ranges::any_of(batch_, is_alive); ++round) {
      if (!repeats) {
        const Seconds longest = std::ranges::max_element(batch_, {}, &Member::in_blocks)->in_blocks;
        if (const auto block = plan.next(highest_cost(), launcher_.now() - began, longest, random_))
          shared_blocks_.push_back(*block);
      }
      if (round == shared_blocks_.size()) break;
      put_in_order(round, order);
      for (const std::size_t index : order) {
        if (is_alive(batch_[index])) take_block(batch_[index], shared_blocks_[round]);
      }
    }
    shared_cost_ = highest_cost();
  }

  void take_block(Member& member, Request block) {
    const Seconds start = launcher_.now();
    block.cpu = cpu_;
    const auto done = member.process->take_block(block);
    if (!done) return end(member);
    const Seconds taken = launcher_.now() - start;
    member.in_blocks += taken;
    member.warmed.sample_cost = done->sample_cost;
    cpu_ = done->cpu;
    replicate_.spent += taken;
    if (done->block.samples == 0) return;
    replicate_.processes[member.place].blocks.push_back(done->block);
    member.on_cpu.push_back(done->on_cpu);
  }

  void end(Member& member) {
    results::Outcome& outcome = replicate_.processes[member.place].outcome;
    outcome = std::exchange(member.process, nullptr)->finish();
    discount_preemption(replicate_.processes[member.place].blocks, member.on_cpu,
                        outcome.process.samples);
    if (settings_.retries_alone && batch_.size() > 1 && is_failure(outcome.status))
      to_retry_.push_back(member.place);
  }

  std::span<const Arm> arms_;
  const ReplicateSettings& settings_;
  std::vector<Pace>& paces_;
  Launcher& launcher_;
  Random& random_;
  Replicate replicate_;
  std::vector<protocol::Plan> plans_;           // by place
  std::deque<std::size_t> waiting_, to_retry_;  // places
  std::vector<Member> batch_;                   // the arms that are alive together
  std::optional<int> cpu_;                      // each turn begins where the last one ended
  std::vector<Request> shared_blocks_;
  std::optional<Seconds> shared_cost_;  // of the side that took those
};

}  // namespace

Replicate run_replicate(std::span<const Arm> arms, std::vector<Chosen> chosen,
                        const ReplicateSettings& settings, std::vector<Pace>& paces,
                        Launcher& launcher, Random& random) {
  paces.resize(arms.size());
  return Turns(arms, settings, paces, launcher, random).run(std::move(chosen));
}

}  // namespace harness::experiment
