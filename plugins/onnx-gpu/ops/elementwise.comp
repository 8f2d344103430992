#version 450
// Up to three operands, each broadcast by its strides.
#include "base.glsl"
#include "activation.glsl"
#include "each.glsl"

const int FIRST = 0, ADD = 1, SUB = 2, MUL = 3, DIV = 4, MIN = 5, MAX = 6, PRELU = 7,
          MULTIPLY_ADD = 8, POW = 9, MOD = 10, FMOD = 11, AND = 12, OR = 13, XOR = 14,
          SHIFT_LEFT = 15, SHIFT_RIGHT = 16, EQUAL = 17, LESS = 18, GREATER = 19, AT_MOST = 20,
          AT_LEAST = 21, WHERE = 22;

ACTIVATION(2, activate)
CONSTANT(6, int, OP);
CONSTANT(7, int, RANK);
AXES(8, extent)
AXES(16, a_stride)
AXES(24, b_stride)
AXES(32, c_stride)

WRITES(0, Stored, result);
WRITES(0, int, verdicts);
READS(1, Stored, a);
READS(1, int, conditions);
READS(2, Stored, b);
READS(3, Stored, c);

// By squaring, which is exact for small whole numbers.
Scalar whole_power(Scalar base, int exponent) {
  Scalar product = 1;
  for (; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) != 0) product *= base;
    base *= base;
  }
  return product;
}

#ifdef REAL
// A GPU's quotient may be a few units off in its last place, which a Floor would turn into 1.
float divide(float x, float y) {
  const float rough = x / y;
  precise float better = rough + fma(-rough, y, x) / y;
  return abs(better - rough) <= 1e-6 * abs(rough) && !isinf(rough) ? better : rough;
}

// Long division, in which every step is exact.
float remainder(float x, float y) {
  if (y == 0 || isinf(x) || isnan(y)) return NOT_A_NUMBER;
  precise float left = abs(x);
  int y_exponent;
  const float y_fraction = frexp(abs(y), y_exponent);
  for (int step = 0; step < 300 && left >= abs(y); ++step) {
    int exponent;
    const float fraction = frexp(left, exponent);
    left -= ldexp(2 * y_fraction, exponent - (fraction < y_fraction ? 2 : 1));
  }
  return x < 0 ? -left : left;
}

// GLSL's pow is only for a positive base.
float power(float x, float y) {
  const bool is_whole = y == floor(y);
  if (is_whole && abs(y) <= 64) {
    const float product = whole_power(x, int(abs(y)));
    return y < 0 ? 1 / product : product;
  }
  if (x == 0) return y < 0 ? -LOWEST : 0;
  if (x < 0 && !is_whole) return NOT_A_NUMBER;
  return (x < 0 && mod(y, 2) == 1 ? -1 : 1) * pow(abs(x), y);
}
#else
Scalar divide(Scalar x, Scalar y) { return y == 0 ? 0 : x / y; }
Scalar remainder(Scalar x, Scalar y) { return y == 0 ? 0 : x - y * (x / y); }
Scalar power(Scalar x, Scalar y) { return y < 0 && abs(x) != 1 ? 0 : whole_power(x, int(abs(y))); }
#endif

Scalar combine(Scalar x, Scalar y) {
  if (OP == ADD) return x + y;
  if (OP == SUB) return x - y;
  if (OP == MUL || OP == MULTIPLY_ADD) return x * y;
  if (OP == DIV) return divide(x, y);
#ifdef REAL
  if ((OP == MIN || OP == MAX) && isnan(y)) return y;
#else
  if (OP == AND) return x & y;
  if (OP == OR) return x | y;
  if (OP == XOR) return x ^ y;
  // Only narrow integers are shifted here.
  if (OP == SHIFT_LEFT) return y > 16 ? 0 : x << y;
  if (OP == SHIFT_RIGHT) return y > 16 ? 0 : x >> y;
#endif
  if (OP == MIN) return y < x ? y : x;
  if (OP == MAX) return y > x ? y : x;
  if (OP == PRELU) return x < 0 ? x * y : x;
  if (OP == POW) return power(x, y);
  const Scalar left = remainder(x, y);
  return OP == MOD && left != 0 && (left < 0) != (y < 0) ? left + y : left;
}

vec4 combine(vec4 x, vec4 y) {
#if WIDTH == 4
  [[unroll]] for (int lane = 0; lane < 4; ++lane) x[lane] = combine(x[lane], y[lane]);
#endif
  return x;
}

void compute(int index) {
  ivec3 at = ivec3(0);
  int rest = index;
  [[unroll]] for (int axis = RANK - 1; axis >= 0; --axis) {
    const int coordinate = axis == 0 ? rest : peel(rest, extent(axis));
    at += coordinate * ivec3(a_stride(axis), b_stride(axis), c_stride(axis));
  }
  if (OP == WHERE) {
    result[index] = STORE(conditions[at.x] != 0 ? LOAD(b[at.y]) : LOAD(c[at.z]));
    return;
  }
  Value value = LOAD(a[at.x]);
#if WIDTH == 1
  if (OP >= EQUAL) {
    const Value other = LOAD(b[at.y]);
    const bool if_less = OP == LESS || OP == AT_MOST, if_greater = OP == GREATER || OP == AT_LEAST;
    verdicts[index] = int((if_less && value < other) || (if_greater && value > other) ||
                          (OP != LESS && OP != GREATER && value == other));
    return;
  }
#endif
  if (OP != FIRST) value = combine(value, LOAD(b[at.y]));
  if (OP == MULTIPLY_ADD) value += LOAD(c[at.z]);
  result[index] = STORE(activate(value));
}
