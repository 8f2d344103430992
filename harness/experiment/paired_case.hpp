// One case under `ab`: pairs of processes until its verdict is settled or its time is up.
#pragma once

#include <optional>
#include <vector>

#include "experiment/group.hpp"
#include "gate/both.hpp"
#include "gate/rows.hpp"

namespace harness::experiment {

// A case on one side, and what its dry run came to.
struct TriedCase {
  const suite::Case& spec;
  const std::filesystem::path& folder;
  results::Outcome dry_run;
  std::vector<std::filesystem::path> own_files;  // code and inputs that the other side doesn't use
  std::function<void(std::uint32_t seed)> lay_out;
};

// What all the cases of a comparison share.
struct PairSettings {
  gate::Policy policy;
  double tests = 2;  // in the whole suite
  int cpus = 1;      // on which others' time is counted
  bool one_at_a_time = false;
  std::optional<std::uint64_t> enough_pairs;
};

results::Compared unfinished_row(const std::string& id);

class PairedCase final : public Group {
 public:
  // A side that lacks the case is null. The base's rules say how many pairs and samples there are.
  PairedCase(const gate::Both<const TriedCase*>& sides, const PairSettings& settings);

  [[nodiscard]] std::size_t case_count() const override { return 1; }
  [[nodiscard]] Forecast::Work work() const override;
  [[nodiscard]] Step next() const override;
  [[nodiscard]] bool gives_way(std::uint64_t turn) const override;
  void hurry() override;
  std::vector<results::Update> finish() override;

  // These are there once it is finished. There is a row for each metric.
  [[nodiscard]] const std::vector<results::Compared>& rows() const { return rows_; }
  // Per iteration, in the kind of process that the verdict on time rests on.
  [[nodiscard]] const gate::Both<Seconds>& cpu_times() const { return cpu_times_; }

 private:
  [[nodiscard]] protocol::Plan plan_for(const Arm& arm) const override;
  [[nodiscard]] std::optional<protocol::Plan> long_plan() const;
  [[nodiscard]] double highest_percentile() const;
  void add_measurements(Replicate replicate) override;
  void add_pair(Replicate pair);
  [[nodiscard]] bool is_disturbed(const Replicate& pair) const;
  bool repeats_for_throttling(const Replicate& pair);
  [[nodiscard]] gate::Pair figures_of(const Replicate& pair, std::size_t first) const;
  void warn_of_contention(const results::Case& is);

  const PairSettings& settings_;
  gate::Both<Arm*> sides_{};
  bool is_pairing_;
  std::uint64_t calls_a_turn_ = 0;  // of a body that repeats its work, and otherwise 0
  gate::PairRule rule_;
  std::uint64_t calls_ = 0;  // the most in a row on both sides
  std::uint64_t disturbed_pairs_ = 0;
  std::uint64_t unthrottled_pairs_ = 0, repeated_pairs_ = 0;
  int throttling_lead_ = 0;  // the new side's throttled processes, less the base's
  std::vector<results::Compared> rows_;
  gate::Both<Seconds> cpu_times_{};
};

}  // namespace harness::experiment
