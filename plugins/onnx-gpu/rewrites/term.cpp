#include "rewrites/term.hpp"

#include <algorithm>

namespace onnx_gpu {

std::int64_t Term::size(std::int64_t axis) const { return shape()[resolve_axis(axis, rank())]; }

Term Term::op(const std::string& name, const std::vector<Term>& others,
              const Attributes& attributes) const {
  std::vector<const Value*> inputs{value_};
  for (const Term& other : others) inputs.push_back(other.value_);
  return {*rewriter_, *rewriter_->node(name, inputs, attributes)};
}

Term Term::constant(Tensor tensor) const {
  return {*rewriter_, *rewriter_->constant(std::move(tensor))};
}

Term Term::number(double value) const {
  Tensor tensor({type(), {}});
  tensor.set(0, value);
  return constant(std::move(tensor));
}

Term Term::list(const Shape& integers) const { return constant(Tensor::of(integers)); }

Term Term::range(std::int64_t end) const { return list({0}).op("Range", {list({end}), list({1})}); }

Term Term::cast(DataType to) const {
  return to == type() ? *this : op("Cast", {}, {{"to", static_cast<std::int64_t>(to)}});
}

Term Term::reshape(const Shape& to) const {
  return to == shape() ? *this : op("Reshape", {list(to)}, {{"allowzero", 1}});
}

Term Term::unsqueeze(std::int64_t axis) const { return op("Unsqueeze", {list({axis})}); }

Term Term::expand(const Shape& to) const {
  return to == shape() ? *this : op("Expand", {list(to)});
}

Term Term::transpose(const Shape& order) const {
  return order == all_axes(rank()) ? *this : op("Transpose", {}, {{"perm", order}});
}

Term Term::slice(std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step) const {
  if (start == 0 && end == size(axis) && step == 1) return *this;
  return op("Slice", {list({start}), list({end}), list({axis}), list({step})});
}

Term Term::pad(std::int64_t axis, std::int64_t before, std::int64_t after, double filling) const {
  if (before == 0 && after == 0) return *this;
  return op("Pad", {list({before, after}), number(filling), list({axis})});
}

Term Term::reduce(const std::string& name, const Shape& axes, bool keeps) const {
  return axes.empty() ? *this : op(name, {list(axes)}, {{"keepdims", keeps ? 1 : 0}});
}

Term Term::along(std::int64_t axis, std::int64_t rank) const {
  Shape to(rank - resolve_axis(axis, rank), 1);
  to[0] = count();
  return reshape(to);
}

Term select(const Term& condition, const Term& then, const Term& otherwise) {
  return condition.op("Where", {then, otherwise});
}

Term join(const Terms& parts, std::int64_t axis) {
  require(!parts.empty(), "it has nothing to join");
  if (parts.size() == 1) return parts[0];
  return parts[0].op("Concat", {parts.begin() + 1, parts.end()}, {{"axis", axis}});
}

std::int64_t Rewrite::axis(std::int64_t absent) const {
  return resolve_axis(integer("axis", absent), input().rank());
}

Op rewritten(std::string name, std::function<Terms(const Rewrite&)> rewrite,
             std::size_t most_inputs, std::vector<AttributeRule> attributes,
             std::vector<std::size_t> fixed_inputs) {
  return {.name = std::move(name),
          .most_inputs = most_inputs,
          .attributes = std::move(attributes),
          .fixed_inputs = std::move(fixed_inputs),
          .rewrite = [rewrite = std::move(rewrite)](const Call& call, const Rewriter& rewriter) {
            std::vector<const Value*> results;
            for (const Term& term : rewrite({call, rewriter})) results.push_back(&term.value());
            return results;
          }};
}

}  // namespace onnx_gpu
