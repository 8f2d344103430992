#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends.hpp"
#include "base/text.hpp"
#include "reference/runtime.hpp"
#include "reference/values.hpp"

namespace onnx_gpu {
namespace {

// `name` is without "ExecutionProvider", in any letter case. Returns ONNX Runtime's spelling.
std::string add_provider(Ort::SessionOptions& options, const std::string& name) {
  std::vector<std::string> available = Ort::GetAvailableProviders();
  for (std::string& one : available) one = one.substr(0, one.rfind("ExecutionProvider"));
  using harness::base::lower_case;
  const auto found = std::ranges::find(available, lower_case(name), lower_case);
  if (found == available.end()) {
    throw harness::Error(fmt::format("this build of it has no provider '{}', only {}", name,
                                     fmt::join(available, ", ")));
  }
  if (*found == "CUDA") {
    options.AppendExecutionProvider_CUDA(OrtCUDAProviderOptions());
  } else if (*found != "CPU") {
    options.AppendExecutionProvider(*found + "ExecutionProvider");
  }
  return *found;
}

Inference time_session(harness::State& state, const std::filesystem::path& model,
                       const InputSettings& settings) {
  const Ort::Env environment(ORT_LOGGING_LEVEL_ERROR, "harness");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(state.has("threads") ? state.param<int>("threads")
                                                    : state.threads());
  const std::string provider = add_provider(options, state.param<std::string>("provider"));
  Ort::Session session(environment, model.c_str(), options);

  Inference inference{.place = provider == "CPU" ? "on the CPU" : "on " + provider,
                      .declared = inputs_of(session),
                      .output_names = session.GetOutputNames()};
  inference.inputs = make_inputs(inference.declared, settings);
  const std::vector<Ort::Value> inputs = views_of(inference.inputs);
  const std::vector<std::string> input_names = session.GetInputNames();
  const std::vector<const char*> from = pointers_to(input_names);
  const std::vector<const char*> to = pointers_to(inference.output_names);
  const Ort::RunOptions run_options;
  std::vector<Ort::Value> outputs;
  state.measure([&] {
    outputs.clear();
    outputs =
        session.Run(run_options, from.data(), inputs.data(), from.size(), to.data(), to.size());
  });
  inference.outputs = copies_of(outputs);
  return inference;
}

}  // namespace

Inference time_on_onnxruntime(harness::State& state, const std::filesystem::path& model,
                              const InputSettings& settings) {
  try {
    load_onnxruntime(state);
    return time_session(state, model, settings);
  } catch (const NoRuntime& none) {
    state.skip(none.what());
  } catch (const Ort::Exception& error) {
    throw harness::Error(error.what());
  }
}

}  // namespace onnx_gpu
