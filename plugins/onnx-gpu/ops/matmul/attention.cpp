#include "ops/matmul/attention.hpp"

#include "ops/walk.hpp"

namespace onnx_gpu {

void lower_attention(Planner& planner, const Step& step, const FusedAttention& attention) {
  const Shape& scores = step.head().outputs[0]->shape;
  const Value& queries = step.input(0);
  const Value* const mask = attention.mask;
  const Shape strides = broadcast_strides(mask == nullptr ? Shape{} : mask->shape, scores);
  Walk batch{{scores.begin(), scores.end() - 2}, {{{strides.begin(), strides.end() - 2}}}};
  batch.simplify();
  const std::int64_t batches = element_count(batch.extents);
  const std::int64_t rows = scores.end()[-2];
  const std::int64_t width = planner.tunes_for(vulkan::DeviceKind::software) ? 8 : 64;
  const std::vector reads{planner.read(queries), planner.read(step.input(1)),
                          planner.read(*attention.values),
                          planner.read(mask == nullptr ? queries : *mask)};
  planner.name_variant("attention");
  planner.dispatch(
      {{planner.shader("attention", queries.type),
        words(width, rows, scores.back(), queries.shape.back(), step.output().shape.back(),
              attention.scale, mask != nullptr, strides.end()[-2], strides.back(),
              attention.zeroes_nans, batches, batch.constants())},
       {{planner.write(step.output())}, reads},
       batches * divide_up(rows, width)});
}

}  // namespace onnx_gpu
