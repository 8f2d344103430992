// Parts of the LibTorch module as torch.ops.harness.NAME, so that Python can check them.
#include <ATen/ops/mm.h>
#include <torch/library.h>

#include <algorithm>

#include "adamw.hpp"
#include "cuda_libraries.hpp"
#include "kineto.hpp"
#include "op_profiler.hpp"
#include "segmentation_loss.hpp"

namespace {

// Each step's gradients are the parameters' cubes.
void take_adamw_steps(at::TensorList parameters, std::int64_t steps, bool all_at_once) {
  torch_train::AdamW optimizer(parameters.vec(), 0.01, all_at_once);
  for (; steps > 0; --steps) {
    for (const at::Tensor& one : parameters) {
      if (one.requires_grad()) one.mutable_grad() = one.detach().pow(3);
    }
    optimizer.step();
    optimizer.zero_grad();
  }
}

// Kineto's real trace of ops on the CPU, with the events that a GPU would add: a kernel of n
// seconds for the nth product, and a wait in item(). Returns the profile as JSON.
std::string profile_with_kernels(const at::Tensor& matrix) {
  using torch_train::TraceEvent;
  torch_train::OpProfiler profiler([] {});
  std::vector<TraceEvent> events = torch_train::record_trace([&] {
    profiler.begin_phase("forward");
    const at::Tensor product = at::mm(matrix, matrix);
    profiler.begin_phase("loss");
    at::mm(product, matrix).sum().item();
  });
  std::ranges::stable_sort(events, {}, &TraceEvent::start);
  double products = 0;
  for (const TraceEvent& event : std::vector(events)) {
    if (event.name == "aten::mm")
      events.push_back(
          {.name = "gemm", .is_on_gpu = true, .op_id = event.id, .seconds = ++products});
    if (event.name == "aten::_local_scalar_dense")
      events.push_back({.name = "cudaStreamSynchronize", .id = 1, .op_id = event.id});
  }
  const auto syncs = profiler.use_trace(torch_train::read_trace(events), 1);
  return harness::Datum(harness::Fields{{"ops", profiler.costs(1)}, {"syncs", syncs}}).json();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the macro's names
TORCH_LIBRARY(harness, library) {
  library.def("segmentation_loss", [](at::TensorList logits, const at::Tensor& masks) {
    return torch_train::segmentation_loss(logits.vec(), masks);
  });
  library.def("take_adamw_steps", take_adamw_steps);
  library.def("profile_with_kernels", profile_with_kernels);
  library.def("preload_cuda_libraries",
              [](const std::string& libtorch) { torch_train::preload_cuda_libraries(libtorch); });
}
