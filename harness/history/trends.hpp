// An archive's series, and the changes in them.
#pragma once

#include <optional>

#include "history/archive.hpp"
#include "history/order.hpp"
#include "results/history.hpp"

namespace harness::history {

struct TrendSettings {
  Ratio threshold;  // for cases that have none
  std::optional<std::size_t>
      recent;  // a lasting change for the worse in so many last commits fails
};

results::History find_trends(Archive archive, const Order& order, const TrendSettings& settings);

}  // namespace harness::history
