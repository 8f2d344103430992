// Takes groups of arms through their steps. It keeps the journal, the seed and the estimate of the
// time left.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "experiment/group.hpp"

namespace harness::experiment {

struct EngineSettings {
  Seconds time_limit = Seconds::max();  // after it, groups that have had a turn are told to hurry
  Journal* journal = nullptr;
  std::optional<std::uint32_t> seed;  // by default the journal's, or else a new one
  bool sends_processes = false;       // as updates
  std::function<void(const results::Update&)> on_update = [](const results::Update&) {};
};

class Engine {
 public:
  Engine(std::vector<Group*> groups, Launcher& launcher, EngineSettings settings);

  // Takes over the journal's processes, for the groups that haven't changed since. Returns how
  // many.
  std::size_t resume();

  // Finishes every group, unless the launcher throws.
  void run();

  [[nodiscard]] std::uint32_t seed() const { return seed_; }

  // The ids of those that the processes of this start have used.
  [[nodiscard]] const std::set<std::string>& gpus_used() const { return gpus_used_; }

 private:
  bool take_turn(Group& group, std::uint64_t round);
  void take_step(Group& group, const Step& step);
  void add(Group& group, Replicate replicate, bool is_check);
  void send(results::Update update, results::UpdateKind kind, std::uint64_t round) const;

  std::vector<Group*> groups_;
  Launcher& launcher_;
  EngineSettings settings_;
  std::uint32_t seed_;
  std::size_t case_count_ = 0;
  std::size_t cases_finished_ = 0;
  std::set<std::string> gpus_used_;
  Forecast forecast_;
  Seconds started_;
};

}  // namespace harness::experiment
