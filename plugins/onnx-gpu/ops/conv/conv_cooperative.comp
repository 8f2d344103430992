#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
// An implicit matrix product with cooperative matrices. A tile's rows are 64 result channels, and
// its columns are 64 pixels.
#include "base.glsl"
#include "packed.glsl"
#include "cooperative.glsl"

const int QUADS = SIDE / 4;

int image, first_pixel;
Weights weights;

void stage(int first) {
  [[dont_unroll]] for (int turn = 0; turn < SIDE * DEPTH / 4 / int(gl_WorkGroupSize.x); ++turn) {
    const int i = turn * int(gl_WorkGroupSize.x) + int(gl_LocalInvocationID.x);
    const int step = i / SIDE;  // in source quads
    int tap = first / 4 + step;
    const int plane = peel(tap, source_quads);
    vec4 x = vec4(0);
    f16vec4 w = f16vec4(0);
    if (tap < TAPS) {
      const ivec2 at = coordinates(min(first_pixel + i % SIDE, area(result_size) - 1));
      x = load_source((image * source_quads + plane) * area(source_size), source_pixel(at, tap));
      w = weights.quads[QUADS + first / 4 * SIDE + i];
    }
    // A quad of weights is one source channel's, for four result channels.
    [[unroll]] for (int lane = 0; lane < 4; ++lane) {
      staged_columns[i % SIDE * PITCH + step * 4 + lane] = float16_t(x[lane]);
      staged_rows[(i % SIDE / 4 * 4 + lane) * PITCH + step * 4 + i % 4] = w[lane];
    }
  }
}

void main() {
  const int pixel_count = area(result_size);
  const int tiles = divide_up(result_quads, QUADS);
  image = group_number();
  first_pixel = peel(image, divide_up(pixel_count, SIDE)) * SIDE;
  const int tile = peel(image, tiles);
  if (image >= images) return;

  const int steps = TAPS * source_quads * 4;
  weights = weights_at((image % groups * tiles + tile) * QUADS * (1 + steps));
  multiply_tile(steps);
  for (int i = int(gl_LocalInvocationID.x); i < QUADS * SIDE; i += int(gl_WorkGroupSize.x)) {
    const int quad = tile * QUADS + i / SIDE, pixel = first_pixel + i % SIDE;
    if (pixel >= pixel_count || quad >= result_quads) continue;
    const int at = i / SIDE * 4 * SIDE + i % SIDE;
    const vec4 sum = vec4(products[at], products[at + SIDE], products[at + 2 * SIDE],
                          products[at + 3 * SIDE]);
    finish((image * result_quads + quad) * pixel_count + pixel, sum + vec4(weights.quads[i / SIDE]));
  }
}
