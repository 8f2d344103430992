#include "engine/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace onnx_gpu {
namespace {

using harness::Better;
using harness::Datum;

struct Cost {
  Seconds time{};
  double flops = 0;
  int nodes = 0;

  [[nodiscard]] Datum gigaflops() const {
    return flops > 0 && time.count() > 0 ? Datum(flops / time.count() / 1e9) : Datum();
  }
};

template <class Value, class Size>
auto largest_first(const std::map<std::string, Value>& named, Size size) {
  std::vector<std::pair<std::string, Value>> all(named.begin(), named.end());
  std::ranges::stable_sort(all, std::greater(), [&](const auto& one) { return size(one.second); });
  return all;
}

harness::Tensor event_tensor(const Executable& executable, const Value& value) {
  return {name_of(value.type), value.shape,
          [&executable, &value, held = Tensor()]() mutable -> const void* {
            held = executable.read(value);
            return held.data.data();
          },
          value.constant != nullptr};
}

}  // namespace

void report_device(harness::State& state, const PlanOptions& options) {
  const vulkan::DeviceInfo& device = options.device;
  state.section(harness::KeyValues("Device")
                    .add("name", device.name)
                    .add("kind", name_of(device.kind))
                    .add("driver", device.driver)
                    .add("UUID", device.uuid)
                    .add("precision", options.fp16 ? "fp16" : "fp32"));
  if (!device.float_controls.keeps_nans && harness::listening(harness::EventKind::op)) {
    state.finding(harness::Severity::warning,
                  device.name + " may assume that there is no NaN, so a checker may miss one",
                  "float-controls");
  }
  if (device.kind != vulkan::DeviceKind::software) return state.use_gpu(device.uuid);
  // The harness drops this on a machine with no GPU.
  if (!state.has("device")) {
    const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
    const bool is_meant = visible != nullptr && *visible == '\0';
    state.finding(is_meant ? harness::Severity::info : harness::Severity::warning,
                  "Vulkan has no driver for it that loads, or CUDA_VISIBLE_DEVICES hides it. "
                  "Install the driver's Vulkan part; a container needs `graphics` among its "
                  "NVIDIA_DRIVER_CAPABILITIES. VK_LOADER_DEBUG=error, with -v, shows what failed",
                  "unused-gpu");
  }
  state.finding(
      harness::Severity::warning,
      device.name + " is a software device: it runs on the CPU, so these are not GPU times",
      "software-device");
}

void warn_if_quantized(harness::State& state, const Program& program) {
  if (!program.is_quantized()) return;
  state.finding(harness::Severity::warning,
                "the model is quantized, and the engine computes it in 32 bits, so these times "
                "don't show what "
                "8-bit kernels gain. `backend: onnxruntime` has those",
                "quantized");
}

void report_plan(harness::State& state, const Plan& plan) {
  int nodes = 0;
  for (const auto& [action, count] : plan.actions) nodes += count;
  state.counter("nodes", nodes);
  harness::Table actions(fmt::format("Plan for {} nodes", nodes), {"Action", "Nodes"});
  for (const auto& [action, count] : largest_first(plan.actions, std::identity())) {
    actions.row({action, count});
  }
  state.section(actions);

  std::map<std::string, int> variants;
  for (const Task& task : plan.tasks) {
    if (!task.variant.empty()) ++variants[task.op + ' ' + task.variant];
  }
  harness::Table kernels("Kernels", {"Kernel", "Nodes"});
  for (const auto& [name, count] : largest_first(variants, std::identity()))
    kernels.row({name, count});
  if (!variants.empty()) state.section(kernels);
}

void report_tuning(harness::State& state, const Plan& plan, const PlanOptions& options) {
  harness::Table table("Kernels by node", {"Node", "Op", "Kernel", "Chosen by"});
  for (const Task& task : plan.tasks) {
    if (task.variant.empty()) continue;
    table.row({task.name, task.op, task.variant,
               options.tuned.contains(task.nodes[0]) ? "tuning" : "the rule"});
  }
  state.section(table);
}

