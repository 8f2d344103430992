#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "backends.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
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

// One of those in ONNX Runtime's profile.
struct Event {
  std::string name;
  double microseconds = 0;
  harness::value::Value arguments;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("dur", self.microseconds);
    field("args", self.arguments);
  }
};

// The session records every run, so it gets only a few. A node's fastest one counts.
std::vector<harness::Stack> profile_nodes(Ort::Session& session, const auto& run) {
  using Clock = std::chrono::steady_clock;
  constexpr int min_runs = 3;
  constexpr int max_runs = 30;
  const auto end = Clock::now() + std::chrono::seconds(1);
  for (int runs = 0; runs < min_runs || (runs < max_runs && Clock::now() < end); ++runs)
    run(session);
  const std::string file = session.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get();
  const auto events =
      harness::value::decode_json<std::vector<Event>>(harness::base::read_file(file));
  std::filesystem::remove(file);

  constexpr std::string_view suffix = "_kernel_time";
  std::map<std::vector<std::string>, double> fastest;
  for (const auto& [name, microseconds, arguments] : events) {
    const harness::value::Value* op = arguments.find("op_name");
    if (!name.ends_with(suffix) || op == nullptr) continue;
    const std::string node =
        fmt::format("{} ({})", name.substr(0, name.size() - suffix.size()), to_text(*op));
    double& time = fastest.try_emplace({to_text(*op), node}, microseconds).first->second;
    time = std::min(time, microseconds);
  }
  std::vector<harness::Stack> stacks;
  stacks.reserve(fastest.size());
  for (const auto& [frames, time] : fastest)
    stacks.push_back({frames, harness::Seconds(time * 1e-6)});
  return stacks;
}

Inference time_session(harness::State& state, const std::filesystem::path& model,
                       const InputSettings& settings) {
  const Ort::Env environment(ORT_LOGGING_LEVEL_ERROR, "harness");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(state.has("threads") ? state.param<int>("threads")
                                                    : state.threads());
  const std::string provider = add_provider(options, state.param<std::string>("provider"));
  if (provider == "CPU") say_why_on_the_cpu(state);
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
  const auto run = [&](Ort::Session& one) {
    outputs.clear();
    outputs = one.Run(run_options, from.data(), inputs.data(), from.size(), to.data(), to.size());
  };
  state.measure([&] { run(session); });
  if (state.purpose() == harness::Purpose::profile) {
    options.EnableProfiling(
        (std::filesystem::temp_directory_path() / fmt::format("harness-{}", ::getpid())).c_str());
    session = Ort::Session(environment, model.c_str(), options);
    state.report_profile("node", profile_nodes(session, run));
  }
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
