// Gives a run one of the machine's NVIDIA GPUs, which no other run of this user's takes meanwhile.
#pragma once

#include <optional>
#include <string>

#include "platform/claim.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::execute {

class OwnGpu {
 public:
  // It prefers one that nobody is computing on, and waits while other runs have them all. Throws
  // std::runtime_error if CUDA finds none, and Interrupted.
  explicit OwnGpu(const supervisor::Workers& workers);

  // For CUDA_VISIBLE_DEVICES. Nothing if it is the only one that is visible anyway.
  [[nodiscard]] const std::optional<std::string>& uuid() const { return uuid_; }

 private:
  std::optional<platform::Claim> claim_;
  std::optional<std::string> uuid_;
};

}  // namespace harness::execute
