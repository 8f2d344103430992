#include "module_ranges.hpp"

#include <c10/util/ScopeExit.h>
#include <harness/plugin.hpp>
#include <torch/csrc/autograd/engine.h>

#include <deque>
#include <sstream>

namespace torch_train {
namespace {

struct Open {
  explicit Open(std::string called) : name(std::move(called)), range(name) {}

  std::string name;
  harness::Range range;
};

std::deque<Open>& open_ranges() {
  thread_local std::deque<Open> stack;
  return stack;
}

void keep_open(std::size_t count) {
  while (open_ranges().size() > count) open_ranges().pop_back();
}

}  // namespace

ModuleRanges::ModuleRanges(int depth)
    : depth_(depth),
      watcher_([this](const at::RecordFunction& /*op*/, const OpPlace& place) { enter(place); },
               [](const at::RecordFunction& /*op*/) {}) {}

void ModuleRanges::forward(const std::function<void()>& pass) {
  const auto finish = c10::make_scope_exit([this] {
    is_in_pass_ = false;
    keep_open(0);
  });
  is_in_pass_ = true;
  pass();
}

void ModuleRanges::backward(const std::function<void()>& pass) {
  forward(pass);
  watcher_.forget_graph();
}

void ModuleRanges::enter(const OpPlace& place) const {
  if (!is_in_pass_) return;
  std::deque<Open>& open = open_ranges();
  std::istringstream path(place.module);
  std::size_t level = 0;
  for (std::string name; level < depth_ && std::getline(path, name, '.'); ++level) {
    name += place.is_backward ? ".backward" : ".forward";
    if (level < open.size() && open[level].name == name) continue;
    keep_open(level);
    // A GPU's backward pass has a thread of its own, on which they must end.
    if (open.empty() && place.is_backward)
      torch::autograd::Engine::get_default_engine().queue_callback([] { keep_open(0); });
    open.emplace_back(name);
  }
  keep_open(level);
}

}  // namespace torch_train
