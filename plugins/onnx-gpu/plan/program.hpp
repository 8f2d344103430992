// A graph whose every shape is known and whose constants are folded: what plans are made from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/graph.hpp"

namespace onnx_gpu {

class Planner;
struct Step;

struct Value : TensorType {
  std::string name;
  Constant constant;  // null unless it is known before the run
  // For quantized levels: by how many they may differ between engines that are both right, as a
  // number that is nearly halfway between two may round to either.
  int rounding = 0;
};

// A function of one element, which can also end another op's dispatch.
struct Activation {
  // With the numbers of glsl/activation.glsl.
  enum class Function : std::uint8_t {
    none,
    relu,
    abs,
    neg,
    sigmoid,
    clip,
    leaky_relu,
    hard_sigmoid,
    gelu,
    gelu_tanh,
    erf,
    exp,
    floor,
    log,
    softplus,
    sqrt,
    tanh,
  };

  Function function = Function::none;
  float alpha = 0;
  float beta = 0;
  bool gates = false;  // the result is x * f(x), as in SiLU
};

// x * scale + shift, for each channel.
struct Affine {
  std::vector<float> scale;
  std::vector<float> shift;
};

// What an op's dispatch can take on from the nodes that follow it.
enum class Takes : std::uint8_t {
  nothing,
  activation,
  residual,  // an activation, then a tensor of its own shape to add, then another activation
  affine,    // an Affine, and then as `residual`
  bias,      // a row to add, and then as `residual`
};

// One node's work, for its shapes.
struct Operation {
  std::vector<TensorType> results;
  // Computes the results on the host. It is called only if all the inputs are constants.
  std::function<std::vector<Tensor>()> fold;
  std::function<void(Planner&, const Step&)> lower;
  double flops = 0;  // of convolutions and matrix products, with two for a multiply-add
  Takes takes = Takes::nothing;
  std::int64_t axis = 0;  // of a TopK, an ArgMax, an ArgMin, a Concat, a Softmax or a layer norm
  // Whether this is one of the corners in which ONNX Runtime departs from the standard.
  bool is_disputed = false;
  // Whether a narrow integer, which the device holds in 32 bits, may leave its type's range.
  bool may_overflow = false;
  // Set if the op is no more than this.
  std::optional<Activation> activation;
  std::optional<Affine> affine;
};

struct Instruction {
  std::string name;
  std::string op;
  std::vector<const Value*> inputs;  // null where an optional one is left out
  std::vector<const Value*> outputs;
  Operation operation;
  bool is_folded = false;
  std::string origin;  // the op of the model's node, which differs if that was rewritten
};

struct Program {
  std::vector<std::unique_ptr<Value>> values;  // which the rest point to
  std::vector<Instruction> instructions;
  std::vector<const Value*> inputs;  // those that decide a shape are constants
  std::vector<const Value*> outputs;

  [[nodiscard]] bool is_quantized() const {
    return std::ranges::any_of(instructions, [](const Instruction& node) {
      return node.origin.find("Linear") != std::string::npos || node.origin.ends_with("Integer");
    });
  }
};

}  // namespace onnx_gpu
