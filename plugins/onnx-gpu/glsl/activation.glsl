// Functions of one element. GLSL leaves min and max of a NaN open, so these select instead, and a
// NaN stays one.

const int NONE = 0, RELU = 1, ABS = 2, NEG = 3, SIGMOID = 4, CLIP = 5, LEAKY_RELU = 6,
          HARD_SIGMOID = 7, GELU = 8, GELU_TANH = 9, ERF = 10, EXP = 11, FLOOR = 12, LOG = 13,
          SOFTPLUS = 14, SQRT = 15, TANH = 16;

#ifdef REAL

vec4 where_below(vec4 x, float limit, vec4 then, vec4 otherwise) {
  return mix(otherwise, then, lessThan(x, vec4(limit)));
}

vec4 clip(vec4 x, float low, float high) {
  x = where_below(x, low, vec4(low), x);
  return where_below(-x, -high, vec4(high), x);
}

// Its series near 0, and elsewhere Abramowitz and Stegun's formula 7.1.26.
vec4 error_function(vec4 x) {
  const vec4 s = x * x;
  const vec4 series = 1.1283791671 * x *
      (1.0 + s * (-1.0 / 3 + s * (1.0 / 10 + s * (-1.0 / 42 + s * (1.0 / 216 - s / 1320)))));
  const vec4 t = 1.0 / (1.0 + 0.3275911 * abs(x));
  const vec4 tail = exp(-s) * t *
      (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return where_below(abs(x), 0.5, series, where_below(x, 0, tail - 1.0, 1.0 - tail));
}

// Drivers build theirs from exp, which overflows far from 0 and cancels near it.
vec4 hyperbolic_tangent(vec4 x) {
  const vec4 s = x * x;
  const vec4 e = exp(-2.0 * abs(x));
  const vec4 size = (1.0 - e) / (1.0 + e);
  return where_below(abs(x), 0.1, x * (1.0 + s * (-1.0 / 3 + s * (2.0 / 15))),
                     where_below(x, 0, -size, size));
}

vec4 softplus(vec4 x) {
  const vec4 e = exp(-abs(x));
  return where_below(x, 0, vec4(0), x) +
         where_below(e, 0.01, e * (1.0 - e * (0.5 - e / 3)), log(1.0 + e));
}

vec4 apply(vec4 x, int function, float alpha, float beta) {
  if (function == RELU) return where_below(x, 0, vec4(0), x);
  if (function == ABS) return abs(x);
  if (function == NEG) return -x;
  if (function == SIGMOID) return 1.0 / (1.0 + exp(-x));
  if (function == CLIP) return clip(x, alpha, beta);
  if (function == LEAKY_RELU) return where_below(x, 0, alpha * x, x);
  if (function == HARD_SIGMOID) return clip(alpha * x + beta, 0, 1);
  if (function == GELU) return 0.5 * x * (1.0 + error_function(x * 0.7071067812));
  if (function == GELU_TANH) return x / (1.0 + exp(-1.5957691216 * (x + 0.044715 * x * x * x)));
  if (function == ERF) return error_function(x);
  if (function == EXP) return exp(x);
  if (function == FLOOR) return floor(x);
  if (function == LOG) return where_below(x, 0, vec4(NOT_A_NUMBER), log(x));
  if (function == SOFTPLUS) return softplus(x);
  if (function == SQRT) return where_below(x, 0, vec4(NOT_A_NUMBER), sqrt(x));
  if (function == TANH) return hyperbolic_tangent(x);
  return x;
}

float apply(float x, int function, float alpha, float beta) {
  return apply(vec4(x), function, alpha, beta).x;
}

#else

Value apply(Value x, int function, float alpha, float beta) {
  if (function == RELU) return max(x, Value(0));
  if (function == ABS) return abs(x);
  return function == NEG ? -x : x;
}

#endif

// Four constants from `id` on, which make the function name(x).
#define ACTIVATION(id, name)                                                       \
  CONSTANT(id, int, name##_function); CONSTANT(id + 1, float, name##_alpha);       \
  CONSTANT(id + 2, float, name##_beta); CONSTANT(id + 3, bool, name##_gates);      \
  Value name(Value x) {                                                            \
    const Value y = apply(x, name##_function, name##_alpha, name##_beta);          \
    return name##_gates ? x * y : y;                                               \
  }
