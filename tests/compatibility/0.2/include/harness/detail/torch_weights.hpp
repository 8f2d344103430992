// Which tensors are a model's own, and not data.
#pragma once

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>

namespace harness::detail {

// It goes by their storage, so their views count too. It keeps no tensor alive.
class TorchWeights {
 public:
  void add(const at::Tensor& tensor) {
    const std::scoped_lock lock(mutex_);
    known_.emplace(tensor.storage().unsafeGetStorageImpl(), tensor.storage().getWeakStorageImpl());
    if (known_.size() < next_sweep_) return;
    for (auto one = known_.begin(); one != known_.end();)
      one = one->second.expired() ? known_.erase(one) : std::next(one);
    next_sweep_ = std::max(next_sweep_, 2 * known_.size());
  }

  // Those added, and any that is trained.
  [[nodiscard]] bool has(const at::Tensor& tensor) {
    const at::TensorBase& whole = tensor.is_view() ? tensor._base() : tensor;
    if (whole.requires_grad() && whole.is_leaf()) return true;
    const std::scoped_lock lock(mutex_);
    // NOLINTNEXTLINE(readability-container-contains): the SDK is C++17
    return known_.find(tensor.storage().unsafeGetStorageImpl()) != known_.end();
  }

 private:
  std::mutex mutex_;
  // While a weak pointer lives, no other storage can get its address.
  std::map<const c10::StorageImpl*, c10::weak_intrusive_ptr<c10::StorageImpl>> known_;
  std::size_t next_sweep_ = 1024;
};

}  // namespace harness::detail
