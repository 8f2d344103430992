#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <random>

#include "backends.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "reference/node_profile.hpp"
#include "reference/providers.hpp"
#include "reference/runtime.hpp"
#include "reference/values.hpp"

namespace onnx_gpu {
namespace {

// The harness drops this on a machine with no GPU.
void say_why_on_the_cpu(harness::State& state) {
  const bool has_cuda =
      std::ranges::count(Ort::GetAvailableProviders(), "CUDAExecutionProvider") > 0;
  state.finding(harness::Severity::info,
                has_cuda ? "that is ONNX Runtime's default provider; set provider: cuda"
                         : "this ONNX Runtime has no CUDA provider; pip install onnxruntime-gpu, "
                           "choose that Python with --python PATH, and set provider: cuda",
                "unused-gpu");
}

// A tensor of strings gets its shape as one of bytes would. Its texts take turns.
std::vector<Ort::Value> make_values(Inference& inference, const InputSettings& settings) {
  std::vector<Input> as_numbers = inference.declared;
  for (Input& input : as_numbers) {
    if (input.type == DataType::string) input.type = DataType::uint8;
  }
  for (const auto& [name, texts] : settings.strings) {
    const auto input = std::ranges::find(inference.declared, name, &Input::name);
    if (input == inference.declared.end() || input->type != DataType::string || texts.empty())
      throw harness::Error("'strings' must give a text or more for an input of strings, which '" +
                           name + "' doesn't");
  }
  inference.inputs = make_inputs(as_numbers, settings);
  std::vector<Ort::Value> values = views_of(inference.inputs);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Input& input = inference.declared[i];
    if (input.type != DataType::string) continue;
    const auto given = settings.strings.find(input.name);
    const std::vector<std::string> sample{"a short sample text"};
    values[i] = strings_of(inference.inputs[i].shape,
                           given == settings.strings.end() ? sample : given->second);
  }
  return values;
}

ProviderOptions provider_options(const harness::State& state) {
  auto options = state.param<ProviderOptions>("provider_options");
  const bool is_cpu = harness::base::lower_case(state.param<std::string>("provider")) == "cpu";
  if (is_cpu || !state.has("device")) return options;
  const auto device = state.param<std::string>("device");
  if (harness::base::parse_int(device).value_or(-1) < 0)
    throw harness::Error(fmt::format("its 'device' is a number from 0, not '{}'", device));
  options["device_id"] = device;
  return options;
}

// The session records every run until then, so it gets only a few.
std::vector<NodeTime> end_profile(Ort::Session& session, const auto& run, int min_runs,
                                  int max_runs) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::seconds(1);
  for (int runs = 0; runs < min_runs || (runs < max_runs && Clock::now() < end); ++runs) run();
  return read_node_profile(harness::base::read_file(
      session.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get()));
}

// ONNX Runtime names its profile's file itself, and leaves it behind even after a failure.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code left_behind;
    std::filesystem::remove_all(path, left_behind);
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("harness-{:x}", std::random_device()());
};

Inference time_session(harness::State& state, const std::filesystem::path& model,
                       const InputSettings& settings) {
  const Ort::Env environment(ORT_LOGGING_LEVEL_ERROR, "harness");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(state.has("threads") ? state.param<int>("threads")
                                                    : state.threads());
  const std::string provider =
      add_provider(options, state.param<std::string>("provider"), provider_options(state));
  if (provider == "CPU") say_why_on_the_cpu(state);
  // Only a profile says where each node ran. It is of the timed session's first runs, since making
  // another can take TensorRT minutes. A case keeps its first process's tables.
  const bool is_first = state.iterations_before() == 0;
  const bool profiles =
      (state.param<bool>("profile") && is_first) || state.purpose() == harness::Purpose::profile;
  std::optional<ScratchFolder> scratch;
  if (profiles || provider != "CPU")
    options.EnableProfiling((scratch.emplace().path / "run").c_str());
  Ort::Session session(environment, model.c_str(), options);

  Inference inference{.place = "on the CPU",
                      .declared = inputs_of(session),
                      .output_names = session.GetOutputNames()};
  const std::vector<Ort::Value> inputs = make_values(inference, settings);
  const std::vector<std::string> input_names = session.GetInputNames();
  const std::vector<const char*> from = pointers_to(input_names);
  const std::vector<const char*> to = pointers_to(inference.output_names);
  const Ort::RunOptions run_options;
  std::vector<Ort::Value> outputs;
  const auto run = [&] {
    outputs.clear();
    outputs =
        session.Run(run_options, from.data(), inputs.data(), from.size(), to.data(), to.size());
  };
  if (scratch) {
    const auto nodes =
        profiles ? end_profile(session, run, 3, 30) : end_profile(session, run, 1, 1);
    scratch.reset();
    if (provider != "CPU") inference.place = report_placement(state, nodes, provider);
    if (profiles) report_node_times(state, nodes);
  }
  state.measure(run);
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
    // Its message may begin with a place in its own source.
    const std::string_view message = error.what();
    const std::size_t cause = message.find("[ONNXRuntimeError]");
    throw harness::Error(std::string(
        harness::base::trim(message.substr(cause == std::string_view::npos ? 0 : cause))));
  }
}

}  // namespace onnx_gpu
