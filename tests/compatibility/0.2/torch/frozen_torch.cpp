// Uses every public call of harness/torch.hpp.
#include <ATen/ops/full.h>
#include <harness/torch.hpp>

HARNESS_PLUGIN("frozen-torch", "1.0");

static void root(harness::State& state) {
  harness::TorchEvents events;
  const at::Tensor weight = at::full({3}, -1.0);
  const at::Tensor x = at::full({2, 3}, 1.0);
  events.add_weight(weight);
  events.set_phase("frozen phase");
  state.counter("watched", events.is_watched() ? 1 : 0);
  state.measure([&] {
    RECORD_USER_SCOPE("frozen scope");
    return x.mul(weight).sqrt();
  });
}
HARNESS_BENCHMARK(root);
