// Writing an op in terms of others, as one would in NumPy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ops/op.hpp"

namespace onnx_gpu {

using Attributes = std::map<std::string, Attribute>;

// Where the nodes that replace one of the model's go. For an op that is rewritten, they have
// the meaning of opset 21.
struct Rewriter {
  std::function<const Value*(Tensor)> constant;
  // Returns the node's first result.
  std::function<const Value*(const std::string& op, const std::vector<const Value*>& inputs,
                             const Attributes&)>
      node;
};

// A value. Each method that returns another adds the nodes that compute it.
class Term {
 public:
  Term(const Rewriter& rewriter, const Value& value) : rewriter_(&rewriter), value_(&value) {}

  [[nodiscard]] const Value& value() const { return *value_; }
  [[nodiscard]] DataType type() const { return value_->type; }
  [[nodiscard]] const Shape& shape() const { return value_->shape; }
  [[nodiscard]] std::int64_t rank() const { return value_->rank(); }
  [[nodiscard]] std::int64_t count() const { return value_->count(); }
  [[nodiscard]] std::int64_t size(std::int64_t axis) const;  // a negative axis counts from the end

  // The op `name`, with this as its first input.
  [[nodiscard]] Term op(const std::string& name, const std::vector<Term>& others = {},
                        const Attributes& attributes = {}) const;

  // Constants. They owe nothing to this value but, for a number, its type.
  [[nodiscard]] Term number(double value) const;
  [[nodiscard]] Term list(const Shape& integers) const;
  [[nodiscard]] Term constant(Tensor tensor) const;
  [[nodiscard]] Term range(std::int64_t end) const;  // 0, 1, ... in int64

  [[nodiscard]] Term cast(DataType to) const;
  [[nodiscard]] Term reshape(const Shape& to) const;  // one extent may be -1
  [[nodiscard]] Term unsqueeze(std::int64_t axis) const;
  [[nodiscard]] Term expand(const Shape& to) const;
  [[nodiscard]] Term transpose(const Shape& order) const;
  [[nodiscard]] Term slice(std::int64_t axis, std::int64_t start, std::int64_t end,
                           std::int64_t step = 1) const;
  // With `filling` before and after along `axis`. A negative count cuts elements off.
  [[nodiscard]] Term pad(std::int64_t axis, std::int64_t before, std::int64_t after,
                         double filling) const;
  // By an op such as ReduceSum. With no axes, nothing is reduced.
  [[nodiscard]] Term reduce(const std::string& name, const Shape& axes, bool keeps = true) const;
  // A list as a tensor of `rank` axes that broadcasts along all but `axis`.
  [[nodiscard]] Term along(std::int64_t axis, std::int64_t rank) const;

  Term operator+(const Term& other) const { return op("Add", {other}); }
  Term operator-(const Term& other) const { return op("Sub", {other}); }
  Term operator*(const Term& other) const { return op("Mul", {other}); }
  Term operator/(const Term& other) const { return op("Div", {other}); }
  Term operator+(double other) const { return other == 0 ? *this : *this + number(other); }
  Term operator*(double other) const { return other == 1 ? *this : *this * number(other); }
  Term operator/(double other) const { return other == 1 ? *this : *this / number(other); }

 private:
  const Rewriter* rewriter_;
  const Value* value_;
};

using Terms = std::vector<Term>;

Term select(const Term& condition, const Term& then, const Term& otherwise);
Term join(const Terms& parts, std::int64_t axis);

// A node that is being rewritten.
struct Rewrite : Call {
  const Rewriter& rewriter;

  [[nodiscard]] Term at(std::size_t i) const { return {rewriter, input(i)}; }
  // The attribute `axis`, as an axis of the first input.
  [[nodiscard]] std::int64_t axis(std::int64_t absent) const;
};

// An op that `rewrite` replaces. It returns the node's results.
Op rewritten(std::string name, std::function<Terms(const Rewrite&)> rewrite,
             std::size_t most_inputs = 1, std::vector<AttributeRule> attributes = {},
             std::vector<std::size_t> fixed_inputs = {});

}  // namespace onnx_gpu
