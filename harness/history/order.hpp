// Which run came before which.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/archive.hpp"
#include "revisions/repository.hpp"

namespace harness::history {

struct Order {
  std::vector<std::size_t> runs;  // the oldest first
  std::size_t by_commit = 0;      // how many of them a repository placed
};

// By date, and then those whose commits a repository has trade places to follow its history. The
// repository that has most of them counts.
Order order_of(const std::vector<StoredRun>& runs,
               const std::vector<revisions::Repository>& repositories);

}  // namespace harness::history
