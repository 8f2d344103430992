#include "plan/plan.hpp"

#include <harness/plugin.hpp>

#include "model/context.hpp"
#include "plan/planner.hpp"

namespace onnx_gpu {

std::size_t Plan::dispatch_count() const {
  std::size_t count = 0;
  for (const Task& task : tasks) count += task.dispatches.size();
  return count;
}

double Plan::flops() const {
  double sum = 0;
  for (const Task& task : tasks) sum += task.flops;
  return sum;
}

Plan make_plan(const Program& program, const PlanOptions& options) {
  if (options.fp16 && !options.device.has_fp16_storage) {
    throw harness::Error(options.device.name + " has no 16-bit storage; set `precision: fp32`");
  }
  if (options.fp16 && program.is_quantized())
    throw harness::Error("a quantized model's sums don't fit in fp16; set `precision: fp32`");
  const Schedule order = schedule(program, options);
  Planner planner(options, program.inputs);
  for (const Step& step : order.steps)
    in_context(step.head().op + " node '" + step.head().name + "'", [&] { planner.add(step); });
  Plan plan = planner.finish(program.outputs);
  plan.actions = order.actions;
  return plan;
}

}  // namespace onnx_gpu
