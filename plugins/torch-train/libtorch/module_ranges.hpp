// Ranges for the modules of a built-in or TorchScript network, found from the ops that they run.
#pragma once

#include <functional>

#include "op_watcher.hpp"

namespace torch_train {

class ModuleRanges {
 public:
  explicit ModuleRanges(int depth);

  // Each runs one pass, and ends the ranges that its last op left open.
  void forward(const std::function<void()>& pass);
  void backward(const std::function<void()>& pass);

 private:
  void enter(const OpPlace& place) const;

  std::size_t depth_;
  bool is_in_pass_ = false;
  OpWatcher watcher_;
};

}  // namespace torch_train
