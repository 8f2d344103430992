#include "tensor_memory.hpp"

#include <c10/util/ThreadLocalDebugInfo.h>
#include <torch/csrc/profiler/orchestration/observer.h>

#include <algorithm>
#include <mutex>
#include <set>

namespace torch_train {
namespace {

namespace profiler = torch::profiler::impl;

// The allocators report to the profiler's slot, and LibTorch takes what is there for its own type.
class Allocations final : public profiler::ProfilerStateBase {
 public:
  explicit Allocations(c10::Device device)
      : ProfilerStateBase(profiler::ProfilerConfig(profiler::ProfilerState::Disabled)),
        device_(device) {}

  void reportMemoryUsage(void* /*pointer*/, std::int64_t change, std::size_t /*allocated*/,
                         std::size_t /*reserved*/, c10::Device device) override {
    if (device.type() != device_.type()) return;
    const std::scoped_lock lock(state_mutex_);
    now_ += change;
    peak_ = std::max(peak_, now_);
  }
  [[nodiscard]] bool memoryProfilingEnabled() const override { return true; }
  profiler::ActiveProfilerType profilerType() override {
    return profiler::ActiveProfilerType::NONE;
  }

  [[nodiscard]] std::int64_t peak() const { return peak_; }

 private:
  c10::Device device_;
  std::int64_t now_ = 0;
  std::int64_t peak_ = 0;
};

}  // namespace

std::int64_t peak_tensor_memory(c10::Device device, const Tensors& kept,
                                const std::function<void()>& step) {
  std::int64_t bytes = 0;
  std::set<const c10::StorageImpl*> seen;
  for (const at::Tensor& tensor : kept) {
    if (tensor.has_storage() && tensor.device().type() == device.type() &&
        seen.insert(tensor.storage().unsafeGetStorageImpl()).second) {
      bytes += static_cast<std::int64_t>(tensor.storage().nbytes());
    }
  }
  const auto allocations = std::make_shared<Allocations>(device);
  const c10::DebugInfoGuard guard(c10::DebugInfoKind::PROFILER_STATE, allocations);
  step();
  return bytes + allocations->peak();
}

}  // namespace torch_train
