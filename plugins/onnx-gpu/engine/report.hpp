// What the Vulkan backend tells the reporters.
#pragma once

#include <harness/plugin.hpp>

#include <vector>

#include "engine/executable.hpp"

namespace onnx_gpu {

void report_device(harness::State& state, const PlanOptions& options);
void warn_if_quantized(harness::State& state, const Program& program);
void report_plan(harness::State& state, const Plan& plan);
void report_tuning(harness::State& state, const Plan& plan, const PlanOptions& options);
void report_counters(harness::State& state, const Executable& executable);

// `times` are the tasks'.
void report_profile(harness::State& state, const Plan& plan, const std::vector<Seconds>& times);

// An op event for each task of the last run, which must have kept every value.
void publish_ops(const Executable& executable);

}  // namespace onnx_gpu
