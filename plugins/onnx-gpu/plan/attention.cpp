#include "plan/attention.hpp"

#include <algorithm>

namespace onnx_gpu {
namespace {

// Follows a value through the nodes that are its only readers.
class Chain {
 public:
  Chain(const Instruction& first, const Readers& readers)
      : end_(first.outputs[0]), readers_(readers) {}

  [[nodiscard]] const Value& end() const { return *end_; }
  [[nodiscard]] const std::vector<const Instruction*>& nodes() const { return nodes_; }

  // The only reader, if it is an `op`.
  [[nodiscard]] const Instruction* next(const char* op) const {
    const auto found = readers_.find(end_);
    if (found == readers_.end() || found->second.size() != 1) return nullptr;
    const Instruction* const node = found->second[0];
    return node != nullptr && node->op == op ? node : nullptr;
  }

  void take(const Instruction* node) {
    nodes_.push_back(node);
    end_ = node->outputs[0];
  }

  // Takes an `op` that has the end as its first input and keeps its shape, if its second `fits`.
  const Value* take_operand(const char* op, bool (*fits)(const Value&)) {
    const Instruction* const node = next(op);
    if (node == nullptr || node->inputs[0] != end_ || node->outputs[0]->shape != end_->shape ||
        !fits(*node->inputs[1]))
      return nullptr;
    take(node);
    return node->inputs[1];
  }

  // Takes Where(IsNaN(x), 0, x). IsNaN has become an Equal of x with itself, and a Xor.
  bool take_nan_filter() {
    const auto found = readers_.find(end_);
    if (found == readers_.end() || found->second.size() != 3 ||
        std::ranges::count(found->second, nullptr) > 0)
      return false;
    const auto test = std::ranges::find(found->second, "IsNaN", &Instruction::origin);
    if (test == found->second.end()) return false;
    Chain filter(**test, readers_);
    for (const char* op : {"Xor", "Where"}) {
      const Instruction* const node = filter.next(op);
      if (node == nullptr) return false;
      filter.take(node);
    }
    const std::vector<const Value*>& inputs = filter.nodes_.back()->inputs;
    const bool fills_zeros =
        inputs[1]->constant && inputs[1]->constant->floats() == std::vector{0.0F};
    if (!fills_zeros || inputs[2] != end_ || filter.end().shape != end_->shape) return false;
    take(*test);
    for (const Instruction* node : filter.nodes_) take(node);
    return true;
  }

 private:
  const Value* end_;
  const Readers& readers_;
  std::vector<const Instruction*> nodes_;
};

// The shader keeps a query and its result in registers, and doesn't broadcast batches.
bool suits_shader(const Value& queries, const Value& keys, const Value& values) {
  constexpr std::int64_t most_features = 128;
  constexpr std::int64_t most_keys = 16'384;  // lavapipe cuts long loops off
  const auto has_same_batch = [&](const Value& other) {
    return other.rank() == queries.rank() && other.count() > 0 &&
           std::equal(other.shape.begin(), other.shape.end() - 2, queries.shape.begin());
  };
  return queries.rank() >= 2 && has_same_batch(keys) && has_same_batch(values) &&
         keys.shape.back() <= most_keys &&
         std::max(queries.shape.back(), values.shape.back()) <= most_features;
}

}  // namespace

std::optional<FusedAttention> find_attention(const Instruction& scores, const Readers& readers) {
  if (scores.op != "MatMul") return std::nullopt;
  Chain chain(scores, readers);
  FusedAttention found;
  const auto is_number = [](const Value& value) { return value.constant && value.count() == 1; };
  if (const Value* factor = chain.take_operand("Mul", is_number))
    found.scale *= factor->constant->real(0);
  if (const Value* divisor = chain.take_operand("Div", is_number))
    found.scale /= divisor->constant->real(0);
  found.mask = chain.take_operand("Add", [](const Value&) { return true; });

  const Instruction* const softmax = chain.next("Softmax");
  if (softmax == nullptr || softmax->operation.axis != chain.end().rank() - 1) return std::nullopt;
  chain.take(softmax);
  found.zeroes_nans = chain.take_nan_filter();

  const Instruction* const product = chain.next("MatMul");
  if (product == nullptr || product->inputs[0] != &chain.end()) return std::nullopt;
  chain.take(product);
  found.values = product->inputs[1];
  found.nodes = chain.nodes();
  if (!suits_shader(*scores.inputs[0], *scores.inputs[1], *found.values)) return std::nullopt;
  return found;
}

}  // namespace onnx_gpu
