// The arithmetic that some work does, by module and by op.
#pragma once

#include <harness/plugin.hpp>

#include <functional>
#include <map>
#include <set>
#include <string>

namespace torch_train {

struct OpCount {
  // In multiply-adds.
  std::map<std::string, double> by_module;  // each one's own, without its children's
  std::map<std::string, double> by_op;

  std::set<std::string> by_convention;
  std::set<std::string> without_formula;

  void scale(double factor);
  [[nodiscard]] harness::Datum datum() const;
};

OpCount count_ops(const std::function<void()>& work);

}  // namespace torch_train
