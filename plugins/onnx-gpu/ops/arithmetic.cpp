// Ops that combine broadcast operands element by element, and Cast.
#include <algorithm>
#include <cmath>

#include "ops/combine.hpp"
#include "ops/elementwise.hpp"
#include "ops/op.hpp"
#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

bool is_bitwise(Combine how) { return how >= Combine::bit_and && how <= Combine::shift_right; }

std::int64_t combine_bits(Combine how, std::uint64_t x, std::uint64_t y) {
  if (how == Combine::bit_and) return static_cast<std::int64_t>(x & y);
  if (how == Combine::bit_or) return static_cast<std::int64_t>(x | y);
  if (how == Combine::bit_xor) return static_cast<std::int64_t>(x ^ y);
  if (y >= 64) return 0;
  return static_cast<std::int64_t>(how == Combine::shift_left ? x << y : x >> y);
}

Walk broadcast_walk(const Shape& extents, const std::vector<Shape>& shapes) {
  Walk walk{extents};
  for (const Shape& shape : shapes) walk.paths.push_back({broadcast_strides(shape, extents)});
  walk.simplify();
  return walk;
}

Tensor fold_pair(Combine how, const Tensor& a, const Tensor& b, DataType type) {
  Tensor result({type, broadcast(a.shape, b.shape)});
  const Walk walk = broadcast_walk(result.shape, {a.shape, b.shape});
  for (std::int64_t i = 0, end = result.count(); i < end; ++i) {
    const std::int64_t x = walk.offset(0, i);
    const std::int64_t y = walk.offset(1, i);
    if (how == Combine::pow) {
      result.set(i, std::pow(a.real(x), b.real(y)));
    } else if (is_bitwise(how)) {
      result.set(i, combine_bits(how, a.integer(x), b.integer(y)));
    } else if (is_real(a.type)) {
      result.set(i, combine(how, a.real(x), b.real(y)));
    } else {
      result.set(i, combine(how, a.integer(x), b.integer(y)));
    }
  }
  return result;
}

// Combines the inputs from the left.
Operation chain(const Call& call, Combine how) {
  if (how != Combine::pow) call.require_one_type();
  TensorType result{how >= Combine::equal ? DataType::boolean : call.input().type};
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    result.shape = broadcast(result.shape, call.input(i).shape);
  }
  const auto fold = [=, inputs = call.inputs] {
    Tensor total = *inputs[0]->constant;
    for (std::size_t i = 1; i < inputs.size(); ++i) {
      total = fold_pair(how, total, *inputs[i]->constant, result.type);
    }
    return std::vector{total};
  };
  const auto lower = [=, inputs = call.inputs](Planner& planner, const Step& step) {
    const Activation& activation = step.epilogue.activation;
    if (inputs.size() == 1) return emit(planner, Combine::first, inputs, step.output(), activation);
    const Value* total = inputs[0];
    for (std::size_t i = 1; i + 1 < inputs.size(); ++i) {
      const Value& next = planner.temporary(result);
      emit(planner, how, {total, inputs[i]}, next);
      total = &next;
    }
    emit(planner, how, {total, inputs.back()}, step.output(), activation);
  };
  return {.results = {result}, .fold = fold, .lower = lower, .takes = Takes::activation};
}

Operation pair(const Call& call, Combine how) {
  require(call.has_input(1), "it lacks its second input");
  require(!is_bitwise(how) || !is_real(call.input().type), "it doesn't take {}",
          name_of(call.input().type));
  return chain(call, how);
}

Operation bit_shift(const Call& call) {
  require(!is_signed(call.input().type), "it doesn't take {}", name_of(call.input().type));
  const bool goes_left = call.attribute<std::string>("direction") == "LEFT";
  return pair(call, goes_left ? Combine::shift_left : Combine::shift_right);
}

Operation mod(const Call& call) {
  const bool follows_dividend = call.flag("fmod");
  require(follows_dividend || !is_real(call.input().type), "fmod must be 1 for floats");
  return pair(call, follows_dividend ? Combine::fmod : Combine::mod);
}

