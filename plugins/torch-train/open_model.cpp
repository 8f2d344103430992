#include "open_model.hpp"

#include <ATen/Parallel.h>

#include <tuple>

#include "library/file_of.hpp"
#include "modules.hpp"
#include "native_model.hpp"
#include "python/module.hpp"

namespace torch_train {
namespace {

std::filesystem::path loaded_libtorch() {
  std::filesystem::path loaded = harness::file_of(&at::get_num_threads);
#ifdef HARNESS_LIBTORCH  // the user's own, which one of the same name elsewhere could shadow
  if (std::error_code gone; !equivalent(loaded, HARNESS_LIBTORCH, gone)) {
    throw harness::Error("this plugin was built for " HARNESS_LIBTORCH ", but " + loaded.string() +
                         " was loaded; take its folder off LD_LIBRARY_PATH, or build again");
  }
#endif
  return loaded;
}

}  // namespace

std::unique_ptr<Model> open_model(harness::State& state, c10::Device device) {
  const std::filesystem::path libtorch = loaded_libtorch();
  const std::string name = state.path("model").filename();
  const bool is_python = name.ends_with(".py") || name.find(".py:") != std::string::npos;
  if (is_python) return module<PythonModule>(state).open(state, device, libtorch);
  std::ignore = state.path("cwd");  // a suite may set it for whichever model it is given
  return open_native_model(state, device);
}

}  // namespace torch_train
