#include "device.hpp"

#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/cuda.h>
#include <torch/mps.h>

namespace torch_train {
namespace {

std::string best_device() {
  if (torch::cuda::is_available()) return "cuda";
  return torch::mps::is_available() ? "mps" : "cpu";
}

}  // namespace

c10::Device use_device(harness::State& state) {
  auto name = state.param<std::string>("device");
  if (name == "auto") name = best_device();
  const c10::Device device(name == "cuda" ? "cuda:0" : name);
  if (device.is_cpu()) return device;
  if (device.is_cuda() ? device.index() >= torch::cuda::device_count()
                       : !torch::mps::is_available())
    state.skip("this LibTorch can't find " + name);
  // So that a plain "cuda" in the user's code means this one too.
  if (device.is_cuda()) c10::impl::getDeviceGuardImpl(device.type())->setDevice(device);
  state.on_sync([device] { drain(device); });
  return device;
}

void drain(c10::Device device) {
  if (device.is_cuda()) torch::cuda::synchronize(device.index());
  if (device.is_mps()) torch::mps::synchronize();
}

}  // namespace torch_train
