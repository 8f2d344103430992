// A LibTorch plugin that knows nothing of torch-train.
#include <ATen/ops/full.h>
#include <harness/torch.hpp>

HARNESS_PLUGIN("outsider", "1.0");

static void root(harness::State& state) {
  const harness::TorchEvents events;
  const at::Tensor x = at::full({2, 3}, -1.0);
  state.measure([&] {
    RECORD_USER_SCOPE("my layer");
    return x.sqrt();
  });
}
HARNESS_BENCHMARK(root);
