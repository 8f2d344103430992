#version 450
// Walks two tensors, each from its start and by its strides.
#include "base.glsl"
#include "each.glsl"

CONSTANT(2, int, RANK);
AXES(3, extent)
AXES(11, source_stride)
AXES(19, result_stride)

layout(push_constant) uniform Arguments { ivec2 starts; };

WRITES(0, Stored, result);
READS(1, Stored, source);

void compute(int index) {
  ivec2 at = starts;
  [[unroll]] for (int axis = RANK - 1; axis >= 0; --axis) {
    const int coordinate = axis == 0 ? index : peel(index, extent(axis));
    at += coordinate * ivec2(source_stride(axis), result_stride(axis));
  }
  result[at.y] = STORE(LOAD(source[at.x]));
}
