#include "vulkan/loader.hpp"

#include <dlfcn.h>

namespace onnx_gpu::vulkan {

bool open_loader() {
  // Global, and looked up in the whole process, so that a preloaded capture tool comes first.
  if (::dlopen("libvulkan.so.1", RTLD_NOW | RTLD_GLOBAL) == nullptr &&
      ::dlopen("libvulkan.1.dylib", RTLD_NOW | RTLD_GLOBAL) == nullptr) {
    return false;
  }
  bool has_all = true;
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(::dlsym(RTLD_DEFAULT, name));
    has_all = has_all && function != nullptr;
  };
#define ONNX_GPU_FIND(name) find(name, #name);
  ONNX_GPU_VULKAN_FUNCTIONS(ONNX_GPU_FIND)
#undef ONNX_GPU_FIND
  return has_all;
}

}  // namespace onnx_gpu::vulkan
