// Dispatches of elementwise.comp, which several families use.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/call.hpp"

namespace onnx_gpu {

// With the shader's numbers.
enum class Combine : std::uint8_t {
  first,
  add,
  sub,
  mul,
  div,
  min,
  max,
  prelu,
  multiply_add,
  pow,
  mod,
  fmod,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  less,
  greater,
  less_or_equal,
  greater_or_equal,
  where,
};

// Broadcasts the operands to the result's shape, in whichever layout spares a conversion.
void emit(Planner& planner, Combine how, const std::vector<const Value*>& operands,
          const Value& result, const Activation& activation = {});

// `source` as another type.
void emit_cast(Planner& planner, const Value& source, const Value& result);
const Value& as_type(Planner& planner, const Value& source, DataType type);
const Value& as_type(Planner& planner, Value&& source, DataType type) = delete;

// The constants of glsl/activation.glsl and glsl/epilogue.glsl.
Words constants_of(const Activation& activation);
Words constants_of(const Epilogue& epilogue);

}  // namespace onnx_gpu
