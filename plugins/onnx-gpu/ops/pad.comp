#version 450
#include "base.glsl"
#include "each.glsl"

const int FILL = 0, EDGE = 1, REFLECT = 2, WRAP = 3;

CONSTANT(2, int, MODE);
CONSTANT(3, int, RANK);
CONSTANT(4, int, START);  // of the part of the source that negative pads leave
AXES(5, extent)
AXES(13, before)
AXES(21, kept)
AXES(29, source_stride)

WRITES(0, Stored, result);
READS(1, Stored, source);
READS(2, Stored, filling);

// The remainder that isn't negative.
int wrapped(int at, int period) { return at < 0 ? period - 1 - (-at - 1) % period : at % period; }

void compute(int index) {
  int from = START;
  int rest = index;
  bool is_inside = true;
  [[unroll]] for (int axis = RANK - 1; axis >= 0; --axis) {
    const int size = kept(axis);
    int at = peel(rest, extent(axis)) - before(axis);
    if (MODE == EDGE) at = clamp(at, 0, size - 1);
    if (MODE == WRAP) at = wrapped(at, size);
    if (MODE == REFLECT) at = size - 1 - abs(wrapped(at, max(2 * size - 2, 1)) - (size - 1));
    is_inside = is_inside && uint(at) < uint(size);
    from += at * source_stride(axis);
  }
  Value value = LOAD(filling[0]);
  if (is_inside) value = LOAD(source[from]);
  result[index] = STORE(value);
}
