#include "input.hpp"

#include <ATen/ops/rand.h>
#include <ATen/ops/randint.h>

#include <algorithm>
#include <functional>
#include <map>

namespace torch_train {
namespace {

using Shape = std::vector<std::int64_t>;
using MakeTensor = std::function<at::Tensor(const Shape&, const at::TensorOptions&)>;

at::ScalarType dtype_of(const harness::Value& name) {
  static const std::map<std::string, at::ScalarType> known{
      {"float16", at::kHalf},   {"bfloat16", at::kBFloat16}, {"float32", at::kFloat},
      {"float64", at::kDouble}, {"uint8", at::kByte},        {"int32", at::kInt},
      {"int64", at::kLong},     {"bool", at::kBool}};
  if (const auto found = known.find(name.as<std::string>()); found != known.end())
    return found->second;
  std::string choices;
  for (const auto& [choice, type] : known) choices += (choices.empty() ? "" : ", ") + choice;
  throw harness::Error("'" + name.name() + "' must be one of " + choices);
}

at::Tensor random_tensor(const Shape& shape, const at::TensorOptions& options) {
  const bool is_real = at::isFloatingType(options.dtype().toScalarType());
  return is_real ? at::rand(shape, options) : at::randint(2, shape, options);
}

bool is_shape(const harness::Value& spec) {
  if (!spec.is_list()) return false;
  return spec.size() == 0 || spec.at(0).kind() == HARNESS_VALUE_INT;
}

Input tensor_of(const harness::Value& spec, const at::TensorOptions& defaults,
                std::optional<std::int64_t> size, const MakeTensor& make) {
  for (std::size_t i = 0; spec.is_map() && i < spec.size(); ++i) {
    if (spec.key(i) != "shape" && spec.key(i) != "dtype")
      throw harness::Error("'" + spec.name() + "' takes shape and dtype, not " + spec.key(i));
  }
  auto shape = (spec.is_map() ? spec["shape"] : spec).as<Shape>();
  if (size && !shape.empty()) shape[0] = *size;
  if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; }))
    throw harness::Error("'" + spec.name() + "' has a negative size; only 'batch' can replace one");
  const bool has_dtype = spec.is_map() && spec.contains("dtype");
  return {Input::Kind::tensor,
          make(shape, has_dtype ? defaults.dtype(dtype_of(spec["dtype"])) : defaults)};
}

Input input_of(const harness::Value& spec, const at::TensorOptions& defaults,
               std::optional<std::int64_t> size, const MakeTensor& make) {
  if (spec.is_null()) return {};
  if (!spec.is_list() && !spec.is_map()) {
    throw harness::Error("'" + spec.name() +
                         "' must be a shape, {shape: [...], dtype: int64} or null, or a list or "
                         "map of those, as in [[1, 3, 224, 224]]");
  }
  if (is_shape(spec) || (spec.is_map() && spec.contains("shape")))
    return tensor_of(spec, defaults, size, make);
  Input holder{spec.is_map() ? Input::Kind::map : Input::Kind::list};
  for (std::size_t i = 0; i < spec.size(); ++i) {
    holder.items.push_back(input_of(spec.at(i), defaults, size, make));
    if (spec.is_map()) holder.items.back().key = spec.key(i);
  }
  return holder;
}

Input arguments_of(harness::State& state, const at::TensorOptions& defaults,
                   std::optional<std::int64_t> size, const MakeTensor& make) {
  Input input;
  if (state.has("input")) {
    const harness::Value spec = state.param("input");
    const bool unpacks = state.param<bool>("unpack");
    if (unpacks && spec.is_list() && spec.size() == 0) return {Input::Kind::list};
    input = input_of(spec, defaults, size, make);
    if (unpacks && input.kind != Input::Kind::tensor) return input;
  } else {
    const std::int64_t side = number_or(state, "imgsz", default_imgsz);
    input = {Input::Kind::tensor, make({size.value_or(default_batch), 3, side, side}, defaults)};
  }
  return {Input::Kind::list, {}, {input}};
}

}  // namespace

at::Tensor Input::first_tensor() const {
  for (const Input& item : items) {
    if (at::Tensor found = item.first_tensor(); found.defined()) return found;
  }
  return tensor;
}

Input make_input(harness::State& state, const Front& front, const at::TensorOptions& defaults,
                 std::optional<std::int64_t> size) {
  if (state.has("batch") && !size) size = state.param<int>("batch");
  // A device's own allocator refuses at once, but the host's may promise more than there is.
  if (defaults.device().is_cpu()) {
    double bytes = 0;
    arguments_of(state, defaults, size, [&](const Shape& shape, const at::TensorOptions& options) {
      auto own = static_cast<double>(options.dtype().itemsize());
      for (const std::int64_t extent : shape) own *= static_cast<double>(extent);
      bytes += own;
      return at::Tensor();
    });
    harness::detail::require(front.require_memory(
        state.handle(), bytes, "the input", "lower 'batch', 'imgsz' or the shapes in 'input'"));
  }
  return arguments_of(state, defaults, size, random_tensor);
}

}  // namespace torch_train
