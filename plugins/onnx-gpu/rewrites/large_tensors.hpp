// Tensors that are over the device's binding limit, as those of a large batch or image may be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "rewrites/binding_limit.hpp"
#include "rewrites/term.hpp"

namespace onnx_gpu {

// Runs a node once for each piece of its result's outermost axis. Such pieces are contiguous, so
// neither cutting nor joining them copies anything.
class TensorSplitter {
 public:
  explicit TensorSplitter(BindingLimit limit) : limit_(limit) {}

  // The node's first result, if one of its tensors is too large and its op allows it. A piece that
  // is still too large is split again as it is added.
  std::optional<Term> split(const Rewrite& node, const Operation& operation);

 private:
  std::optional<Term> split_channels(const Rewrite& node, const TensorType& result);
  // How many of `length` slices, which take `bytes` together, go into a piece. Nothing if they
  // need no splitting, or too much.
  [[nodiscard]] std::optional<std::int64_t> step_for(std::size_t bytes, std::int64_t length) const;
  Term join_pieces(const Terms& parts, std::int64_t axis);
  const Value* piece_of(const Term& whole, std::int64_t axis, std::int64_t first, std::int64_t end);

  BindingLimit limit_;
  // By whole, axis and range. The next node takes its pieces from here, so the two can still be
  // fused, and the whole is never made unless something else reads it.
  std::map<std::tuple<const Value*, std::int64_t, std::int64_t, std::int64_t>, const Value*>
      pieces_;
};

}  // namespace onnx_gpu
