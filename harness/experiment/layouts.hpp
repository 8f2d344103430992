// Which of a case's files get another code layout for each pair, and what its verdict then covers.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gate/both.hpp"
#include "platform/load_record.hpp"
#include "results/comparison.hpp"
#include "revisions/relinker.hpp"
#include "suite/suite.hpp"

namespace harness::experiment {

struct LayoutPlan {
  gate::Both<std::vector<std::filesystem::path>> relinked;
  std::string fixed;  // why some of the sides' own code keeps one layout, if it does

  // Notes on a row how many layouts it covers, if the sides have native code of their own.
  void describe(results::Compared& row, std::uint64_t rounds) const;
};

// The programs that its parameters name. The record of loaded files misses static ones.
platform::Files named_programs(const suite::Case& spec, const std::filesystem::path& folder);

// A side that the harness didn't build has no relinker. Throws Interrupted.
LayoutPlan plan_layouts(const gate::Both<revisions::Relinker*>& relinkers,
                        const gate::Both<platform::Files>& loaded);

}  // namespace harness::experiment
