#include <harness/plugin.hpp>

#include "backends.hpp"
#include "input_settings.hpp"
#include "model/context.hpp"
#include "model/tensor_file.hpp"
#include "sample/detector.hpp"

HARNESS_PLUGIN("onnx-gpu", HARNESS_VERSION);

namespace onnx_gpu {
namespace {

void report_tensors(harness::State& state, const Inference& inference) {
  harness::Table table("Tensors, " + inference.place, {"Kind", "Name", "Shape"});
  for (std::size_t i = 0; i < inference.inputs.size(); ++i) {
    table.row({"input", inference.declared[i].name, shape_text(inference.inputs[i].shape)});
  }
  for (std::size_t i = 0; i < inference.outputs.size(); ++i) {
    const Tensor& output = inference.outputs[i];
    table.row({"output", inference.output_names[i],
               output.type == DataType::undefined ? "not a tensor" : shape_text(output.shape)});
  }
  state.section(table);
}

// A vector of a fixed length is taken for one item.
void report_items(harness::State& state, const Inference& inference) {
  if (inference.inputs.empty() || inference.inputs[0].rank() == 0) return;
  const Shape declared = inference.declared[0].shape.value_or(Shape{-1});
  const bool is_batch = inference.inputs[0].rank() > 1 || declared.empty() || declared[0] < 0;
  state.throughput("items", is_batch ? inference.inputs[0].shape[0] : 1);
}

void infer(harness::State& state) {
  std::filesystem::path model = state.path("model");
  if (model.empty()) {
    state.mark_sample(sample_detector_description);
    model = sample_detector();
  }
  const auto backend = state.param<std::string>("backend");
  const InputSettings settings = input_settings(state);
  const std::filesystem::path outputs_folder = state.path("save_outputs");
  state.throughput("inferences", 1);
  const Inference inference = in_context(backend + " can't run " + model.string(), [&] {
    return (backend == "vulkan" ? time_on_vulkan : time_on_onnxruntime)(state, model, settings);
  });
  report_items(state, inference);
  report_tensors(state, inference);
  if (!outputs_folder.empty()) save_tensors(outputs_folder, inference.outputs);
}

void vulkan_parameters(harness::Declaration& declared) {
  declared
      .optional<std::string>("device",
                             "A number, or for vulkan a part of a name; real GPUs come first")
      .param("unsupported", "fail", "vulkan: what a model that the engine refuses does to the case")
      .choices({"fail", "skip"})
      .param("precision", "fp32", "vulkan: how activations and weights are stored")
      .choices({"fp32", "fp16"})
      .param("fuse", true, "vulkan: run an op and what follows it as one dispatch")
      .param("cache", true, "vulkan: plan and upload once, and reuse buffers; else on every run")
      .param("profile", false, "Time each node, in a pass of its own")
      .param("verify", true, "vulkan: check the outputs against ONNX Runtime's first")
      .param("tune", false, "vulkan: time each layer's kernels on the device, and keep the fastest")
      .param("conv", "auto", "vulkan: the convolution kernel to use wherever it applies")
      .choices({"auto", "direct", "tiled", "shared", "depthwise", "winograd2", "winograd4",
                "shared_fp16", "cooperative", "split"})
      .param("matmul", "auto", "vulkan: the kernel for matrix products")
      .choices({"auto", "tiled", "shared", "shared_fp16", "cooperative", "split", "attention"})
      .param("tune_for", "auto", "vulkan: choose kernels as for this kind of device")
      .choices({"auto", "discrete", "integrated", "software"});
}

}  // namespace

HARNESS_BENCHMARK(infer)
    .help("Runs an ONNX model on Vulkan or on ONNX Runtime")
    .optional<std::filesystem::path>("model", "An .onnx file; without one, a generated sample")
    .param("backend", "vulkan", "The engine")
    .choices({"vulkan", "onnxruntime"})
    .param("shapes", std::map<std::string, Shape>{},
           "Dynamic inputs' shapes, by name; a free batch is 1")
    .at_least(0)
    .param(
        "inputs", std::map<std::string, int>{},
        "Inputs by name: an .npy or .pb file, a list, or one number for all; the rest are random")
    .type("map<bool|int|float|list<any>|path>")
    .param("seed", 0U, "Seeds the random inputs")
    .optional<std::filesystem::path>("save_outputs", "A folder for the outputs, as 0.npy, 1.npy...")
    .type("output")
    .with(vulkan_parameters)
    .param("provider", "cpu", "onnxruntime: an execution provider that its build has")
    .param("provider_options", std::map<std::string, std::string>{},
           "onnxruntime: that provider's own, such as {trt_fp16_enable: 1}")
    .param("strings", std::map<std::string, std::string>{},
           "onnxruntime: a text, or a list of them, for each input of strings")
    .type("map<string|list<string>>")
    .optional<int>(
        "threads",
        "onnxruntime: threads within an op; by default the `threads` rule, or one a core")
    .at_least(1);

}  // namespace onnx_gpu
