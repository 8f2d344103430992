#version 450
// Each update's place in the result is that of its strides, plus a chosen place along one axis. An
// invocation takes the updates from `first` to `end` along that axis, in order.
#include "base.glsl"
#include "each.glsl"

const int REPLACE = 0, ADD = 1, MUL = 2, MIN = 3, MAX = 4;

CONSTANT(2, int, REDUCTION);
CONSTANT(3, int, LENGTH);       // of that axis in the result
CONSTANT(4, int, RESULT_STEP);  // its strides
CONSTANT(5, int, UPDATE_STEP);
CONSTANT(6, int, RANK);
AXES(7, extent)
AXES(15, result_stride)
AXES(23, update_stride)

layout(push_constant) uniform Arguments { int first, end; };

layout(binding = 0) buffer Buffer_result { Stored result[]; };
READS(1, int, choices);
READS(2, Stored, updates);

void compute(int index) {
  ivec2 at = ivec2(0);
  int rest = index;
  [[unroll]] for (int axis = RANK - 1; axis >= 0; --axis) {
    at += peel(rest, extent(axis)) * ivec2(result_stride(axis), update_stride(axis));
  }
  for (int i = first; i < end; ++i) {
    const int from = at.y + i * UPDATE_STEP;
    const int choice = choices[from];
    const int to = at.x + clamp(choice < 0 ? choice + LENGTH : choice, 0, LENGTH - 1) * RESULT_STEP;
    Value value = LOAD(updates[from]);
    if (REDUCTION == ADD) value += LOAD(result[to]);
    if (REDUCTION == MUL) value *= LOAD(result[to]);
    if (REDUCTION == MIN) value = min(value, LOAD(result[to]));
    if (REDUCTION == MAX) value = max(value, LOAD(result[to]));
    result[to] = STORE(value);
  }
}
