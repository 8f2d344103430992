// Follows the ops of this thread and of autograd's, each with the module that it belongs to.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace at {
struct RecordFunction;
}

namespace torch_train {

// In the backward pass, the module and the phase are those of the forward op.
struct OpPlace {
  std::string module;  // a dotted path
  std::string phase;   // as last given to set_phase()
  bool is_backward = false;
};

struct Watching {
  bool has_nodes = false;        // autograd's nodes and custom Functions count as ops too
  std::function<void()> before;  // as an op begins, ahead of the watcher's own work
};

// There can be one at a time. It sees an op's inner ops too.
class OpWatcher {
 public:
  using Begin = std::function<void(const at::RecordFunction&, const OpPlace&)>;
  using End = std::function<void(const at::RecordFunction&)>;

  OpWatcher(Begin on_begin, End on_end, Watching watching = {});
  OpWatcher(const OpWatcher&) = delete;
  OpWatcher& operator=(const OpWatcher&) = delete;
  ~OpWatcher();

  void set_phase(std::string name);

  // After a backward pass.
  void forget_graph();

 private:
  [[nodiscard]] bool is_op(const at::RecordFunction& function) const;
  OpPlace place_of(const at::RecordFunction& op);
  OpPlace origin_of(std::uint64_t node);

  Begin on_begin_;
  End on_end_;
  Watching watching_;
  std::uint64_t callback_ = 0;
  std::mutex mutex_;
  std::string phase_;
  std::map<std::uint64_t, OpPlace> made_in_;  // by autograd node
  OpPlace last_backward_;
};

}  // namespace torch_train
