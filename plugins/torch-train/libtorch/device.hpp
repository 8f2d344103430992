#pragma once

#include <c10/core/Device.h>
#include <harness/plugin.hpp>

namespace torch_train {

// The device that the `device` parameter names, which the harness then drains for its samples.
// Skips the case if this machine or this LibTorch doesn't have it.
c10::Device use_device(harness::State& state);

// Applies `tf32` and `cudnn_benchmark`, and lists what then holds.
void set_up_cuda(harness::State& state, harness::KeyValues& settings);

// Returns once the device has finished its work.
void drain(c10::Device device);

}  // namespace torch_train
