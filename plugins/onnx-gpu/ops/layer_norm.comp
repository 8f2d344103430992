#version 450
#include "base.glsl"
#include "team.glsl"

CONSTANT(4, float, EPSILON);
// How far the scale and the bias move from one row to the next: 0 or LENGTH.
CONSTANT(5, int, SCALE_STEP);
CONSTANT(6, int, BIAS_STEP);
// Without it this is RMSNormalization, which has no bias and gives no statistics.
CONSTANT(7, bool, CENTERS);

WRITES(0, Stored, result);
WRITES(1, Stored, means);
WRITES(2, Stored, inverse_deviations);
READS(3, Stored, source);
READS(4, Stored, scale);
READS(5, Stored, bias);

void main() {
  bool is_real;
  const int row = find_row(is_real);
  const int start = row * LENGTH;
  float sum = 0;
  for (int i = member(); CENTERS && i < LENGTH; i += TEAM) sum += LOAD(source[start + i]);
  const float mean = CENTERS ? combine(sum, false) / LENGTH : 0;
  sum = 0;
  for (int i = member(); i < LENGTH; i += TEAM) {
    const float deviation = LOAD(source[start + i]) - mean;
    sum += deviation * deviation;
  }
  const float inverse = 1 / sqrt(combine(sum, false) / LENGTH + EPSILON);
  if (!is_real) return;
  for (int i = member(); i < LENGTH; i += TEAM) {
    const float normal = (LOAD(source[start + i]) - mean) * inverse;
    const float shift = CENTERS ? LOAD(bias[row * BIAS_STEP + i]) : 0;
    result[start + i] = STORE(normal * LOAD(scale[row * SCALE_STEP + i]) + shift);
  }
  if (CENTERS && member() == 0) {
    means[row] = STORE(mean);
    inverse_deviations[row] = STORE(inverse);
  }
}
