// Tensors that are over the device's binding limit, as those of a large batch may be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "rewrites/term.hpp"

namespace onnx_gpu {

// Runs a node once for each piece of its result's outermost axis. Such pieces are contiguous, so
// neither cutting nor joining them copies anything.
class TensorSplitter {
 public:
  explicit TensorSplitter(std::size_t limit) : limit_(limit) {}

  // The node's first result, if one of its tensors is too large and its op allows it. A piece that
  // is still too large is split again as it is added.
  std::optional<Term> split(const Rewrite& node, const Operation& operation);

 private:
  const Value* piece_of(const Term& whole, std::int64_t axis, std::int64_t first, std::int64_t end);

  std::size_t limit_;
  // By whole, axis and range. The next node takes its pieces from here, so the two can still be
  // fused, and the whole is never made unless something else reads it.
  std::map<std::tuple<const Value*, std::int64_t, std::int64_t, std::int64_t>, const Value*>
      pieces_;
};

}  // namespace onnx_gpu
