#include "modules.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>

#include "library/file_of.hpp"

namespace torch_train {

namespace {

// What `harness setup` built comes before what is installed beside the plugin.
std::filesystem::path folder_of(const std::string& name) {
  const char* const own = std::getenv("HARNESS_SETUP_MODULES");
  if (own != nullptr && std::filesystem::exists(std::filesystem::path(own) / (name + ".so")))
    return own;
  return harness::file_of(&load_module).parent_path().parent_path() / "modules";
}

}  // namespace

const void* load_module(harness::Context& context, const std::string& name) {
  const std::filesystem::path folder = folder_of(name);
  if (std::string reason; std::getline(std::ifstream(folder / (name + ".left-out")), reason))
    context.skip(name + " was left out of the build: " + reason);

  void* const library = ::dlopen((folder / (name + ".so")).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library == nullptr ? nullptr : ::dlsym(library, "harness_plugin_entry");
  void* const table = entry == nullptr ? nullptr : ::dlsym(library, "torch_train_module");
  if (table == nullptr) {
    throw harness::Error("can't load " + name + ": " + ::dlerror() +
                         "; after a change of PyTorch, run `harness setup --python PATH` again");
  }
  // So that it can use the SDK as this library does.
  reinterpret_cast<decltype(&harness_plugin_entry)>(entry)(harness::detail::host);
  return reinterpret_cast<const void* (*)()>(table)();
}

}  // namespace torch_train
