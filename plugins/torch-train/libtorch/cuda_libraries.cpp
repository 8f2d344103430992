#include "cuda_libraries.hpp"

#include <dlfcn.h>

#include <string>

namespace torch_train {

// They are in site-packages/nvidia/NAME/lib, and LibTorch is in site-packages/torch/lib. The others
// that PyTorch preloads are those that LibTorch links, and so are loaded already.
void preload_cuda_libraries(const std::filesystem::path& libtorch) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::path packages = libtorch.parent_path().parent_path().parent_path();
  for (const fs::path& package : fs::directory_iterator(packages / "nvidia", absent)) {
    for (const fs::path& file : fs::directory_iterator(package / "lib", absent)) {
      const std::string name = file.filename();
      if (name.starts_with("libnvrtc.so.") || name.starts_with("libnvrtc-builtins.so.") ||
          name.starts_with("libnvJitLink.so.")) {
        ::dlopen(file.c_str(), RTLD_LAZY);
      }
    }
  }
}

}  // namespace torch_train
