// The experiment of `ab`: each case on two sides, in pairs. experiment.hpp says what the members
// do.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "experiment/layouts.hpp"
#include "experiment/paired_case.hpp"
#include "gate/matching.hpp"
#include "host/installation.hpp"
#include "platform/load_record.hpp"

namespace harness::experiment {

struct AbSide {
  suite::Suite suite;
  std::string source;                       // for the reports
  revisions::Relinker* relinker = nullptr;  // if the harness built it
  std::vector<results::Finding> findings;   // on how that went
};

struct AbSettings {
  host::Installation installation;
  gate::Policy policy;
  bool allow_shared_files = false;
  bool finds_culprits = true;
  std::optional<std::uint64_t> enough_pairs;  // for an estimate, whose verdict nothing confirms
};

class Ab {
 public:
  using Document = results::Comparison;

  // Throws std::invalid_argument if no case is on both sides.
  Ab(gate::Both<AbSide> sides, AbSettings settings, const supervisor::Workers& workers);
  Ab(const Ab&) = delete;
  Ab& operator=(const Ab&) = delete;

  [[nodiscard]] Outline outline() const;
  void narrow_to(const results::Shard& shard);
  [[nodiscard]] Document blank() const;

  // Throws std::invalid_argument, before anything is timed, for sides that can't be compared.
  Document measure(const Session& session);

 private:
  // One id. A side that lacks it has null and nothing.
  struct Entry {
    gate::Both<suite::Case*> specs{};
    gate::Both<std::optional<TriedCase>> tried;
    std::string loaded;  // a digest of the files that it loads, as they are now
    LayoutPlan layouts;

    [[nodiscard]] gate::Both<const TriedCase*> sides() const {
      const auto& [was, is] = tried;
      return {was ? &*was : nullptr, is ? &*is : nullptr};
    }
  };

  void dry_run_all(const supervisor::LaunchSettings& launch);
  platform::Files dry_run(Entry& entry, std::size_t side, const supervisor::LaunchSettings& launch);
  void note_own_files(Entry& entry, gate::Both<platform::Files> loaded);
  void vary_layouts(Entry& entry, const gate::Both<platform::Files>& loaded) const;
  double count_tests();
  void add_rows(const PairedCase& paired, const supervisor::LaunchSettings& launch);
  void warn_of_unused_pythons();
  void warn(const char* check, const std::vector<std::string>& ids, const char* before,
            const char* after);
  [[nodiscard]] std::string fingerprint_of(const Entry& entry, const Session& session) const;

  gate::Both<AbSide> sides_;
  AbSettings settings_;
  const supervisor::Workers& workers_;
  std::map<std::string, Entry> entries_;
  gate::Both<results::Results> runs_;          // of the dry runs
  std::vector<gate::Match> matches_;           // into those
  std::size_t pairs_elsewhere_ = 0;            // the cases on both sides that other shards measure
  std::vector<std::string> with_fixed_pages_;  // ids
  std::size_t explained_ = 0;
  results::Comparison comparison_;
};

}  // namespace harness::experiment
