#include "kineto.hpp"

#include <torch/csrc/autograd/profiler_kineto.h>
#include <torch/cuda.h>

#include <set>

namespace torch_train {

std::vector<TraceEvent> record_trace(const std::function<void()>& work) {
  namespace control = torch::autograd::profiler;
  using torch::profiler::impl::ActivityType;
  const torch::profiler::impl::ProfilerConfig config(torch::profiler::impl::ProfilerState::KINETO);
  std::set activities{ActivityType::CPU};
  if (torch::cuda::is_available()) activities.insert(ActivityType::CUDA);
  control::prepareProfiler(config, activities);
  control::enableProfiler(config, activities);
  try {
    work();
  } catch (...) {
    control::disableProfiler();
    throw;
  }
  const auto result = control::disableProfiler();

  std::vector<TraceEvent> events;
  for (const control::KinetoEvent& event : result->events()) {
    const bool is_on_gpu = event.deviceType() == c10::DeviceType::CUDA;
    // From the trace's start, since a double has no nanoseconds left for a date.
    const auto start = static_cast<std::int64_t>(event.startNs() - result->trace_start_ns());
    events.push_back({.name = event.name(),
                      .is_on_gpu = is_on_gpu,
                      .is_label = !is_on_gpu && static_cast<at::RecordScope>(event.scope()) ==
                                                    at::RecordScope::USER_SCOPE,
                      .id = event.correlationId(),
                      .op_id = event.linkedCorrelationId(),
                      .start = static_cast<double>(start) / 1e9,
                      .seconds = static_cast<double>(event.durationNs()) / 1e9});
  }
  return events;
}

}  // namespace torch_train
