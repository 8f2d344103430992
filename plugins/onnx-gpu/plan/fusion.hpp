// Which nodes run together.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/attention.hpp"
#include "plan/plan.hpp"

namespace onnx_gpu {

// What a dispatch does to its result before storing it, in this order.
struct Epilogue {
  const Affine* affine = nullptr;
  const Value* bias = nullptr;
  Activation activation;
  const Value* residual = nullptr;
  Activation last;
};

// A node, with those that are fused into it.
struct Step {
  std::vector<const Instruction*> nodes;
  std::vector<const Value*> outputs;
  Epilogue epilogue;
  std::optional<FusedAttention> attention;
  std::string action = "Normal";

  [[nodiscard]] const Instruction& head() const { return *nodes.front(); }
  [[nodiscard]] bool has_input(std::size_t i) const {
    return i < head().inputs.size() && head().inputs[i] != nullptr;
  }
  [[nodiscard]] const Value& input(std::size_t i = 0) const { return *head().inputs.at(i); }
  [[nodiscard]] const Value& output(std::size_t i = 0) const { return *outputs.at(i); }
};

struct Schedule {
  std::vector<Step> steps;             // in an order in which they can run
  std::map<std::string, int> actions;  // how many nodes have each
};

// Leaves out the nodes that are folded, or that no output needs.
Schedule schedule(const Program& program, const PlanOptions& options);

}  // namespace onnx_gpu
