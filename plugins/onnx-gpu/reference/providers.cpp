#include "reference/providers.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/text.hpp"
#include "library/file_of.hpp"

namespace onnx_gpu {
namespace {

// As ONNX Runtime takes them.
struct OptionArrays {
  explicit OptionArrays(const ProviderOptions& options) {
    for (const auto& [key, value] : options) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
  }

  std::vector<const char*> keys, values;
};

// For a provider whose options are an object, with these four functions.
template <class Object>
void add_with_object(Ort::SessionOptions& session, const ProviderOptions& options,
                     OrtStatus* (*create)(Object**) noexcept, auto update, auto append,
                     auto release) {
  Object* made = nullptr;
  Ort::ThrowOnError(create(&made));
  const std::unique_ptr<Object, decltype(release)> object(made, release);
  const OptionArrays arrays(options);
  Ort::ThrowOnError(update(made, arrays.keys.data(), arrays.values.data(), arrays.keys.size()));
  Ort::ThrowOnError(append(session, made));
}

// pip puts NVIDIA's libraries beside the package, where the loader doesn't look. Python's users
// call onnxruntime.preload_dlls() or import torch for this. Each comes after those that it needs.
void preload_nvidia_libraries() {
  namespace fs = std::filesystem;
  const fs::path library = harness::file_of(Ort::GetApi().CreateEnv);
  const fs::path packages = library.parent_path().parent_path().parent_path();
  std::error_code absent;
  std::vector<fs::path> folders{packages / "tensorrt_libs"};
  for (const auto& package : fs::directory_iterator(packages / "nvidia", absent))
    folders.push_back(package.path() / "lib");
  for (const std::string name : {"cudart", "nvJitLink", "nvrtc", "cublasLt", "cublas", "cufft",
                                 "curand", "cudnn", "nvinfer", "nvinfer_plugin", "nvonnxparser"}) {
    for (const fs::path& folder : folders) {
      for (const auto& file : fs::directory_iterator(folder, absent)) {
        if (file.path().filename().string().starts_with("lib" + name + ".so."))
          ::dlopen(file.path().c_str(), RTLD_LAZY);
      }
    }
  }
}

void add_cuda(Ort::SessionOptions& session, const ProviderOptions& options) {
  const OrtApi& api = Ort::GetApi();
  add_with_object(session, options, api.CreateCUDAProviderOptions, api.UpdateCUDAProviderOptions,
                  api.SessionOptionsAppendExecutionProvider_CUDA_V2,
                  api.ReleaseCUDAProviderOptions);
}

// What TensorRT can't take goes to CUDA on the same device, as ONNX Runtime's manual advises.
void add_tensorrt(Ort::SessionOptions& session, const ProviderOptions& options) {
  const OrtApi& api = Ort::GetApi();
  add_with_object(
      session, options, api.CreateTensorRTProviderOptions, api.UpdateTensorRTProviderOptions,
      api.SessionOptionsAppendExecutionProvider_TensorRT_V2, api.ReleaseTensorRTProviderOptions);
  ProviderOptions same_device;
  if (options.contains("device_id")) same_device["device_id"] = options.at("device_id");
  add_cuda(session, same_device);
}

// The general function knows some by other names than the list of those available has.
std::string short_name(const std::string& listed) {
  const std::map<std::string, std::string> others{{"Azure", "AZURE"},
                                                  {"Dml", "DML"},
                                                  {"NvTensorRTRTX", "NvTensorRtRtx"},
                                                  {"WebGpu", "WebGPU"},
                                                  {"Xnnpack", "XNNPACK"}};
  return others.contains(listed) ? others.at(listed) : listed;
}

}  // namespace

std::string add_provider(Ort::SessionOptions& session, const std::string& name,
                         const ProviderOptions& options) {
  using harness::base::lower_case;
  const auto bare = [](const std::string& one) {
    return one.substr(0, lower_case(one).rfind("executionprovider"));
  };
  std::vector<std::string> available = Ort::GetAvailableProviders();
  std::ranges::transform(available, available.begin(), bare);
  const auto found = std::ranges::find(available, lower_case(bare(name)), lower_case);
  if (found == available.end()) {
    throw harness::Error(fmt::format("this build of it has no provider '{}', only {}", name,
                                     fmt::join(available, ", ")));
  }
  const std::string& provider = *found;
  const OrtApi& api = Ort::GetApi();
  if (provider == "CUDA" || provider == "Tensorrt" || provider == "NvTensorRTRTX")
    preload_nvidia_libraries();
  if (provider == "CPU") {
    if (!options.empty()) throw harness::Error("its CPU provider takes no options and no device");
  } else if (provider == "CUDA") {
    add_cuda(session, options);
  } else if (provider == "Tensorrt") {
    add_tensorrt(session, options);
  } else if (provider == "Dnnl") {
    add_with_object(session, options, api.CreateDnnlProviderOptions, api.UpdateDnnlProviderOptions,
                    api.SessionOptionsAppendExecutionProvider_Dnnl, api.ReleaseDnnlProviderOptions);
  } else if (provider == "ROCM") {
    add_with_object(session, options, api.CreateROCMProviderOptions, api.UpdateROCMProviderOptions,
                    api.SessionOptionsAppendExecutionProvider_ROCM, api.ReleaseROCMProviderOptions);
  } else if (provider == "CANN") {
    add_with_object(session, options, api.CreateCANNProviderOptions, api.UpdateCANNProviderOptions,
                    api.SessionOptionsAppendExecutionProvider_CANN, api.ReleaseCANNProviderOptions);
  } else {
    session.AppendExecutionProvider(short_name(provider), {options.begin(), options.end()});
  }
  return provider;
}

}  // namespace onnx_gpu
