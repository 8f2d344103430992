// An entry's `matrix` and `exclude`: the combinations that become its cases.
#pragma once

#include <cstddef>
#include <functional>

#include "suite/diagnostics.hpp"
#include "suite/node.hpp"

namespace harness::suite {

inline constexpr std::size_t max_cases = 100'000;

class Matrix {
 public:
  Matrix(const Node& matrix, Node exclude, Diagnostics& diagnostics);

  [[nodiscard]] bool has_axis(const std::string& name) const { return axes_.find(name) != nullptr; }

  // Spells the value of `wanted` as the axis of its key does or, for `takes_first`, gives it that
  // axis's first. It reports an axis or a value that isn't there.
  void resolve(Node& wanted, bool takes_first = false) const;

  // Gives the axis that `setting` names its value, or its list of values.
  void replace_axis(const Node& setting, bool list_is_one_value);

  // Calls `visit` with a map of axes to values for each combination, the last axis changing
  // fastest. More than `room` of them are refused before any is made.
  void for_each(std::size_t room, const std::function<void(const Node&)>& visit) const;

 private:
  void check_exclusions();

  Node axes_{.kind = Node::Kind::map};  // each a list
  Node exclude_;
  Diagnostics& diagnostics_;
  bool was_replaced_ = false;
};

}  // namespace harness::suite
