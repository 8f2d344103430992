#version 450
// Along the middle axis of [outer, LENGTH, INNER].
#include "base.glsl"
#include "each.glsl"
#include "order.glsl"

CONSTANT(2, int, LENGTH);
CONSTANT(3, int, INNER);
CONSTANT(4, bool, PREFERS_LAST);
CONSTANT(5, bool, LARGEST);

WRITES(0, int, result);
READS(1, Stored, source);

void compute(int index) {
  int outer = index;
  const int inner = peel(outer, INNER);
  const int start = outer * LENGTH * INNER + inner;
  int best = 0;
  Key extreme = key_of(LOAD(source[start]));
  for (int i = 1; i < LENGTH; ++i) {
    const Key key = key_of(LOAD(source[start + i * INNER]));
    if (key == extreme ? PREFERS_LAST : (key > extreme) == LARGEST) {
      best = i;
      extreme = key;
    }
  }
  result[index] = best;
}
