// The cases of a run that baselines link, or a case by itself.
#pragma once

#include <optional>
#include <vector>

#include "experiment/group.hpp"
#include "gate/relative.hpp"

namespace harness::experiment {

class CaseGroup final : public Group {
 public:
  CaseGroup(std::vector<Arm> arms, bool one_at_a_time);

  [[nodiscard]] std::size_t case_count() const override { return arms_.size(); }
  std::vector<results::Update> finish() override;

  // A round of each group in turn, so that drift lands on all of them alike. After --resume, some
  // are a round ahead.
  [[nodiscard]] bool gives_way(std::uint64_t turn) const override { return rounds() > turn; }

  // One for each arm. A case that isn't finished is skipped, and keeps its processes.
  std::vector<results::Case> take_results();

 private:
  struct Link {
    std::size_t arm = 0, baseline = 0;
    gate::Ratios ratios;
  };

  [[nodiscard]] protocol::Plan plan_for(const Arm& arm) const override;
  void add_measurements(Replicate replicate) override;
  void plan_measurements();
  void work_out_results();

  std::vector<Link> links_;
  bool has_results_ = false;
};

}  // namespace harness::experiment