// The exponent may have another type than the base.
Operation power(const Call& call) {
  Operation operation = pair(call, Combine::pow);
  operation.lower = [](Planner& planner, const Step& step) {
    const DataType base = step.input(0).type;
    const DataType type = is_real(step.input(1).type) && !is_real(base) ? DataType::float32 : base;
    const Value& result = planner.temporary({type, step.output().shape});
    emit(planner, Combine::pow,
         {&as_type(planner, step.input(0), type), &as_type(planner, step.input(1), type)}, result,
         step.epilogue.activation);
    emit_cast(planner, result, step.output());
  };
  return operation;
}

Operation where(const Call& call) {
  call.require_one_type(1);
  require(call.input().type == DataType::boolean, "its condition isn't a bool");
  const std::vector<Shape> shapes{call.input(0).shape, call.input(1).shape, call.input(2).shape};
  const TensorType kind{call.input(1).type, broadcast(broadcast(shapes[0], shapes[1]), shapes[2])};
  const auto fold = [=, inputs = call.inputs] {
    Tensor result(kind);
    const Walk walk = broadcast_walk(kind.shape, shapes);
    for (std::int64_t i = 0, end = kind.count(); i < end; ++i) {
      const std::size_t chosen = inputs[0]->constant->integer(walk.offset(0, i)) != 0 ? 1 : 2;
      result.set(i, *inputs[chosen]->constant, walk.offset(chosen, i));
    }
    return std::vector{result};
  };
  const auto lower = [](Planner& planner, const Step& step) {
    emit(planner, Combine::where, step.head().inputs, step.output());
  };
  return {.results = {kind}, .fold = fold, .lower = lower};
}

Operation cast(const Call& call) {
  const Value* const x = &call.input();
  const DataType to = data_type(call.attribute<std::int64_t>("to"));
  return {
      .results = {{to, x->shape}},
      .fold = [=] { return std::vector{x->constant->cast(to)}; },
      .lower = [=](Planner& planner, const Step& step) { emit_cast(planner, *x, step.output()); }};
}

Op of_two(const char* name, Combine how, Types types = Types::numbers) {
  return {name, [=](const Call& call) { return pair(call, how); }, types, 2};
}

Op of_many(const char* name, Combine how) {
  return {name, [=](const Call& call) { return chain(call, how); }, Types::numbers, any_number};
}

}  // namespace

std::vector<Op> arithmetic_ops() {
  return {
      of_two("Add", Combine::add),
      of_two("Sub", Combine::sub),
      of_two("Mul", Combine::mul),
      of_two("Div", Combine::div),
      of_two("PRelu", Combine::prelu),
      of_two("Equal", Combine::equal, Types::all),
      of_two("Less", Combine::less),
      of_two("Greater", Combine::greater),
      of_two("LessOrEqual", Combine::less_or_equal),
      of_two("GreaterOrEqual", Combine::greater_or_equal),
      of_two("And", Combine::bit_and, Types::all),
      of_two("Or", Combine::bit_or, Types::all),
      of_two("Xor", Combine::bit_xor, Types::all),
      of_two("BitwiseAnd", Combine::bit_and, Types::all),
      of_two("BitwiseOr", Combine::bit_or, Types::all),
      of_two("BitwiseXor", Combine::bit_xor, Types::all),
      {"BitShift", bit_shift, Types::numbers, 2, {AttributeRule("direction", {"LEFT", "RIGHT"})}},
      of_many("Min", Combine::min),
      of_many("Max", Combine::max),
      of_many("Sum", Combine::add),
      {"Mod", mod, Types::numbers, 2, {"fmod"}},
      {"Pow", power, Types::numbers, 2},
      {"Where", where, Types::all, 3},
      // The other two are for 8-bit floats.
      {"Cast", cast, Types::all, 1, {"to", "saturate", "round_mode"}}};
}

}  // namespace onnx_gpu
