#version 450
// Each invocation makes ROWS results above one another, and loads each source pixel once for all.
#include "base.glsl"
#include "packed.glsl"

CONSTANT(1, int, ROWS);

void main() {
  const int width = int(gl_WorkGroupSize.x);
  const int strips = result_size.x * divide_up(result_size.y, ROWS);
  int plane = group_number();
  const int strip = peel(plane, divide_up(strips, width)) * width + int(gl_LocalInvocationID.x);
  if (plane >= images * result_quads || strip >= strips) return;

  const ivec2 at = coordinates(strip) * ivec2(1, ROWS);
  const ivec2 corner = at * ivec2(STRIDE_X, STRIDE_Y) - pad;
  Weights weights = weights_at(plane % result_quads * (1 + TAPS));
  vec4 sums[ROWS];
  [[unroll]] for (int r = 0; r < ROWS; ++r) sums[r] = vec4(weights.quads[0]);

  int tap_x = 0;
  [[dont_unroll]] do {
    [[unroll]] for (int down = 0; down <= (ROWS - 1) * STRIDE_Y + (KERNEL_HEIGHT - 1) * DILATION_Y;
                    ++down) {
      const ivec2 from = corner + ivec2(tap_x * DILATION_X, down);
      const bool is_inside = all(lessThan(uvec2(from), uvec2(source_size)));
      const vec4 x =
          load_source(plane * area(source_size), is_inside ? from.y * source_size.x + from.x : -1);
      [[unroll]] for (int r = 0; r < ROWS; ++r) {
        const int reach = down - r * STRIDE_Y;
        if (reach >= 0 && reach % DILATION_Y == 0 && reach / DILATION_Y < KERNEL_HEIGHT) {
          const int tap = reach / DILATION_Y * KERNEL_WIDTH + tap_x;
          sums[r] = fma(vec4(weights.quads[1 + tap]), x, sums[r]);
        }
      }
    }
  } while (++tap_x < KERNEL_WIDTH);

  [[unroll]] for (int r = 0; r < ROWS; ++r) {
    if (at.y + r < result_size.y) {
      finish(plane * area(result_size) + (at.y + r) * result_size.x + at.x, sums[r]);
    }
  }
}
