#include "input_settings.hpp"

#include <algorithm>
#include <utility>

#include "model/tensor_file.hpp"

namespace onnx_gpu {
namespace {

Tensor number_from(const harness::Value& value) {
  if (value.kind() == HARNESS_VALUE_BOOL) return Tensor::of(Shape{value.as<bool>() ? 1 : 0});
  if (value.kind() == HARNESS_VALUE_INT) return Tensor::of(Shape{value.as<std::int64_t>()});
  Tensor real({DataType::float64, {1}});
  real.set(0, value.as<double>());
  return real;
}

void flatten(const harness::Value& value, std::span<const std::int64_t> shape,
             std::vector<Tensor>& numbers) {
  if (shape.empty()) return numbers.push_back(number_from(value));
  if (!value.is_list() || std::cmp_not_equal(value.size(), shape[0])) {
    throw harness::Error("'" + value.name() + "' must be a list of " + std::to_string(shape[0]) +
                         ", like the first");
  }
  for (std::size_t i = 0; i < value.size(); ++i) flatten(value.at(i), shape.subspan(1), numbers);
}

Tensor tensor_from(const harness::Value& lists) {
  Shape shape;
  for (harness::Value part = lists; part.is_list(); part = part.at(0)) {
    shape.push_back(static_cast<std::int64_t>(part.size()));
    if (shape.back() == 0) break;
  }
  std::vector<Tensor> numbers;
  flatten(lists, shape, numbers);
  const bool is_whole = std::ranges::none_of(numbers, is_real, &Tensor::type);
  Tensor tensor({is_whole ? DataType::int64 : DataType::float64, shape});
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i)
    tensor.set(i, numbers[i].cast(tensor.type), 0);
  return tensor;
}

}  // namespace

InputSettings input_settings(const harness::State& state) {
  InputSettings settings{.shapes = state.param<std::map<std::string, Shape>>("shapes"),
                         .seed = state.param<std::uint32_t>("seed")};
  for (const auto& [name, value] : state.param<std::map<std::string, harness::Value>>("inputs")) {
    if (value.kind() == HARNESS_VALUE_STRING) {
      settings.given[name] = {load_tensor(value.as<std::filesystem::path>())};
    } else {
      settings.given[name] = {tensor_from(value), !value.is_list()};
    }
  }
  for (const auto& [name, value] : state.param<std::map<std::string, harness::Value>>("strings")) {
    settings.strings[name] = value.is_list() ? value.as<std::vector<std::string>>()
                                             : std::vector{value.as<std::string>()};
  }
  return settings;
}

}  // namespace onnx_gpu
