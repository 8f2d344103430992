// What the engine knows of each op before it sees a shape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ops/call.hpp"

namespace onnx_gpu {

// What the first input may hold on the device. Each includes the ones before.
enum class Types : std::uint8_t { floats, numbers, all };

struct AttributeRule {
  AttributeRule(const char* called, std::vector<std::string> only = {})
      : name(called), values(std::move(only)) {}

  std::string name;
  std::vector<std::string> values;  // if empty, any
};

struct Rewriter;

struct Op {
  std::string name;
  std::function<Operation(const Call&)> analyze;  // empty if it is rewritten
  Types types = Types::all;
  std::size_t most_inputs = 1;
  std::vector<AttributeRule> attributes;  // any other is refused
  std::vector<std::size_t> fixed_inputs;  // those that must be known before the run
  bool folds = true;                      // whether its Operation has a `fold`
  // Adds nodes of other ops in its place, and returns its results.
  std::function<std::vector<const Value*>(const Call&, const Rewriter&)> rewrite;
  int rounding = 0;  // for its integer results; see Value
};

inline constexpr std::size_t any_number = -1;

// Each family is a file, beside its shaders.
std::vector<Op> activation_ops();
std::vector<Op> arithmetic_ops();
std::vector<Op> constant_ops();
std::vector<Op> conv_ops();
std::vector<Op> function_ops();
std::vector<Op> gather_ops();
std::vector<Op> grid_sample_ops();
std::vector<Op> matmul_ops();
std::vector<Op> movement_ops();
std::vector<Op> normalization_ops();
std::vector<Op> pad_ops();
std::vector<Op> pool_ops();
std::vector<Op> reduce_ops();
std::vector<Op> resize_ops();
std::vector<Op> scatter_ops();
std::vector<Op> selection_ops();
std::vector<Op> view_ops();

// The families in rewrites/.
std::vector<Op> attention_ops();
std::vector<Op> einsum_ops();
std::vector<Op> formula_ops();
std::vector<Op> indexing_ops();
std::vector<Op> norm_ops();
std::vector<Op> quantized_ops();
std::vector<Op> recurrent_ops();

// What a scatter's `reduction` may be, in the order of scatter.comp.
std::vector<std::string> scatter_reductions();

// Null if the engine lacks it.
const Op* find_op(const std::string& name);

}  // namespace onnx_gpu
