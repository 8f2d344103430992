#version 450
// Ends a split reduction: adds up [outer, PARTS, INNER], and applies the epilogue.
#include "base.glsl"
#include "each.glsl"
#include "epilogue.glsl"

CONSTANT(11, int, PARTS);
CONSTANT(12, int, INNER);

READS(2, Stored, parts);

void compute(int index) {
  int outer = index;
  const int inner = peel(outer, INNER);
  Value sum = 0;
  for (int part = 0; part < PARTS; ++part) sum += LOAD(parts[(outer * PARTS + part) * INNER + inner]);
  finish(index, sum);
}
