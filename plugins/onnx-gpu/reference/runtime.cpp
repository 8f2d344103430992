#include "reference/runtime.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <onnxruntime_cxx_api.h>

#include <cstdio>
#include <fstream>
#include <memory>

#include "program/program.hpp"

namespace onnx_gpu {
namespace {

// The API's version is the release's minor number. The plugin calls nothing newer than this.
constexpr std::uint32_t needed_api = 19;

// It doesn't import the package, which would take longer than most cases do.
constexpr const char* locate_in_python = R"(
import importlib.util, os
spec = importlib.util.find_spec("onnxruntime")
for folder in getattr(spec, "submodule_search_locations", None) or []:
    folder = os.path.join(folder, "capi")
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        if name.startswith("libonnxruntime."):
            print(os.path.join(folder, name))
)";

// Empty if that Python has none, or can't be run.
std::string pythons_library(const std::filesystem::path& python) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> scratch(std::tmpfile(), std::fclose);
  if (python.empty() || !scratch) return "";
  const std::string output = fmt::format("/dev/fd/{}", ::fileno(scratch.get()));
  try {
    harness::programs::run({{python, "-c", locate_in_python}, output});
  } catch (const harness::Error&) {
    return "";
  }
  std::string last;  // start-up code may have printed too
  std::ifstream lines(output);
  for (std::string line; std::getline(lines, line);) last = line;
  return last.find("libonnxruntime.") == std::string::npos ? "" : last;
}

void* open_library(const std::filesystem::path& python) {
  if (const std::string own = pythons_library(python); !own.empty()) {
    if (void* const library = ::dlopen(own.c_str(), RTLD_NOW)) return library;
    throw harness::Error(fmt::format("can't load its library: {}", ::dlerror()));
  }
  for (const char* name : {"libonnxruntime.so.1", "libonnxruntime.so", "libonnxruntime.dylib"}) {
    if (void* const library = ::dlopen(name, RTLD_NOW)) return library;
  }
  throw NoRuntime(
      "there is no ONNX Runtime library; `pip install --upgrade onnxruntime` (or onnxruntime-gpu) "
      "in the harness's Python, or choose one that has it with --python PATH");
}

}  // namespace

void load_onnxruntime(harness::State& state) {
  const auto entry = reinterpret_cast<decltype(&OrtGetApiBase)>(
      ::dlsym(open_library(state.python()), "OrtGetApiBase"));
  if (entry == nullptr) throw harness::Error(::dlerror());
  const std::string version = entry()->GetVersionString();
  const OrtApi* const api = entry()->GetApi(needed_api);
  if (api == nullptr) {
    throw NoRuntime(
        fmt::format("ONNX Runtime {} is older than 1.{}; upgrade it", version, needed_api));
  }
  Ort::InitApi(api);
  state.library("onnxruntime", version);
}

}  // namespace onnx_gpu
