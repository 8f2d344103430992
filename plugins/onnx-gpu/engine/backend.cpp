#include <algorithm>
#include <memory>

#include "backends.hpp"
#include "base/paths.hpp"
#include "engine/report.hpp"
#include "engine/tuning.hpp"
#include "engine/verify.hpp"
#include "ops/analysis.hpp"
#include "ops/refusals.hpp"
#include "ops/shape_inputs.hpp"
#include "reference/reference.hpp"
#include "reference/runtime.hpp"

namespace onnx_gpu {
namespace {

namespace fs = std::filesystem;
using vulkan::DeviceKind;

vulkan::Device open_device(harness::State& state) {
  try {
    return vulkan::Device(state.has("device") ? state.param<std::string>("device") : "");
  } catch (const vulkan::NoDevice& none) {
    state.skip(none.what());
  }
}

PlanOptions options_for(const harness::State& state, const vulkan::DeviceInfo& device) {
  const std::map<std::string, DeviceKind> kinds{{"auto", device.kind},
                                                {"discrete", DeviceKind::discrete},
                                                {"integrated", DeviceKind::integrated},
                                                {"software", DeviceKind::software}};
  return {.device = device,
          .tune_for = kinds.at(state.param<std::string>("tune_for")),
          .fuse = state.param<bool>("fuse"),
          .fp16 = state.param<std::string>("precision") == "fp16",
          .conv = state.param<std::string>("conv"),
          .matmul = state.param<std::string>("matmul")};
}

std::vector<Tensor> inputs_for(const Graph& graph, InputSettings settings) {
  settings.deciding_shapes = shape_deciding_inputs(graph);
  settings.largest = largest_block;
  try {
    return make_inputs(graph.inputs, settings);
  } catch (const harness::Error&) {
    refuse_unsupported(graph);  // which mending the inputs wouldn't help
    throw;
  }
}

// One model on one device.
class Session {
 public:
  Session(harness::State& state, const fs::path& model, const InputSettings& settings)
      : state_(state),
        model_(model),
        device_(open_device(state)),
        options_(options_for(state, device_.info())),
        caches_(state.param<bool>("cache")),
        graph_(import_graph(model)),
        inputs_(inputs_for(graph_, settings)),
        program_(analyze(graph_, inputs_, {}, {device_.info().largest_binding, options_.fp16})),
        pipelines_(device_, harness::base::cache_folder("pipelines")) {
    if (state.param<bool>("tune")) {
      const auto prepare_trial = [&](const PlanOptions& trial) { return prepare(trial, true); };
      options_.tuned =
          tune(program_, options_, inputs_, prepare_trial, harness::base::cache_folder("tuning"));
    }
    executable_ = prepare(options_, caches_);
  }

  Inference measure() {
    report_device(state_, options_);
    warn_if_quantized(state_, program_);
    // Some drivers compile at first use, which isn't what even `warmup: 0` means to time.
    executable_->run(inputs_);
    pipelines_.save();
    if (state_.param<bool>("verify")) check_outputs();
    // A case keeps its first process's tables, and the finding must agree with them.
    const bool profiles = (state_.param<bool>("profile") && state_.iterations_before() == 0) ||
                          state_.purpose() == harness::Purpose::profile;

    state_.measure([&] { infer(); });
    report_plan(state_, executable_->plan());
    if (state_.param<bool>("tune")) report_tuning(state_, executable_->plan(), options_);
    report_counters(state_, *executable_);
    if (profiles) report_profile(state_, executable_->plan(), executable_->profile(3));
    return {"on the Vulkan device", graph_.inputs, inputs_, graph_.outputs, executable_->outputs()};
  }

 private:
  std::unique_ptr<Executable> prepare(const PlanOptions& options, bool reuse) {
    return std::make_unique<Executable>(device_, pipelines_, make_plan(program_, options), reuse);
  }

  void infer() {
    if (!caches_) {
      const harness::Range range("plan");
      executable_.reset();
      executable_ = prepare(options_, false);
    }
    if (harness::listening(harness::EventKind::op)) return publish_ops(trace());
    const RunTimes times = executable_->run(inputs_);
    harness::Range::report("upload", times.upload, times.compute + times.download);
    harness::Range::report("compute", times.compute, times.download);
    harness::Range::report("download", times.download);
  }

  const Executable& trace() {
    if (!traced_) traced_ = prepare(options_, false);
    traced_->run(inputs_);
    return *traced_;
  }

  void check_outputs() {
    try {
      load_onnxruntime(state_);
      const auto is_half = [](const auto& value) {
        return value->type == DataType::float16 && !value->constant;
      };
      const bool fp16 = options_.fp16 || std::ranges::any_of(program_.values, is_half);
      const Verification what{model_,  graph_, program_,
                              inputs_, fp16,   [&]() -> const Executable& { return trace(); }};
      const Verdict verdict = verify(what, executable_->outputs());
      for (const std::string& node : verdict.disputed) {
        state_.finding(
            harness::Severity::warning,
            "the node '" + node +
                "' is unchecked, as ONNX Runtime departs from the standard for its attributes",
            "verify");
      }
      state_.section(harness::KeyValues("Checked against ONNX Runtime")
                         .add("relative error", verdict.error)
                         .add("allowed", tolerance_for(fp16)));
    } catch (const NoRuntime& none) {
      state_.finding(harness::Severity::warning,
                     std::string("the outputs are unchecked, as ") + none.what(), "verify");
    } catch (const NoReference& none) {
      state_.finding(
          harness::Severity::warning,
          std::string("the outputs are unchecked, as ONNX Runtime can't run the model: ") +
              none.what(),
          "verify");
    }
    traced_.reset();
  }

  harness::State& state_;
  const fs::path& model_;
  vulkan::Device device_;
  PlanOptions options_;
  bool caches_;
  Graph graph_;
  std::vector<Tensor> inputs_;
  Program program_;
  vulkan::Pipelines pipelines_;
  std::unique_ptr<Executable> executable_;
  std::unique_ptr<Executable> traced_;
};

}  // namespace

Inference time_on_vulkan(harness::State& state, const fs::path& model,
                         const InputSettings& settings) {
  const bool skips = state.param<std::string>("unsupported") == "skip";
  try {
    return Session(state, model, settings).measure();
  } catch (const Refused& why) {
    if (skips) state.skip(std::string("vulkan can't run the model: ") + why.what());
    throw;
  }
}

}  // namespace onnx_gpu
