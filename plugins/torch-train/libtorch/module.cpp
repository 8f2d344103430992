// The built-in networks and TorchScript files, on LibTorch. This module needs only PyTorch's own
// headers and the SDK, so `harness setup` can build it for any PyTorch.
#include <ATen/Parallel.h>
#include <dlfcn.h>
#include <torch/version.h>

#include <map>

#include "cuda_libraries.hpp"
#include "overview.hpp"
#include "stages.hpp"

namespace torch_train {
namespace {

const char* loaded_libtorch() {
  Dl_info loaded{};
  ::dladdr(reinterpret_cast<const void*>(&at::get_num_threads), &loaded);
  return loaded.dli_fname;
}

// Another library of the same name could shadow the user's own.
void expect_own_libtorch() {
#ifdef HARNESS_LIBTORCH
  if (std::error_code gone;
      !std::filesystem::equivalent(loaded_libtorch(), HARNESS_LIBTORCH, gone)) {
    throw harness::Error(
        c10::str("this module was built for " HARNESS_LIBTORCH ", but ", loaded_libtorch(),
                 " was loaded; take its folder off LD_LIBRARY_PATH, or build again"));
  }
#endif
}

const char* run_on_libtorch(harness_context* context, const Front* front, const char* stage) {
  static const std::map<std::string, void (*)(harness::State&, Trainer&)> stages{
      {"infer", infer},       {"compute", compute},     {"loss", loss},
      {"dataload", dataload}, {"iteration", iteration}, {"overview", overview}};
  static std::string facts;
  const harness_status status = harness::detail::guard(context, [&] {
    expect_own_libtorch();
    preload_cuda_libraries(loaded_libtorch());
    harness::State state(context);
    state.library("libtorch", TORCH_VERSION);
    const std::string name = stage;
    Trainer trainer(state, *front,
                    (name == "loss" || name == "iteration") && state.param<bool>("deterministic"));
    stages.at(name)(state, trainer);
    facts = harness::Datum(trainer.facts()).json();
  });
  return status == HARNESS_OK ? facts.c_str() : nullptr;
}

constexpr LibTorchModule module_table{run_on_libtorch};

}  // namespace
}  // namespace torch_train

TORCH_TRAIN_MODULE("torch-libtorch", torch_train::module_table);
