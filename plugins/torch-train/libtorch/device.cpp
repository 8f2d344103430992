#include "device.hpp"

#include <ATen/Context.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/cuda.h>
#include <torch/mps.h>
#include <torch/version.h>
#include <torch/xpu.h>

#include <cstdlib>
#include <string_view>

namespace torch_train {
namespace {

std::string best_device() {
  if (torch::cuda::is_available()) return "cuda";
  if (torch::xpu::is_available()) return "xpu";
  return torch::mps::is_available() ? "mps" : "cpu";
}

bool exists(c10::Device device) {
  if (device.is_mps()) return torch::mps::is_available();
  const auto index = static_cast<unsigned char>(device.index());
  const std::size_t count = device.is_cuda()
                                ? static_cast<unsigned char>(torch::cuda::device_count())
                                : torch::xpu::device_count();
  return index < count;
}

// The harness drops this on a machine with no GPU.
void say_why_on_the_cpu(harness::State& state) {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || std::string_view(visible) == "-1")) {
    return state.finding(harness::Severity::info,
                         "CUDA_VISIBLE_DEVICES hides it; unset that, or give the job a GPU",
                         "unused-gpu");
  }
  const bool has_cuda = at::detail::getCUDAHooks().hasCUDART();
  state.finding(harness::Severity::warning,
                std::string("LibTorch " TORCH_VERSION) +
                    (has_cuda ? " can't start CUDA with this driver" : " was built without CUDA") +
                    "; build for a PyTorch that can use the GPU with `harness setup --python "
                    "PATH`, or set device: cpu",
                "unused-gpu");
}

}  // namespace

c10::Device use_device(harness::State& state) {
  auto name = state.param<std::string>("device");
  if (name == "auto") {
    name = best_device();
    if (name == "cpu") say_why_on_the_cpu(state);
  }
  const c10::Device device(name == "cuda" || name == "xpu" ? name + ":0" : name);
  if (device.is_cpu()) return device;
  if (!exists(device)) state.skip("this LibTorch can't find " + name);
  // So that a plain "cuda" in the user's code means this one too.
  if (device.has_index()) c10::impl::getDeviceGuardImpl(device.type())->setDevice(device);
  // The harness finds NVIDIA's by itself.
  if (!device.is_cuda() || at::detail::getCUDAHooks().hasROCM()) state.use_gpu(device.str());
  state.on_sync([device] { drain(device); });
  return device;
}

void set_up_cuda(harness::State& state, harness::KeyValues& settings) {
  at::Context& context = at::globalContext();
  if (state.has("cudnn_benchmark")) context.setBenchmarkCuDNN(state.param<bool>("cudnn_benchmark"));
  if (state.has("tf32")) {
    context.setAllowTF32CuDNN(state.param<bool>("tf32"));
    context.setAllowTF32CuBLAS(state.param<bool>("tf32"));
  }
  settings.add("cuDNN autotuning", context.benchmarkCuDNN())
      .add("TF32 in convolutions", context.allowTF32CuDNN())
      .add("TF32 in matrix products", context.allowTF32CuBLAS());
}

void drain(c10::Device device) {
  if (device.is_cuda()) torch::cuda::synchronize(device.index());
  if (device.is_xpu()) torch::xpu::synchronize(device.index());
  if (device.is_mps()) torch::mps::synchronize();
}

}  // namespace torch_train
