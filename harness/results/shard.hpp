// What one part of a split run or comparison says of the whole, so that parts can be checked
// against each other and joined with no suite at hand.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/codec.hpp"

namespace harness::results {

struct Placement {
  std::string id;
  std::uint64_t shard = 0;

  bool operator==(const Placement&) const = default;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("shard", self.shard, value::required);
  }
};

struct PendingAnalyzer {
  std::string use;
  value::Value params = value::Map{};

  static void fields(auto& self, auto&& field) {
    field("use", self.use, value::required);
    field("params", self.params);
  }
};

struct Shard {
  std::uint64_t index = 1;  // from 1
  std::uint64_t count = 1;
  std::vector<Placement> plan;                  // every case of the whole, in its order
  std::map<std::string, std::string> settings;  // digests of what all the parts must share
  std::vector<PendingAnalyzer> analyzers;       // they run when the parts are joined
  std::vector<std::string> unmeasured;          // gated metrics that none of this part's cases has

  [[nodiscard]] std::string name() const {
    return "shard " + std::to_string(index) + " of " + std::to_string(count);
  }

  [[nodiscard]] std::set<std::string> own_ids() const {
    std::set<std::string> ids;
    for (const Placement& placed : plan) {
      if (placed.shard == index) ids.insert(placed.id);
    }
    return ids;
  }

  static void fields(auto& self, auto&& field) {
    field("index", self.index, value::required);
    field("count", self.count, value::required);
    field("plan", self.plan, value::required);
    field("settings", self.settings);
    field("analyzers", self.analyzers);
    field("unmeasured", self.unmeasured);
  }
};

}  // namespace harness::results
