#include "model/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <random>
#include <ranges>

#include "model/context.hpp"
#include "model/room.hpp"

namespace onnx_gpu {
namespace {

using Symbols = std::map<std::string, std::int64_t>;

template <class Setting>
void check_names(const char* parameter, const std::map<std::string, Setting>& settings,
                 const std::vector<Input>& inputs) {
  for (const auto& [name, setting] : settings) {
    if (std::ranges::count(inputs, name, &Input::name) > 0) continue;
    throw harness::Error(
        fmt::format("'{}' names '{}', but the model's inputs are {}", parameter, name,
                    fmt::join(inputs | std::views::transform(&Input::name), ", ")));
  }
}

// The shape that the user gave, by either parameter.
std::optional<Shape> stated_shape(const Input& input, const InputSettings& settings) {
  std::optional<Shape> wanted = input.shape;
  bool is_stated = false;
  const char* wanted_by = "the model takes";
  const auto state = [&](const char* parameter, const Shape& shape) {
    const auto fits = [](std::int64_t model, std::int64_t user) {
      return model < 0 || model == user;
    };
    if (wanted && !std::ranges::equal(*wanted, shape, fits)) {
      throw harness::Error(fmt::format("'{}' gives {} for the input '{}', but {} {}", parameter,
                                       shape_text(shape), input.name, wanted_by,
                                       shape_text(*wanted)));
    }
    wanted = shape;
    wanted_by = "'shapes' gives";
    is_stated = true;
  };
  if (settings.shapes.contains(input.name)) state("shapes", settings.shapes.at(input.name));
  const auto given = settings.given.find(input.name);
  if (given != settings.given.end() && !given->second.fills)
    state("inputs", given->second.tensor.shape);
  return is_stated ? wanted : std::nullopt;
}

Shape inferred_shape(const Input& input, const Symbols& symbols) {
  if (!input.shape && !input.may_be_scalar && size_of(input.type) > 0) {
    throw harness::Error(fmt::format(
        "the input '{0}' declares no shape; give one with shapes: {{{0}: [...]}}", input.name));
  }
  Shape shape = input.shape.value_or(Shape{});
  for (std::size_t axis = 0; axis < input.symbols.size(); ++axis) {
    if (symbols.contains(input.symbols[axis])) shape[axis] = symbols.at(input.symbols[axis]);
  }
  if (!shape.empty() && shape[0] < 0) shape[0] = 1;
  if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; })) {
    throw harness::Error(fmt::format(
        "the input '{0}' has dynamic dimensions; fill them in with shapes: {{{0}: {1}}}",
        input.name, shape_text(shape)));
  }
  return shape;
}

Tensor converted(const Tensor& given, const Input& input) {
  Tensor tensor = given.cast(input.type);
  for (std::int64_t i = 0, end = is_real(input.type) ? 0 : given.count(); i < end; ++i) {
    if (tensor.real(i) == given.real(i)) continue;
    throw harness::Error(fmt::format("'inputs' gives {} for the input '{}', which holds {}",
                                     given.real(i), input.name, name_of(input.type)));
  }
  return tensor;
}

Tensor from_given(const GivenInput& given, const Input& input, const Shape& shape) {
  Tensor value = converted(given.tensor, input);
  if (!given.fills) return value;
  Tensor tensor({input.type, shape});
  for (std::int64_t i = 0, end = tensor.count(); i < end; ++i) tensor.set(i, value, 0);
  return tensor;
}

Tensor random_tensor(const TensorType& kind, std::mt19937& random) {
  Tensor tensor(kind);
  std::uniform_real_distribution<float> uniform;
  for (std::int64_t i = 0, end = tensor.count(); i < end; ++i) {
    tensor.set(i, is_real(kind.type) ? double{uniform(random)} : static_cast<double>(random() % 2));
  }
  return tensor;
}

std::size_t bytes_of(const std::string& name, const TensorType& kind) {
  return in_context("the input '" + name + "' can't be made", [&] { return kind.bytes(); });
}

void check_possible(const std::string& name, const TensorType& kind,
                    const InputSettings& settings) {
  if (size_of(kind.type) == 0) {
    throw harness::Error("the input '" + name +
                         "' isn't a tensor of numbers or bools, so it can't be made");
  }
  if (bytes_of(name, kind) > settings.largest) {
    throw harness::Error(fmt::format(
        "the input '{}' of shape {} takes {}, which is too large for the device, whose limit is "
        "{}; "
        "use smaller `shapes` or `backend: onnxruntime`",
        name, shape_text(kind.shape), bytes_text(kind.bytes()), bytes_text(settings.largest)));
  }
  if (settings.deciding_shapes.contains(name) && !settings.given.contains(name) &&
      kind.count() > 0) {
    throw harness::Error(fmt::format(
        "the input '{0}' decides a shape, so it can't be random; give it with inputs: {{{0}: ...}}",
        name));
  }
}

}  // namespace

std::vector<Tensor> make_inputs(const std::vector<Input>& inputs, const InputSettings& settings) {
  check_names("shapes", settings.shapes, inputs);
  check_names("inputs", settings.given, inputs);
  std::vector<std::optional<Shape>> stated;
  Symbols symbols;
  for (const Input& input : inputs) {
    const std::optional<Shape>& shape = stated.emplace_back(stated_shape(input, settings));
    for (std::size_t axis = 0; shape && axis < input.symbols.size(); ++axis) {
      if (!input.symbols[axis].empty()) symbols.emplace(input.symbols[axis], (*shape)[axis]);
    }
  }
  for (const Input& input : inputs) {
    const bool is_free = input.shape && !input.shape->empty() && input.shape->front() < 0;
    if (is_free && !input.symbols[0].empty()) symbols.emplace(input.symbols[0], 1);
  }
  Room room;
  std::vector<TensorType> kinds;
  for (const Input& input : inputs) {
    const std::optional<Shape>& shape = stated[kinds.size()];
    const TensorType kind{input.type, shape ? *shape : inferred_shape(input, symbols)};
    check_possible(input.name, kind, settings);
    const std::string what =
        fmt::format("with '{}' of shape {}, the inputs", input.name, shape_text(kind.shape));
    room.take(kind.bytes(), what.c_str(), "use smaller `shapes`");
    kinds.push_back(kind);
  }
  std::mt19937 random(settings.seed);
  std::vector<Tensor> tensors;
  for (const Input& input : inputs) {
    const TensorType& kind = kinds[tensors.size()];
    const auto given = settings.given.find(input.name);
    tensors.push_back(given == settings.given.end() ? random_tensor(kind, random)
                                                    : from_given(given->second, input, kind.shape));
  }
  return tensors;
}

}  // namespace onnx_gpu
