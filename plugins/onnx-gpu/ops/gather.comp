#version 450
// Each element's place in the source is that of its strides, plus a chosen place along one axis.
#include "base.glsl"
#include "each.glsl"

CONSTANT(2, int, LENGTH);  // of that axis
CONSTANT(3, int, STEP);    // its stride
CONSTANT(4, int, RANK);
AXES(5, extent)
AXES(13, source_stride)
AXES(21, choice_stride)

WRITES(0, Stored, result);
READS(1, Stored, source);
READS(2, int, choices);

void compute(int index) {
  ivec2 at = ivec2(0);
  int rest = index;
  [[unroll]] for (int axis = RANK - 1; axis >= 0; --axis) {
    at += peel(rest, extent(axis)) * ivec2(source_stride(axis), choice_stride(axis));
  }
  const int choice = choices[at.y];
  // A shader can't refuse an index. The check against ONNX Runtime does.
  const int held = clamp(choice < 0 ? choice + LENGTH : choice, 0, LENGTH - 1);
  result[index] = STORE(LOAD(source[at.x + held * STEP]));
}
