// A node with its inputs' shapes, as an op sees it.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "plan/planner.hpp"

namespace onnx_gpu {

// The node is valid, but the engine can't run it. The text follows the op's name: "with ...".
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws harness::Error for a node that isn't valid.
template <class... Arguments>
void require(bool holds, fmt::format_string<Arguments...> otherwise, Arguments&&... arguments) {
  if (!holds) throw harness::Error(fmt::format(otherwise, std::forward<Arguments>(arguments)...));
}

// Counts a negative axis from the end.
std::int64_t resolve_axis(std::int64_t axis, std::int64_t rank);
Shape resolve_axes(Shape axes, std::int64_t rank);  // and refuses repeats
Shape all_axes(std::int64_t rank);
Shape spatial_axes(std::int64_t rank);  // those after the batch and the channels

// For gathers and scatters. The values of constant indices are checked too.
void require_indices(const Value& indices, std::int64_t length);
void require_elements_fit(const Value& indices, const Value& data, std::int64_t axis);

struct Call {
  const Node& node;
  std::int64_t opset;
  std::vector<const Value*> inputs;

  [[nodiscard]] bool has_input(std::size_t i) const {
    return i < inputs.size() && inputs[i] != nullptr;
  }
  [[nodiscard]] const Value& input(std::size_t i = 0) const;

  // An input that must be known before the run.
  [[nodiscard]] const Tensor& fixed(std::size_t i) const;

  // Throws unless the inputs that are present from `first` on all have one type.
  void require_one_type(std::size_t first = 0) const;

  [[nodiscard]] bool has(const std::string& name) const { return node.attributes.contains(name); }

  template <class T>
  [[nodiscard]] const T& attribute(const std::string& name) const {
    require(has(name), "it lacks the attribute '{}'", name);
    const T* const found = std::get_if<T>(&node.attributes.at(name));
    if (found == nullptr) throw harness::Error("its attribute '" + name + "' has the wrong type");
    return *found;
  }

  [[nodiscard]] std::int64_t integer(const std::string& name, std::int64_t absent) const;
  [[nodiscard]] bool flag(const std::string& name, bool absent = false) const;
  [[nodiscard]] float real(const std::string& name, float absent) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& absent) const;
  [[nodiscard]] Shape integers(const std::string& name, const Shape& absent) const;

  // A list that is an attribute in older opsets, and an input in newer ones.
  [[nodiscard]] std::optional<Shape> list(const std::string& name, std::size_t i) const;
  [[nodiscard]] Shape required_list(const std::string& name, std::size_t i) const;
};

// The axes that a node such as ReduceSum reduces.
Shape reduced_axes(const Call& call);

}  // namespace onnx_gpu
