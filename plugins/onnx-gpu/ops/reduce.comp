#version 450
// One pass over [outer, LENGTH, INNER], which leaves [outer, PARTS, INNER]. Between passes the
// partial results are Values, so a sum of f16 neither overflows nor rounds.
#include "base.glsl"
#include "each.glsl"

CONSTANT(2, int, LENGTH);
CONSTANT(3, int, PARTS);
CONSTANT(4, int, INNER);
CONSTANT(5, bool, IS_FIRST);
CONSTANT(6, bool, IS_LAST);
CONSTANT(7, bool, IS_MAX);
CONSTANT(8, bool, IS_BOOL);
CONSTANT(9, int, DIVISOR);

WRITES(0, Stored, result);
WRITES(0, Value, later);
READS(1, Stored, source);
READS(1, Value, earlier);

void compute(int index) {
  int outer = index;
  const int inner = peel(outer, INNER);
  const int part = peel(outer, PARTS);
  Value total = IS_MAX && !IS_BOOL ? LOWEST : Value(0);
  for (int i = part; i < LENGTH; i += PARTS) {
    const int at = (outer * LENGTH + i) * INNER + inner;
    Value value;
    if (IS_FIRST) {
      value = LOAD(source[at]);
    } else {
      value = earlier[at];
    }
    total = IS_MAX ? (value > total ? value : total) : total + value;
#ifdef REAL
    if (IS_MAX && isnan(value)) total = value;
#endif
  }
  if (IS_LAST) {
    result[index] = STORE(total / Value(DIVISOR));
  } else {
    later[index] = total;
  }
}
