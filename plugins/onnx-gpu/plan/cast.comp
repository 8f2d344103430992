#version 450
#extension GL_EXT_shader_16bit_storage : enable
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : enable
// The build defines Target, and the TargetValue that it is made from.
#include "base.glsl"
#include "each.glsl"

CONSTANT(2, bool, TO_BOOL);
CONSTANT(3, int, BITS);  // of a narrow integer, or 0
CONSTANT(4, bool, IS_SIGNED);

WRITES(0, Target, result);
READS(1, Stored, source);

void compute(int index) {
  const Value value = LOAD(source[index]);
  if (BITS > 0) {
    const int whole = int(value);
    result[index] = Target(TargetValue(IS_SIGNED ? bitfieldExtract(whole, 0, BITS) : whole & ((1 << BITS) - 1)));
    return;
  }
  result[index] = Target(TO_BOOL ? TargetValue(value != 0) : TargetValue(value));
}
