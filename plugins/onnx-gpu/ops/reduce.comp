#version 450
// One pass over [outer, LENGTH, INNER], which leaves [outer, PARTS, INNER]. Between passes the
// partial results are Values, so a sum of f16 neither overflows nor rounds.
#include "base.glsl"
#include "each.glsl"

const int SUM = 0, MEAN = 1, PRODUCT = 2, MAX = 3, MIN = 4;

CONSTANT(2, int, LENGTH);
CONSTANT(3, int, PARTS);
CONSTANT(4, int, INNER);
CONSTANT(5, bool, IS_FIRST);
CONSTANT(6, bool, IS_LAST);
CONSTANT(7, int, KIND);
CONSTANT(8, bool, IS_BOOL);
CONSTANT(9, int, DIVISOR);

WRITES(0, Stored, result);
WRITES(0, Value, later);
READS(1, Stored, source);
READS(1, Value, earlier);

// What reducing nothing gives.
Value identity() {
  if (KIND == MAX) return IS_BOOL ? Value(0) : LOWEST;
  if (KIND == MIN) return IS_BOOL ? Value(1) : -(LOWEST + 1);
  return Value(KIND == PRODUCT);
}

Value combine(Value total, Value value) {
  if (KIND < MAX) return KIND == PRODUCT ? total * value : total + value;
#ifdef REAL
  if (isnan(value)) return value;
#endif
  return (KIND == MAX ? value > total : value < total) ? value : total;
}

void compute(int index) {
  int outer = index;
  const int inner = peel(outer, INNER);
  const int part = peel(outer, PARTS);
  Value total = identity();
  for (int i = part; i < LENGTH; i += PARTS) {
    const int at = (outer * LENGTH + i) * INNER + inner;
    Value value;
    if (IS_FIRST) {
      value = LOAD(source[at]);
    } else {
      value = earlier[at];
    }
    total = combine(total, value);
  }
  if (IS_LAST) {
    result[index] = STORE(total / Value(DIVISOR));
  } else {
    later[index] = total;
  }
}
