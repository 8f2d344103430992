#version 450
// Its weights are the bias.
#include "base.glsl"
#include "winograd.glsl"

void transform(inout vec4 m[6]) {
  const vec4 sum = m[1] + m[2], difference = m[1] - m[2];
  if (TILE == 2) {
    m[0] += sum;
    m[1] = difference - m[3];
  } else {
    const vec4 far_sum = m[3] + m[4], far_difference = m[3] - m[4];
    m[0] += sum + far_sum;
    m[1] = difference + 2 * far_difference;
    m[2] = sum + 4 * far_sum;
    m[3] = difference + 8 * far_difference + m[5];
  }
}

void main() {
  if (!find_tile(result_quads)) return;
  const vec4 bias = vec4(weights_at(plane % result_quads).quads[0]);
  vec4 rows[6][6];
  [[unroll]] for (int y = 0; y < SIDE; ++y) {
    [[unroll]] for (int x = 0; x < SIDE; ++x) {
      rows[y][x] = LOAD(source[first_point + (y * SIDE + x) * point_stride]);
    }
    transform(rows[y]);
  }
  [[unroll]] for (int x = 0; x < TILE; ++x) {
    vec4 column[6];
    [[unroll]] for (int y = 0; y < SIDE; ++y) column[y] = rows[y][x];
    transform(column);
    [[unroll]] for (int y = 0; y < TILE; ++y) {
      const ivec2 at = corner + ivec2(x, y);
      if (all(lessThan(at, result_size))) {
        finish(plane * area(result_size) + at.y * result_size.x + at.x, column[y] + bias);
      }
    }
  }
}
