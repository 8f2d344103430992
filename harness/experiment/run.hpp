// The experiment of `run`: a suite's cases, each an arm. experiment.hpp says what the members do.
#pragma once

#include <functional>

#include "experiment/experiment.hpp"

namespace harness::experiment {

class Run {
 public:
  using Document = results::Results;

  // Measures more once the suite's cases are in, and adds it to them before any analyzer runs.
  using FollowUp = std::function<void(Document&, Session)>;

  Run(suite::Suite suite, bool strict, const supervisor::Workers& workers)
      : suite_(std::move(suite)), strict_(strict), workers_(workers) {}

  [[nodiscard]] const suite::Suite& suite() const { return suite_; }
  [[nodiscard]] bool is_strict() const { return strict_; }

  void follow_with(FollowUp follow_up) { follow_up_ = std::move(follow_up); }

  [[nodiscard]] Outline outline() const;
  void narrow_to(const results::Shard& shard);
  [[nodiscard]] Document blank() const;
  [[nodiscard]] Document measure(const Session& session) const;

 private:
  suite::Suite suite_;
  bool strict_;
  FollowUp follow_up_;
  const supervisor::Workers& workers_;
};

}  // namespace harness::experiment
