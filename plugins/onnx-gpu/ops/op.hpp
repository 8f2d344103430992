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

struct Op {
  std::string name;
  std::function<Operation(const Call&)> analyze;
  Types types = Types::all;
  std::size_t most_inputs = 1;
  std::vector<AttributeRule> attributes;  // any other is refused
  std::vector<std::size_t> fixed_inputs;  // those that must be known before the run
  bool folds = true;                      // whether its Operation has a `fold`
};

inline constexpr std::size_t any_number = -1;

// Each family is a file, beside its shaders.
std::vector<Op> activation_ops();
std::vector<Op> arithmetic_ops();
std::vector<Op> constant_ops();
std::vector<Op> conv_ops();
std::vector<Op> gather_ops();
std::vector<Op> matmul_ops();
std::vector<Op> movement_ops();
std::vector<Op> normalization_ops();
std::vector<Op> pad_ops();
std::vector<Op> pool_ops();
std::vector<Op> reduce_ops();
std::vector<Op> resize_ops();
std::vector<Op> selection_ops();
std::vector<Op> view_ops();

// Null if the engine lacks it.
const Op* find_op(const std::string& name);

}  // namespace onnx_gpu
