#include <harness/plugin.hpp>

#include "diagnosis/analyzer.hpp"
#include "stage.hpp"

HARNESS_PLUGIN("torch-train", HARNESS_VERSION);

namespace torch_train {
namespace {

using harness::Declaration;
using std::filesystem::path;

void infer(harness::State& state) { run_stage(state, "infer"); }
void compute(harness::State& state) { run_stage(state, "compute"); }
void loss(harness::State& state) { run_stage(state, "loss"); }
void dataload(harness::State& state) { run_stage(state, "dataload"); }
void iteration(harness::State& state) { run_stage(state, "iteration"); }
void overview(harness::State& state) { run_stage(state, "overview"); }

void every_stage(Declaration& stage) {
  stage.in_python_for_py_source()
      .optional<path>("model",
                      "FILE.py:FUNCTION, a TorchScript file or a built-in; by default seg-n")
      .type("source")
      .choices({"seg-n", "seg-s", "seg-m", "seg-l", "seg-x"})
      .optional<std::map<std::string, harness::Value>>("args", "Keywords for the Python function")
      .optional<path>("cwd",
                      "Python's working folder, or `model` for its file's; by default the suite's")
      .choices({"model"})
      .optional<path>("data",
                      "A data.yaml of images and masks, or whatever the Python function takes")
      .param("device", "auto", "auto, cpu, cuda, cuda:N, xpu, xpu:N or mps")
      .optional<int>("batch", "The batch size: by default the model's own, or 4")
      .at_least(1)
      .at_most(10'000'000)
      .optional<int>("imgsz", "The side of the images: by default the model's own, or 128")
      .at_least(1)
      .optional<int>("threads",
                     "Threads within an op; by default the `threads` rule, or one a core")
      .at_least(1)
      .param("amp", "false", "Mixed precision; true is bf16 on a CPU and fp16 elsewhere")
      .choices({"false", "true", "bf16", "fp16"})
      .optional<bool>("tf32", "On CUDA, TF32 for fp32; by default in convolutions alone")
      .optional<bool>("cudnn_benchmark", "Lets cuDNN time its kernels and choose; by default off")
      .param("seed", 0U, "Seeds the weights, the input and the loader")
      .param("profile", false, "Adds where the time goes, from extra steps")
      .optional<std::map<std::string, harness::Value>>(
          "annotate",
          "Adds ranges: {modules: DEPTH, optimizer: true, dataset: true, transforms: true}");
}

void example_input(Declaration& stage) {
  stage
      .optional<harness::Value>(
          "input", "The arguments: shapes, {shape: [...], dtype: int64} or null, in lists and maps")
      .param("unpack", true, "Passes a list as positional arguments and a map as keywords");
}

void training(Declaration& stage) {
  stage.param("unfreeze", true, "Trains the parameters that are frozen too");
}

void real_batches(Declaration& stage) {
  stage.param("real_batches", true, "Takes batches from the dataset, if any, and not the example");
}

void accumulation(Declaration& stage) {
  stage.param("accumulate", 1, "The batches whose gradients add up in one step")
      .at_least(1)
      .at_most(100'000);
}

void determinism(Declaration& stage) {
  stage.param("deterministic", false, "Uses deterministic algorithms, and lists the ops with none");
}

void loader(Declaration& stage) {
  stage.param("workers", 2, "The loader's processes or threads; with 0 it loads in the loop")
      .at_least(0)
      .at_most(1024)
      .param("prefetch", 2, "Batches that each worker may load ahead")
      .at_least(1)
      .at_most(1024)
      .optional<std::map<std::string, double>>(
          "augment",
          "The native loader's mosaic, degrees, scale, translate, hsv_h, hsv_s, hsv_v, flip")
      .at_least(0);
}

}  // namespace

HARNESS_BENCHMARK(infer)
    .help("Forward only, for one image of the batch")
    .with(every_stage)
    .with(example_input)
    .with(real_batches);

HARNESS_BENCHMARK(compute)
    .help("A training step with a stand-in loss: forward, backward and the optimizer")
    .with(every_stage)
    .with(example_input)
    .with(real_batches)
    .with(accumulation)
    .with(training);

HARNESS_BENCHMARK(loss)
    .help("That step with the real criterion")
    .with(every_stage)
    .with(example_input)
    .with(real_batches)
    .with(accumulation)
    .with(training)
    .with(determinism);

HARNESS_BENCHMARK(dataload)
    .help("One batch of the input pipeline alone, at its steady rate")
    .with(every_stage)
    .with(loader)
    .measure("warmup", "1")
    .measure("iterations", "1");

HARNESS_BENCHMARK(iteration)
    .help("The whole loop, from waiting for data to the optimizer")
    .with(every_stage)
    .with(example_input)
    .with(accumulation)
    .with(training)
    .with(determinism)
    .with(loader)
    .measure("iterations", "1");

HARNESS_BENCHMARK(overview)
    .help("The model's parameters, and its FLOPs by module and by op")
    .with(every_stage)
    .with(example_input)
    .with(training)
    .optional<std::string>("description", "Stands above the counts")
    .param("statistics", true, "Gives each parameter's mean and deviation")
    .param("fuse_multiply_add", false, "Counts a multiply-add as 1 FLOP, not 2")
    .param("depth", 1U, "The levels of modules to give FLOPs for")
    .at_least(1)
    .param("timing", "none", "Times that pass too, for the FLOP/s achieved")
    .choices({"none", "forward", "step"});

HARNESS_ANALYZER(diagnose)
    .help("Splits each iteration by the other stages, and names its bottleneck")
    .optional<double>("observed", "The time of an iteration in your own trainer, such as 8.5s")
    .type("duration")
    .at_least(0);

}  // namespace torch_train
