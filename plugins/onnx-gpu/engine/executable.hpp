// A plan, with its buffers on a device and its commands recorded.
#pragma once

#include <vector>

#include "plan/plan.hpp"
#include "plan/pool.hpp"
#include "vulkan/commands.hpp"

namespace onnx_gpu {

using vulkan::Seconds;

// The host's copies count with the device's.
struct RunTimes {
  Seconds upload;
  Seconds compute;
  Seconds download;
};

class Executable {
 public:
  // Without `reuse`, every value is still there after a run.
  Executable(const vulkan::Device& device, vulkan::Pipelines& pipelines, Plan plan, bool reuse);

  // Returns once outputs() holds the results. The first run uploads the weights too.
  RunTimes run(const std::vector<Tensor>& inputs);

  [[nodiscard]] const std::vector<Tensor>& outputs() const { return outputs_; }

  // An input, or a task's output, as the last run left it. It needs `reuse` to be off.
  [[nodiscard]] Tensor read(const Value& value) const;

  // Each task's median time over runs of their own, on the last run's inputs, in which no two
  // overlap. Empty on a device without timestamps.
  [[nodiscard]] std::vector<Seconds> profile(int runs);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Pool& pool() const { return pool_; }
  [[nodiscard]] std::size_t device_bytes() const { return device_bytes_; }
  // The weights that the last run found on the device.
  [[nodiscard]] int weight_hits() const { return weight_hits_; }

 private:
  [[nodiscard]] vulkan::Span span(const Region& region) const;
  void upload_weights();
  void record_upload(vulkan::Commands& commands) const;
  void record(vulkan::Commands& commands, const Task& task) const;

  const vulkan::Device& device_;
  vulkan::Pipelines& pipelines_;
  Plan plan_;
  Pool pool_;
  std::vector<vulkan::Buffer> buffers_;
  vulkan::Buffer nothing_;  // bound in place of an empty tensor
  std::vector<vulkan::Buffer> uploads_;
  std::vector<vulkan::Buffer> downloads_;
  vulkan::Commands commands_;
  std::vector<Tensor> outputs_;
  std::size_t device_bytes_ = 0;
  std::vector<std::size_t> absent_weights_;  // blocks
  int weight_count_ = 0;
  int weight_hits_ = 0;
};

}  // namespace onnx_gpu
