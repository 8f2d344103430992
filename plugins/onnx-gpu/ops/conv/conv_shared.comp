#version 450
// An implicit matrix product. 128 invocations stage DEPTH source quads of 64 pixels, and their
// weights for QUADS result quads, in shared memory. Each keeps 4 pixels of QUADS / 8 quads.
#include "base.glsl"
#include "packed.glsl"

CONSTANT(1, int, QUADS);
const int OWN_QUADS = QUADS / 8;
const int DEPTH = 4;

shared Factors staged_source[DEPTH * 64];
shared Factors staged_weights[DEPTH * QUADS * 4];

void main() {
  const int self = int(gl_LocalInvocationID.x);
  const int pixel_count = area(result_size);
  const int tiles = divide_up(result_quads, QUADS);
  int image = group_number();
  const int first_pixel = peel(image, divide_up(pixel_count, 64)) * 64;
  const int tile = peel(image, tiles);
  if (image >= images) return;

  const int steps = TAPS * source_quads;
  Weights weights = weights_at((image % groups * tiles + tile) * QUADS * (1 + steps * 4));
  const int column = self % 16;
  const int own_quad = self / 16 * OWN_QUADS;
  const ivec2 staged_at = coordinates(min(first_pixel + self % 64, pixel_count - 1));
  vec4 sums[OWN_QUADS * 4];
  [[unroll]] for (int i = 0; i < OWN_QUADS * 4; ++i) sums[i] = vec4(weights.quads[own_quad + i / 4]);

  for (int first_step = 0; first_step < steps; first_step += DEPTH) {
    [[unroll]] for (int turn = 0; turn < DEPTH / 2; ++turn) {
      int tap = first_step + turn * 2 + self / 64;
      const int plane = peel(tap, source_quads);
      vec4 x = vec4(0);
      if (tap < TAPS) {
        x = load_source((image * source_quads + plane) * area(source_size),
                        source_pixel(staged_at, tap));
      }
      staged_source[turn * 128 + self] = Factors(x);
    }
    [[unroll]] for (int turn = 0; turn < DEPTH * QUADS * 4 / 128; ++turn) {
      const int index = first_step * QUADS * 4 + turn * 128 + self;
      vec4 w = vec4(0);
      if (index < steps * QUADS * 4) w = vec4(weights.quads[QUADS + index]);
      staged_weights[turn * 128 + self] = Factors(w);
    }
    barrier();
#ifdef HALF_ARITHMETIC
    Factors recent[OWN_QUADS * 4];
    [[unroll]] for (int i = 0; i < OWN_QUADS * 4; ++i) recent[i] = Factors(0);
#else
#define recent sums
#endif
    for (int step = 0; step < DEPTH; ++step) {
      Factors x[4];
      [[unroll]] for (int p = 0; p < 4; ++p) x[p] = staged_source[step * 64 + p * 16 + column];
      [[unroll]] for (int q = 0; q < OWN_QUADS; ++q) {
        [[unroll]] for (int lane = 0; lane < 4; ++lane) {
          const Factors w = staged_weights[(step * QUADS + own_quad + q) * 4 + lane];
          [[unroll]] for (int p = 0; p < 4; ++p) {
            recent[q * 4 + p] = fma(w, Factors(x[p][lane]), recent[q * 4 + p]);
          }
        }
      }
    }
#ifdef HALF_ARITHMETIC
    [[unroll]] for (int i = 0; i < OWN_QUADS * 4; ++i) sums[i] += vec4(recent[i]);
#endif
    barrier();
  }

  [[unroll]] for (int i = 0; i < OWN_QUADS * 4; ++i) {
    const int quad = tile * QUADS + own_quad + i / 4;
    const int pixel = first_pixel + i % 4 * 16 + column;
    if (pixel < pixel_count && quad < result_quads) {
      finish((image * result_quads + quad) * pixel_count + pixel, sums[i]);
    }
  }
}
