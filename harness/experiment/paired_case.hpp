// One case under `ab`: pairs of processes until its verdict is settled or its time is up.
#pragma once

#include <optional>
#include <vector>

#include "experiment/group.hpp"
#include "gate/both.hpp"
#include "gate/sequential.hpp"

namespace harness::experiment {

// A case on one side, and what its dry run came to.
struct TriedCase {
  const suite::Case& spec;
  const std::filesystem::path& folder;
  results::Outcome dry_run;
};

results::Compared unfinished_row(const std::string& id);

class PairedCase final : public Group {
 public:
  // A side that lacks the case is null. The base's rules say how many pairs and samples there are.
  // `tests` is the number in the whole suite.
  PairedCase(const gate::Both<const TriedCase*>& sides, const gate::Policy& policy, double tests,
             bool one_at_a_time);

  [[nodiscard]] std::size_t case_count() const override { return 1; }
  [[nodiscard]] Forecast::Work work() const override;
  [[nodiscard]] Step next() const override;
  std::vector<results::Update> finish() override;

  // One for each metric, once it is finished.
  [[nodiscard]] const std::vector<results::Compared>& rows() const { return rows_; }

 private:
  void add_measurements(Replicate replicate) override;
  void add_pair(Replicate pair);
  [[nodiscard]] std::vector<results::Compared> rows_so_far() const;
  [[nodiscard]] bool is_settled() const;

  const gate::Policy& policy_;
  gate::Both<Arm*> sides_{};
  gate::Looks looks_;
  bool is_pairing_ = false;
  gate::Times times_;
  std::vector<std::size_t> first_sides_;  // of each pair
  std::vector<results::Compared> rows_;
};

}  // namespace harness::experiment
