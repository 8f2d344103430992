#include "experiment/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/log.hpp"

namespace harness::experiment {
namespace {

using results::UpdateKind;

// Each replicate's order follows from the seed alone, whatever ran before it or in other shards.
Random random_for(std::uint32_t seed, const Group& group) {
  std::vector<std::uint32_t> words{seed, static_cast<std::uint32_t>(group.rounds())};
  for (const char letter : group.id()) words.push_back(static_cast<unsigned char>(letter));
  std::seed_seq sequence(words.begin(), words.end());
  return Random(sequence);
}

// Every group has the same in its nth round, so that one link serves them all.
std::uint32_t code_layout_for(std::uint32_t seed, const Group& group) {
  std::seed_seq sequence{seed, static_cast<std::uint32_t>(group.rounds())};
  return static_cast<std::uint32_t>(Random(sequence)());
}

Step step_of(const Replicate& replicate, bool is_check) {
  Step step{.is_check = is_check};
  for (const ArmOutcome& process : replicate.processes) step.arms.push_back(process.arm);
  std::ranges::sort(step.arms);
  return step;
}

// False for a line that parses, but that the engine can't have written.
bool is_sound(const Replicate& replicate) {
  const auto lacks_blocks = [](const ArmOutcome& one) {
    return one.is_timed() && one.blocks.empty();
  };
  return replicate.processes.size() == 1 ||
         (!replicate.processes.empty() && std::ranges::none_of(replicate.processes, lacks_blocks));
}

}  // namespace

Engine::Engine(std::vector<Group*> groups, Launcher& launcher, EngineSettings settings)
    : groups_(std::move(groups)),
      launcher_(launcher),
      settings_(std::move(settings)),
      seed_(settings_.seed.value_or(std::random_device()())),
      started_(launcher.now()) {
  for (const Group* group : groups_) {
    forecast_.add(group->work());
    case_count_ += group->case_count();
  }
}

std::size_t Engine::resume() {
  std::map<std::string, Group*> group_of;
  for (Group* group : groups_) group_of[group->id()] = group;
  std::size_t taken = 0;
  std::set<std::string> changed;
  settings_.journal->replay([&](JournalEntry entry) {
    if (!group_of.contains(entry.id)) return;
    Group& group = *group_of.at(entry.id);
    Replicate replicate = std::move(entry.replicate).value_or(Replicate{});
    if (entry.outcome) replicate.processes.push_back({0, std::move(*entry.outcome)});
    if (entry.fingerprint != group.fingerprint) {
      changed.insert(entry.id);
    } else if (is_sound(replicate) && group.next() == step_of(replicate, entry.is_check)) {
      changed.erase(entry.id);
      if (!settings_.seed) seed_ = entry.seed.value_or(seed_);
      taken += replicate.processes.size();
      add(group, std::move(replicate), entry.is_check);
    }
  });
  base::log(base::Level::info,
            fmt::format("resuming: the journal has {} of this run's processes", taken));
  for (const std::string& id : changed) {
    base::log(base::Level::info, fmt::format("{} runs again: its settings, plugin, program or "
                                             "input, or the machine or commit, changed",
                                             id));
  }
  return taken;
}

void Engine::run() {
  std::vector<Group*> unfinished = groups_;
  for (std::uint64_t round = 0; !unfinished.empty(); ++round) {
    for (Group*& group : unfinished) {
      if (take_turn(*group, round)) group = nullptr;
    }
    std::erase(unfinished, nullptr);
  }
}

// Returns whether that finished the group.
bool Engine::take_turn(Group& group, std::uint64_t round) {
  while (true) {
    if (round > 0 && launcher_.now() - started_ > settings_.time_limit) group.hurry();
    const Step step = group.next();
    if (step.arms.empty()) break;
    if (!step.is_check && group.gives_way(round)) return false;
    take_step(group, step);
  }
  for (results::Update& news : group.finish()) {
    ++cases_finished_;
    send(std::move(news), UpdateKind::finished, group.rounds());
  }
  return true;
}

void Engine::take_step(Group& group, const Step& step) {
  const std::uint64_t round = group.rounds() + (step.is_check ? 0 : 1);
  send({.id = group.arms()[step.arms.front()].spec().id}, UpdateKind::progress, round);
  Random random = random_for(seed_, group);
  Replicate replicate = group.run(step, launcher_, random, code_layout_for(seed_, group));

  if (settings_.journal != nullptr) {
    JournalEntry entry{group.id(), group.fingerprint, step.is_check};
    if (group.arms().size() == 1) {
      entry.outcome = replicate.processes.front().outcome;
    } else {
      entry.replicate = replicate;
      entry.seed = seed_;
    }
    settings_.journal->append(entry);
  }
  for (const ArmOutcome& one : replicate.processes) {
    if (const auto& gpus = one.outcome.process.gpus) {
      for (const results::GpuState& gpu : *gpus) gpus_used_.insert(gpu.id);
    }
    if (!settings_.sends_processes || one.outcome.process.samples.empty()) continue;
    send({.id = group.arms()[one.arm].spec().id, .process = one.outcome.process},
         UpdateKind::process, round);
  }
  add(group, std::move(replicate), step.is_check);
}

void Engine::add(Group& group, Replicate replicate, bool is_check) {
  forecast_.remove(group.work());
  group.add(std::move(replicate), is_check);
  forecast_.add(group.work());
}

void Engine::send(results::Update update, UpdateKind kind, std::uint64_t round) const {
  update.kind = kind;
  update.round = round;
  update.cases_finished = cases_finished_;
  update.case_count = case_count_;
  update.elapsed = launcher_.now() - started_;
  update.remaining = forecast_.remaining();
  settings_.on_update(update);
}

}  // namespace harness::experiment
