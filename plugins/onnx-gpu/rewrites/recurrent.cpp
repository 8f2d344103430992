// RNN, GRU and LSTM, unrolled over time.
#include <algorithm>
#include <optional>

#include "rewrites/term.hpp"

namespace onnx_gpu {
namespace {

enum class Cell : std::uint8_t { rnn, gru, lstm };

// Their inputs, which are the same as far as each has them.
enum Slot : std::uint8_t {
  source,
  source_weights,
  state_weights,
  biases,
  lengths,
  first_hidden,
  first_memory,
  peepholes
};

// One direction of a layer. Its state is the hidden vector and, in an LSTM, the cell's memory.
class Direction {
 public:
  Direction(const Rewrite& node, Cell cell, std::int64_t index)
      : node_(node),
        cell_(cell),
        index_(index),
        size_(node.at(state_weights).size(2)),
        weights_(own(state_weights).transpose({1, 0})) {
    const std::vector<std::vector<std::string>> usual{
        {"Tanh"}, {"Sigmoid", "Tanh"}, {"Sigmoid", "Tanh", "Tanh"}};
    functions_ = usual[static_cast<std::size_t>(cell)];
    const std::int64_t count = std::ssize(functions_);
    require(weights_.size(1) == size_ * (cell == Cell::rnn ? 1 : count + 1),
            "its recurrent weights have the shape {}", node.input(state_weights).shape);
    if (node.has("activations")) {
      const auto& named = node.attribute<std::vector<std::string>>("activations");
      require(std::ssize(named) >= (index + 1) * count, "it has too few activations");
      std::copy_n(named.begin() + (index * count), count, functions_.begin());
    }
    for (const std::string& name : functions_) {
      if (name != "Sigmoid" && name != "Tanh" && name != "Relu")
        throw Unsupported("with the activation " + name);
    }
    if (cell == Cell::gru && !node.flag("linear_before_reset")) {
      candidate_weights_ = gates(weights_, 2);
      weights_ = gates(weights_, 0, 2);
    }
  }

  // The hidden vectors as [time, batch, hidden], and then the last state. `x` is [time, batch,
  // feature].
  [[nodiscard]] Terms run(const Term& x, bool backwards) const {
    const std::int64_t steps = x.size(0);
    Term driven = x.op("MatMul", {own(source_weights).transpose({1, 0})});
    std::optional<Term> late_bias;
    if (node_.has_input(biases)) {
      const Term both = own(biases).reshape({2, -1});
      const bool is_late = cell_ == Cell::gru && !candidate_weights_;
      if (is_late) late_bias = both.slice(0, 1, 2);
      driven = driven + (is_late ? both.slice(0, 0, 1) : both.reduce("ReduceSum", {0}));
    }
    Terms state{first(first_hidden, x)};
    if (cell_ == Cell::lstm) state.push_back(first(first_memory, x));
    Terms hidden;
    for (std::int64_t i = 0; i < steps; ++i) {
      const std::int64_t time = backwards ? steps - 1 - i : i;
      Term fed_back = state[0].op("MatMul", {weights_});
      if (late_bias) fed_back = fed_back + *late_bias;
      Terms next = step(driven.slice(0, time, time + 1).reshape({x.size(1), driven.size(2)}),
                        fed_back, state);
      hidden.push_back(next[0]);
      if (node_.has_input(lengths)) {
        const Term ends = node_.at(lengths).along(0, 2);
        const Term goes_on = ends.op("Greater", {ends.number(static_cast<double>(time))});
        hidden.back() = select(goes_on, next[0], x.number(0));
        for (std::size_t k = 0; k < next.size(); ++k) next[k] = select(goes_on, next[k], state[k]);
      }
      state = next;
    }
    if (backwards) std::ranges::reverse(hidden);
    state.insert(state.begin(), join(hidden, 0).reshape({steps, x.size(1), size_}));
    return state;
  }

 private:
  // This direction's part of an input.
  [[nodiscard]] Term own(Slot slot, std::int64_t axis = 0) const {
    const Term part = node_.at(slot).slice(axis, index_, index_ + 1);
    return part.op("Squeeze", {part.list({axis})});
  }

