// Dispatches of elementwise.comp, which several families use.
#pragma once

#include <vector>

#include "ops/call.hpp"
#include "ops/combine.hpp"

namespace onnx_gpu {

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