void report_counters(harness::State& state, const Executable& executable) {
  state.counter("dispatches", executable.plan().dispatch_count(), "", Better::lower);
  state.counter("pool_hits", executable.pool().hits, "", Better::higher);
  state.counter("pool_misses", executable.pool().misses, "", Better::lower);
  state.counter("weight_cache_hits", executable.weight_hits(), "", Better::higher);
  state.counter("peak_device_memory", executable.device_bytes(), "B", Better::lower);
  state.counter("flops", executable.plan().flops());
  state.throughput("gflops", executable.plan().flops() / 1e9, "GFLOP/s");
}

void report_profile(harness::State& state, const Plan& plan, const std::vector<Seconds>& times) {
  if (times.size() != plan.tasks.size()) {
    return state.finding(harness::Severity::warning, "the device has no timestamps to profile with",
                         "profile");
  }
  Seconds total{};
  std::map<std::string, Cost> by_op;
  std::multimap<Seconds, const Task*, std::greater<>> by_time;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Task& task = plan.tasks[i];
    if (task.dispatches.empty()) continue;
    Cost& cost = by_op[task.op];
    cost = {cost.time + times[i], cost.flops + task.flops, cost.nodes + 1};
    total += times[i];
    by_time.emplace(times[i], &task);
  }
  harness::Table ops("Profile by op type",
                     {"Op", "Nodes", {"Time", "s"}, {"Share", "ratio"}, "GFLOP/s"});
  const auto slowest_ops = largest_first(by_op, std::mem_fn(&Cost::time));
  for (const auto& [op, cost] : slowest_ops) {
    ops.row({op, cost.nodes, cost.time.count(), cost.time / total, cost.gigaflops()});
  }
  state.section(ops);
  harness::Table nodes(
      "Profile by node",
      {"Node", "Op", "Action", "Kernel", "Result", {"Time", "s"}, {"Share", "ratio"}, "GFLOP/s"});
  for (const auto& [time, task] : by_time) {
    nodes.row({task->name, task->op, task->action, task->variant,
               task->outputs.empty() ? "" : shape_text(task->outputs[0]->shape), time.count(),
               time / total, Cost{time, task->flops}.gigaflops()});
  }
  state.section(nodes);
  if (state.purpose() == harness::Purpose::profile) {
    std::vector<harness::Stack> stacks;
    stacks.reserve(by_time.size());
    for (const auto& [time, task] : by_time)
      stacks.push_back({{task->op, fmt::format("{} ({})", task->name, task->op)}, time});
    state.report_profile("node", stacks);
  }
  if (total <= Seconds(0)) return;
  const auto& [op, cost] = slowest_ops.front();
  const auto& [time, task] = *by_time.begin();
  state.finding(
      harness::Severity::info,
      fmt::format(
          "{} takes {:.0f}% of the device's time. The slowest node is '{}' ({}), at {:.0f}%.", op,
          100 * (cost.time / total), task->name, task->op, 100 * (time / total)),
      "bottleneck");
}

void publish_ops(const Executable& executable) {
  for (const Task& task : executable.plan().tasks) {
    if (task.nodes.empty()) continue;
    harness::Event event{.name = task.op, .scope = task.name, .phase = "forward"};
    for (const Instruction* node : task.nodes) {
      for (const Value* input : node->inputs) {
        // What one fused node hands to the next is never stored.
        const bool exists =
            input != nullptr && (input->constant || executable.plan().placements.contains(input));
        if (exists) event.inputs.push_back(event_tensor(executable, *input));
      }
    }
    for (const Value* output : task.outputs) {
      if (!output->name.empty()) event.outputs.push_back(event_tensor(executable, *output));
    }
    harness::publish(event);
  }
}

}  // namespace onnx_gpu
