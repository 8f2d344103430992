#version 450
#include "base.glsl"
#include "winograd.glsl"

void transform(inout vec4 d[6]) {
  if (TILE == 2) {
    d = vec4[](d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3], vec4(0), vec4(0));
  } else {
    const vec4 a = d[4] - 4 * d[2], b = d[3] - 4 * d[1], c = d[4] - d[2], e = 2 * (d[3] - d[1]);
    d = vec4[](4 * d[0] - 5 * d[2] + d[4], a + b, a - b, c + e, c - e, 4 * d[1] - 5 * d[3] + d[5]);
  }
}

void main() {
  if (!find_tile(source_quads)) return;
  vec4 rows[6][6];
  [[unroll]] for (int y = 0; y < SIDE; ++y) {
    [[unroll]] for (int x = 0; x < SIDE; ++x) {
      const ivec2 from = corner + ivec2(x, y) - pad;
      const bool is_inside = all(lessThan(uvec2(from), uvec2(source_size)));
      rows[y][x] =
          load_source(plane * area(source_size), is_inside ? from.y * source_size.x + from.x : -1);
    }
    transform(rows[y]);
  }
  [[unroll]] for (int x = 0; x < SIDE; ++x) {
    vec4 column[6];
    [[unroll]] for (int y = 0; y < SIDE; ++y) column[y] = rows[y][x];
    transform(column);
    [[unroll]] for (int y = 0; y < SIDE; ++y) {
      result[first_point + (y * SIDE + x) * point_stride] = STORE(column[y]);
    }
  }
}
