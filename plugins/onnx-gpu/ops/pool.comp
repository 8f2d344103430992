#version 450
#include "base.glsl"
#include "each.glsl"
#define WINDOW_ID 2
#include "window.glsl"

TRIPLE(20, PAD_AFTER);
CONSTANT(23, bool, IS_MAX);
CONSTANT(24, bool, COUNTS_PADDING);
CONSTANT(25, bool, GIVES_INDICES);
CONSTANT(26, bool, IS_COLUMN_MAJOR);

WRITES(0, Stored, result);
WRITES(1, int, indices);
READS(2, Stored, source);

void compute(int index) {
  int plane = index;
  const ivec3 corner = peel(plane, RESULT_SIZE) * STRIDE - PAD;
  Value total = Value(IS_MAX ? LOWEST : 0);
  int count = 0;
  ivec3 best;
  for (int tap = 0; tap < volume(KERNEL); ++tap) {
    int rest = tap;
    const ivec3 at = corner + peel(rest, KERNEL) * DILATION;
    if (is_within(at, SOURCE_SIZE)) {
      const Value value = LOAD(source[source_index(plane, at)]);
#if WIDTH == 1
      if (count == 0 || value > total) best = at;
#endif
      total = IS_MAX ? max(total, value) : total + value;
      ++count;
    } else if (COUNTS_PADDING && all(lessThan(at, SOURCE_SIZE + PAD_AFTER))) {
      ++count;
    }
  }
  result[index] = STORE(IS_MAX ? total : total / count);
  if (GIVES_INDICES) {
    const int by_column = (best.x * SOURCE_SIZE.y + best.y) * SOURCE_SIZE.z + best.z;
    indices[index] =
        IS_COLUMN_MAJOR ? plane * volume(SOURCE_SIZE) + by_column : source_index(plane, best);
  }
}
