// Arms that are measured together. A kind of group says which of them run next, and what their
// processes come to. Its state follows from the replicates added, so a journal can restore it.
#pragma once

#include <string>
#include <vector>

#include "experiment/forecast.hpp"
#include "experiment/replicate.hpp"
#include "results/update.hpp"

namespace harness::experiment {

// A replicate of several arms, or one process.
struct Step {
  std::vector<std::size_t> arms;  // ascending; none once the group is finished
  bool is_check = false;

  bool operator==(const Step&) const = default;
};

class Group {
 public:
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  virtual ~Group() = default;

  [[nodiscard]] const std::vector<Arm>& arms() const { return arms_; }
  [[nodiscard]] const std::string& id() const { return arms_.front().spec().id; }
  [[nodiscard]] std::uint64_t rounds() const { return rounds_; }  // of measuring
  [[nodiscard]] virtual std::size_t case_count() const = 0;
  [[nodiscard]] virtual Forecast::Work work() const;
  [[nodiscard]] virtual Step next() const;

  // Whether other groups go first, when each has had `turn` turns.
  [[nodiscard]] virtual bool gives_way(std::uint64_t turn) const = 0;

  // The experiment has had its time.
  virtual void hurry() {}

  // Runs a step, and leaves it to add() to learn from that.
  Replicate run(const Step& step, Launcher& launcher, Random& random, std::uint32_t code_layout);
  void add(Replicate replicate, bool is_check);

  // Works out the results, and returns the news of each case. Call it once, when it is finished.
  virtual std::vector<results::Update> finish() = 0;

  std::string fingerprint;  // of all that could change its results

 protected:
  // With `one_at_a_time`, or an arm whose rules say so, only one process is ever alive.
  Group(std::vector<Arm> arms, bool are_sides, bool one_at_a_time);

  std::vector<Arm> arms_;
  std::vector<results::Finding> notes_;  // on why the arms weren't all interleaved

 private:
  [[nodiscard]] virtual protocol::Plan plan_for(const Arm& arm) const = 0;  // its next process
  virtual void add_measurements(Replicate replicate) = 0;

  ReplicateSettings settings_;
  std::vector<Pace> paces_;
  std::uint64_t rounds_ = 0;
};

}  // namespace harness::experiment