  [[nodiscard]] Term first(Slot slot, const Term& x) const {
    return node_.has_input(slot) ? own(slot, node_.integer("layout", 0))
                                 : x.number(0).expand({x.size(1), size_});
  }

  [[nodiscard]] Term gates(const Term& all, std::int64_t from, std::int64_t count = 1) const {
    return all.slice(-1, from * size_, (from + count) * size_);
  }

  [[nodiscard]] Term activated(const Term& x, std::size_t function) const {
    const double limit = node_.real("clip", 0);
    return (node_.has("clip") ? x.op("Clip", {x.number(-limit), x.number(limit)}) : x)
        .op(functions_[function]);
  }

  // The next state, from the products of the input and of the hidden vector with their weights.
  [[nodiscard]] Terms step(const Term& driven, const Term& fed_back, const Terms& state) const {
    if (cell_ == Cell::rnn) return {activated(fed_back + driven, 0)};
    if (cell_ == Cell::lstm) return lstm_step(fed_back + driven, state[1]);
    const Term both = activated(gates(fed_back, 0, 2) + gates(driven, 0, 2), 0);
    const Term update = gates(both, 0);
    const Term reset = gates(both, 1);
    const Term recalled = candidate_weights_
                              ? (reset * state[0]).op("MatMul", {*candidate_weights_})
                              : reset * gates(fed_back, 2);
    const Term candidate = activated(recalled + gates(driven, 2), 1);
    return {candidate + (update * (state[0] - candidate))};
  }

  // The gates lie in the order input, output, forget and candidate.
  [[nodiscard]] Terms lstm_step(const Term& all, const Term& memory) const {
    const auto gate = [&](std::int64_t which, const Term& seen) {
      const Term sum = gates(all, which);
      return activated(
          node_.has_input(peepholes) ? sum + (gates(own(peepholes), which) * seen) : sum, 0);
    };
    const Term next = (gate(2, memory) * memory) + (gate(0, memory) * activated(gates(all, 3), 1));
    return {gate(1, next) * next.op(functions_[2]), next};
  }

  const Rewrite& node_;
  Cell cell_;
  std::int64_t index_;
  std::int64_t size_;
  Term weights_;
  // A GRU's, if they multiply the hidden vector only after the reset gate has.
  std::optional<Term> candidate_weights_;
  std::vector<std::string> functions_;
};

Terms unrolled(const Rewrite& node, Cell cell) {
  constexpr std::int64_t most_steps = 4096;
  require(node.input(source).rank() == 3, "its input has the shape {}", node.input(source).shape);
  const bool is_batch_first = node.flag("layout");
  const Term x = is_batch_first ? node.at(source).transpose({1, 0, 2}) : node.at(source);
  if (x.size(0) > most_steps) throw Unsupported(fmt::format("over more than {} steps", most_steps));
  const std::string direction = node.text("direction", "forward");
  Terms results = Direction(node, cell, 0).run(x, direction == "reverse");
  const Terms others =
      direction == "bidirectional" ? Direction(node, cell, 1).run(x, true) : Terms{};
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::int64_t axis = i == 0 ? 1 : 0;
    results[i] = results[i].unsqueeze(axis);
    if (!others.empty()) results[i] = join({results[i], others[i].unsqueeze(axis)}, axis);
    if (is_batch_first)
      results[i] = results[i].transpose(i == 0 ? Shape{2, 0, 1, 3} : Shape{1, 0, 2});
  }
  return results;
}

Op recurrent(const char* name, Cell cell, std::vector<AttributeRule> attributes) {
  attributes.insert(attributes.end(), {"activations",
                                       "clip",
                                       {"direction", {"forward", "reverse", "bidirectional"}},
                                       "hidden_size",
                                       {"layout", {"0", "1"}}});
  return rewritten(
      name, [cell](const Rewrite& node) { return unrolled(node, cell); },
      cell == Cell::lstm ? 8 : 6, attributes);
}

}  // namespace

std::vector<Op> recurrent_ops() {
  return {recurrent("RNN", Cell::rnn, {}), recurrent("GRU", Cell::gru, {"linear_before_reset"}),
          recurrent("LSTM", Cell::lstm, {AttributeRule("input_forget", {"0"})})};
}

}  // namespace onnx_gpu
