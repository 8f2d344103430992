#version 450
// Each invocation keeps QUADS channel quads of PIXELS pixels in registers. A workgroup runs along
// the pixels, so its loads of the source are contiguous and its weights are the same for all.
#include "base.glsl"
#include "packed.glsl"

CONSTANT(1, int, QUADS);
CONSTANT(18, int, PIXELS);
CONSTANT(19, int, LANES);  // of a source quad that hold a channel

void main() {
  const int width = int(gl_WorkGroupSize.x);
  const int pixel_count = area(result_size);
  const int tiles = divide_up(result_quads, QUADS);
  int image = group_number();
  const int first_pixel =
      peel(image, divide_up(pixel_count, width * PIXELS)) * width * PIXELS + int(gl_LocalInvocationID.x);
  const int tile = peel(image, tiles);
  if (image >= images) return;

  int next_weights = (image % groups * tiles + tile) * QUADS * (1 + TAPS * source_quads * LANES);
  vec4 sums[QUADS * PIXELS];
  ivec2 at[PIXELS];
  [[unroll]] for (int p = 0; p < PIXELS; ++p) {
    at[p] = coordinates(min(first_pixel + p * width, pixel_count - 1));
    [[unroll]] for (int q = 0; q < QUADS; ++q) {
      sums[q * PIXELS + p] = vec4(weights_at(next_weights).quads[q]);
    }
  }
  next_weights += QUADS;

  int tap = 0;
  [[dont_unroll]] do {
    int from[PIXELS];
    [[unroll]] for (int p = 0; p < PIXELS; ++p) from[p] = source_pixel(at[p], tap);
    int plane = 0;
    do {
      const int plane_start = (image * source_quads + plane) * area(source_size);
      vec4 x[PIXELS];
      [[unroll]] for (int p = 0; p < PIXELS; ++p) x[p] = load_source(plane_start, from[p]);
      Weights weights = weights_at(next_weights + (tap * source_quads + plane) * QUADS * LANES);
      [[unroll]] for (int q = 0; q < QUADS; ++q) {
        [[unroll]] for (int lane = 0; lane < LANES; ++lane) {
          const vec4 w = vec4(weights.quads[q * LANES + lane]);
          [[unroll]] for (int p = 0; p < PIXELS; ++p) {
            sums[q * PIXELS + p] = fma(w, vec4(x[p][lane]), sums[q * PIXELS + p]);
          }
        }
      }
    } while (++plane < source_quads);
  } while (++tap < TAPS);

  [[unroll]] for (int p = 0; p < PIXELS; ++p) {
    const int pixel = first_pixel + p * width;
    [[unroll]] for (int q = 0; q < QUADS; ++q) {
      const int quad = tile * QUADS + q;
      if (pixel < pixel_count && quad < result_quads) {
        finish((image * result_quads + quad) * pixel_count + pixel, sums[q * PIXELS + p]);
      }
    }
  }
}
