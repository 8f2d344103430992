#include "ops/elementwise.hpp"

#include <algorithm>

#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

Shape with_rank(Shape shape, std::int64_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

// Packed if one of the large operands is, and the others can be had so.
Layout choose_layout(const Planner& planner, const std::vector<const Value*>& operands,
                     const Value& result) {
  const auto is_packed = [&](const Value* operand) {
    return operand->shape == result.shape && planner.layout(*operand) == Layout::packed;
  };
  const bool packs = is_real(result.type) && std::ranges::any_of(operands, is_packed);
  const auto holds_reals = [](const Value* operand) { return is_real(operand->type); };
  return packs && std::ranges::all_of(operands, holds_reals) ? Layout::packed : Layout::plain;
}

}  // namespace

void emit(Planner& planner, Combine how, const std::vector<const Value*>& operands,
          const Value& result, const Activation& activation) {
  const Layout layout = choose_layout(planner, operands, result);
  Walk walk{stored_shape(result.shape, layout)};
  std::vector<Region> reads;
  for (const Value* operand : operands) {
    Shape shape = with_rank(operand->shape, result.rank());
    if (layout == Layout::packed && shape[1] > 1) {
      reads.push_back(planner.read(planner.reshaped(*operand, shape), layout));
      shape = stored_shape(shape, layout);
    } else {
      reads.push_back(planner.read(*operand));
      if (layout == Layout::packed) shape.push_back(1);
    }
    walk.paths.push_back({broadcast_strides(shape, walk.extents)});
  }
  // The shader has three.
  reads.resize(3, Region(reads.back()));
  walk.paths.resize(3, Path(walk.paths.back()));

  const DataType type = operands.back()->type;
  walk.simplify();
  const bool by_quad = is_real(type) && how < Combine::equal && walk.take_quads();
  planner.dispatch_each({planner.shader("elementwise", type, by_quad),
                         words(constants_of(activation), how, walk.constants())},
                        {{planner.write(result, layout)}, reads}, element_count(walk.extents));
}

void emit_cast(Planner& planner, const Value& source, const Value& result) {
  if (source.type == result.type) {
    const Layout layout = planner.layout(source);
    return planner.alias(result, planner.read(source, layout), layout);
  }
  const Placement from{&source, planner.read(source), planner.element(source.type)};
  planner.dispatch_cast(from, {&result, planner.write(result), planner.element(result.type)});
}

const Value& as_type(Planner& planner, const Value& source, DataType type) {
  if (source.type == type) return source;
  if (source.constant) return planner.constant(source.constant->cast(type));
  const Value& result = planner.temporary({type, source.shape});
  emit_cast(planner, source, result);
  return result;
}

Words constants_of(const Activation& activation) {
  return words(activation.function, activation.alpha, activation.beta, activation.gates);
}

Words constants_of(const Epilogue& epilogue) {
  return words(constants_of(epilogue.activation), epilogue.residual != nullptr,
               constants_of(epilogue.last));
}

}  // namespace onnx_gpu
