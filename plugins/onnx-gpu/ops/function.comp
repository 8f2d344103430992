#version 450
// Functions of one element that no other kernel takes on, which keeps those kernels short.
#include "base.glsl"
#include "each.glsl"

const int CEIL = 0, ROUND = 1, RECIPROCAL = 2, SIN = 3, COS = 4, TAN = 5, ASIN = 6, ACOS = 7,
          ATAN = 8, SINH = 9, COSH = 10, ASINH = 11, ACOSH = 12, ATANH = 13, ELU = 14;

CONSTANT(2, int, FUNCTION);
// ELU is GAMMA * x above 0, and GAMMA * ALPHA * (exp(x / SPAN) - 1) below.
CONSTANT(3, float, ALPHA);
CONSTANT(4, float, GAMMA);
CONSTANT(5, float, SPAN);

WRITES(0, Stored, result);
READS(1, Stored, source);

// Vulkan asks little of sin and cos outside [-pi, pi]. A whole turn is taken off in two parts, the
// first of which has so few bits that its product is exact.
float within_a_turn(float x) {
  const float turns = roundEven(x * 0.15915494);
  precise float rest = (x - turns * 6.28125) - turns * 0.0019353072;
  return rest;
}

// These two are series near 0, where the plain formulas cancel.
float exp_less_one(float x) {
  return abs(x) < 0.1 ? x * (1 + x / 2 * (1 + x / 3 * (1 + x / 4 * (1 + x / 5)))) : exp(x) - 1;
}
float log_one_plus(float x) {
  return abs(x) < 0.03 ? x * (1 - x * (0.5 - x * (1.0 / 3 - x / 4))) : log(1 + x);
}

float apply(float x) {
  const float size = abs(x);
  const float side = x < 0 ? -1 : 1;
  if (isnan(x)) return x;
  if (FUNCTION == CEIL) return ceil(x);
  if (FUNCTION == ROUND) return roundEven(x);
  if (FUNCTION == RECIPROCAL) return 1 / x;
  if (FUNCTION == SIN) return sin(within_a_turn(x));
  if (FUNCTION == COS) return cos(within_a_turn(x));
  if (FUNCTION == TAN) return tan(within_a_turn(x));
  if (FUNCTION == ATAN) return atan(x);
  if (FUNCTION == SINH) return side * (exp_less_one(size) - exp_less_one(-size)) / 2;
  if (FUNCTION == COSH) return (exp(x) + exp(-x)) / 2;
  if (FUNCTION == ELU) return GAMMA * (x > 0 ? x : ALPHA * exp_less_one(x / SPAN));
  if (FUNCTION == ASINH || FUNCTION == ACOSH) {
    if (FUNCTION == ACOSH && x < 1) return NOT_A_NUMBER;
    if (size > 1e4) return side * (log(size) + 0.6931472);  // whose square might overflow
    if (FUNCTION == ACOSH) return log_one_plus(x - 1 + sqrt((x - 1) * (x + 1)));
    return side * log_one_plus(size + x * x / (1 + sqrt(1 + x * x)));
  }
  if (size > 1) return NOT_A_NUMBER;
  if (FUNCTION == ATANH) return side * log_one_plus(2 * size / (1 - size)) / 2;
  // Drivers' own asin and acos are coarser than their atan.
  const float other_leg = sqrt((1 - x) * (1 + x));
  return FUNCTION == ASIN ? atan(x, other_leg) : atan(other_leg, x);
}

void compute(int index) { result[index] = STORE(apply(LOAD(source[index]))); }
