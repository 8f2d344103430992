#include "gpu_trace.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace torch_train {

GpuTrace read_trace(std::vector<TraceEvent> events) {
  std::ranges::stable_sort(events, {}, &TraceEvent::start);
  std::set<std::string> labels;
  for (const TraceEvent& event : events) {
    if (event.is_label) labels.insert(event.name);
  }

  GpuTrace trace;
  std::map<std::uint64_t, GpuCall> by_op;
  double began = 0;
  double busy_until = std::numeric_limits<double>::lowest();
  for (const TraceEvent& event : events) {
    if (event.name == "cudaStreamSynchronize" || event.name == "cudaDeviceSynchronize")
      ++by_op[event.op_id].syncs;
    if (!event.is_on_gpu || labels.contains(event.name)) continue;
    const double end = event.start + event.seconds;
    trace.busy_seconds += std::max(0.0, end - std::max(event.start, busy_until));
    busy_until = std::max(busy_until, end);
    if (trace.kernels++ == 0) began = event.start;
    trace.busy_share = trace.busy_seconds / std::max(busy_until - began, 1e-9);
    by_op[event.op_id].seconds += event.seconds;
  }
  // An event on the host that names no op is one itself. CUDA's calls name the op that made them.
  for (const TraceEvent& event : events) {
    if (!event.is_on_gpu && event.op_id == 0) trace.calls[event.name].push_back(by_op[event.id]);
  }
  return trace;
}

}  // namespace torch_train
