// pip puts NVIDIA's libraries where the loader doesn't look. cuDNN and NVRTC open some of them by
// name as they run, which works only because `import torch` has loaded those by their paths.
#pragma once

#include <filesystem>

namespace torch_train {

// Does the same for the LibTorch in that file, if it is in a package that pip installed.
void preload_cuda_libraries(const std::filesystem::path& libtorch);

}  // namespace torch_train
