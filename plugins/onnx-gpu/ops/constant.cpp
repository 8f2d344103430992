// Ops whose results are always known before the run.
#include <algorithm>
#include <cmath>

#include "ops/op.hpp"

namespace onnx_gpu {
namespace {

Operation known(Tensor tensor) {
  const auto held = std::make_shared<Tensor>(std::move(tensor));
  return {.results = {*held}, .fold = [held] { return std::vector{std::move(*held)}; }};
}

template <class Number>
Tensor scalar(Number value) {
  Tensor tensor = Tensor::of(std::vector{value});
  tensor.shape.clear();
  return tensor;
}

Operation constant(const Call& call) {
  if (call.has("value_float")) return known(scalar(call.attribute<float>("value_float")));
  if (call.has("value_int")) return known(scalar(call.attribute<std::int64_t>("value_int")));
  if (call.has("value_ints")) return known(Tensor::of(call.attribute<Shape>("value_ints")));
  if (call.has("value_floats")) {
    return known(Tensor::of(call.attribute<std::vector<float>>("value_floats")));
  }
  return known(*call.attribute<Constant>("value"));
}

Operation constant_of_shape(const Call& call) {
  const Tensor value = call.has("value") ? *call.attribute<Constant>("value") : scalar(0.0F);
  require(value.count() == 1, "its value isn't a single number");
  const TensorType kind{value.type, call.fixed(0).integers()};
  return {.results = {kind}, .fold = [=] {
            std::vector<Tensor> results;
            Tensor& result = results.emplace_back(kind);
            for (std::size_t i = 0; i < result.data.size(); i += value.data.size()) {
              std::ranges::copy(value.data, &result.data[i]);
            }
            return results;
          }};
}

Operation range(const Call& call) {
  call.require_one_type();
  for (std::size_t i = 0; i < 3; ++i)
    require(call.fixed(i).count() == 1, "it takes single numbers");
  const Tensor& start = call.fixed(0);
  const Tensor& delta = call.fixed(2);
  const double count = std::ceil((call.fixed(1).real(0) - start.real(0)) / delta.real(0));
  require(count < 0x1p48, "it has no end, or is too long");
  const TensorType kind{start.type, {static_cast<std::int64_t>(std::max(count, 0.0))}};
  return {.results = {kind}, .fold = [=] {
            Tensor result(kind);
            for (std::int64_t i = 0; i < kind.shape[0]; ++i) {
              if (is_real(kind.type)) {
                result.set(i, start.real(0) + (static_cast<double>(i) * delta.real(0)));
              } else {
                // The product alone may be out of range.
                const auto gone = static_cast<std::uint64_t>(i) * delta.integer(0);
                result.set(i, static_cast<std::int64_t>(start.integer(0) + gone));
              }
            }
            return std::vector{result};
          }};
}

Operation shape(const Call& call) {
  const Value& x = call.input();
  const auto place = [&](std::int64_t axis) {
    return x.shape.begin() +
           std::clamp<std::int64_t>(axis < 0 ? axis + x.rank() : axis, 0, x.rank());
  };
  const auto first = place(call.integer("start", 0));
  return known(Tensor::of(Shape(first, std::max(first, place(call.integer("end", x.rank()))))));
}

}  // namespace

std::vector<Op> constant_ops() {
  return {{"Constant",
           constant,
           Types::all,
           0,
           {"value", "value_float", "value_floats", "value_int", "value_ints"}},
          {"ConstantOfShape", constant_of_shape, Types::all, 1, {"value"}, {0}},
          {"Range", range, Types::all, 3, {}, {0, 1, 2}},
          {"Shape", shape, Types::all, 1, {"start", "end"}}};
}

}  // namespace onnx_gpu
