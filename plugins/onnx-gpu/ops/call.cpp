#include "ops/call.hpp"

#include <numeric>
#include <set>

namespace onnx_gpu {

std::int64_t resolve_axis(std::int64_t axis, std::int64_t rank) {
  require(axis >= -rank && axis < rank, "a tensor of rank {} has no axis {}", rank, axis);
  return axis < 0 ? axis + rank : axis;
}

Shape resolve_axes(Shape axes, std::int64_t rank) {
  for (std::int64_t& axis : axes) axis = resolve_axis(axis, rank);
  require(std::set(axes.begin(), axes.end()).size() == axes.size(), "its axes {} repeat", axes);
  return axes;
}

Shape all_axes(std::int64_t rank) {
  Shape axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Shape spatial_axes(std::int64_t rank) {
  Shape axes = all_axes(rank);
  std::erase_if(axes, [](std::int64_t axis) { return axis < 2; });
  return axes;
}

Shape reduced_axes(const Call& call) {
  const std::int64_t rank = call.input().rank();
  const Shape axes = resolve_axes(call.list("axes", 1).value_or(Shape{}), rank);
  return axes.empty() && !call.flag("noop_with_empty_axes") ? all_axes(rank) : axes;
}

void require_indices(const Value& indices, std::int64_t length) {
  require(indices.type == DataType::int32 || indices.type == DataType::int64, "its indices are {}",
          name_of(indices.type));
  for (const std::int64_t index : indices.constant ? indices.constant->integers() : Shape{}) {
    require(index >= -length && index < length, "the index {} is outside an axis of {}", index,
            length);
  }
}

void require_elements_fit(const Value& indices, const Value& data, std::int64_t axis) {
  bool fits = indices.rank() == data.rank();
  for (std::int64_t i = 0; fits && i < data.rank(); ++i)
    fits = i == axis || indices.shape[i] <= data.shape[i];
  require(fits, "indices of shape {} don't fit data of shape {}", indices.shape, data.shape);
}

const Value& Call::input(std::size_t i) const {
  require(has_input(i), "it lacks input {}", i);
  return *inputs[i];
}

const Tensor& Call::fixed(std::size_t i) const {
  if (!input(i).constant) {
    throw Unsupported(fmt::format("whose input {} is computed on the device", i));
  }
  return *input(i).constant;
}

void Call::require_one_type(std::size_t first) const {
  for (std::size_t i = first + 1; i < inputs.size(); ++i) {
    if (!has_input(i)) continue;
    require(input(i).type == input(first).type, "its inputs mix {} and {}",
            name_of(input(first).type), name_of(input(i).type));
  }
}

std::int64_t Call::integer(const std::string& name, std::int64_t absent) const {
  return has(name) ? attribute<std::int64_t>(name) : absent;
}

bool Call::flag(const std::string& name, bool absent) const {
  return has(name) ? attribute<std::int64_t>(name) != 0 : absent;
}

float Call::real(const std::string& name, float absent) const {
  return has(name) ? attribute<float>(name) : absent;
}

std::string Call::text(const std::string& name, const std::string& absent) const {
  return has(name) ? attribute<std::string>(name) : absent;
}

Shape Call::integers(const std::string& name, const Shape& absent) const {
  return has(name) ? attribute<Shape>(name) : absent;
}

std::optional<Shape> Call::list(const std::string& name, std::size_t i) const {
  if (has(name)) return attribute<Shape>(name);
  if (has_input(i)) return fixed(i).integers();
  return std::nullopt;
}

Shape Call::required_list(const std::string& name, std::size_t i) const {
  return has(name) ? attribute<Shape>(name) : fixed(i).integers();
}

}  // namespace onnx_gpu
