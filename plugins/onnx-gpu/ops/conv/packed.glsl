// What the convolutions of packed 2-D tensors share. It takes constants 0 to 17, and bindings 0 to 2.
//
// Sizes are arguments and not constants, so that layers of one kind share a pipeline. Weights are
// read by address, which spares lavapipe a bounds check on every one.

layout(local_size_x_id = 0) in;
#include "epilogue.glsl"

CONSTANT(11, int, KERNEL_HEIGHT);
CONSTANT(12, int, KERNEL_WIDTH);
CONSTANT(13, int, STRIDE_Y);
CONSTANT(14, int, STRIDE_X);
CONSTANT(15, int, DILATION_Y);
CONSTANT(16, int, DILATION_X);
CONSTANT(17, int, KIND);
const int ORDINARY = 0, POINTWISE = 1, TRANSPOSED = 2;

const int TAPS = KERNEL_HEIGHT * KERNEL_WIDTH;

layout(buffer_reference, buffer_reference_align = 4 * SCALAR_BYTES) readonly buffer Weights {
  StoredQuad quads[];
};

layout(push_constant) uniform Arguments {
  uvec2 weights_address;
  ivec2 source_size;
  ivec2 result_size;
  ivec2 pad;
  int images;  // the batch times the groups
  int groups;
  // In each group.
  int source_quads;
  int result_quads;
};

READS(2, Stored, source);

Weights weights_at(int quad) {
  return Weights(address_after(weights_address, quad * 4 * SCALAR_BYTES));
}

int area(ivec2 size) { return size.x * size.y; }
int divide_up(int count, int by) { return (count + by - 1) / by; }

ivec2 coordinates(int pixel) {
  if (KIND == POINTWISE) return ivec2(pixel, 0);
  const int x = peel(pixel, result_size.x);
  return ivec2(x, pixel);
}

// The source pixel that a tap reads for the result at `at`, or -1 in the padding.
int source_pixel(ivec2 at, int tap) {
  if (KIND == POINTWISE) return at.x;
  const int tap_x = peel(tap, KERNEL_WIDTH);
  const ivec2 stride = ivec2(STRIDE_X, STRIDE_Y);
  const ivec2 reach = ivec2(tap_x * DILATION_X, tap * DILATION_Y) - pad;
  const ivec2 from = KIND == TRANSPOSED ? (at - reach) / stride : at * stride + reach;
  const bool is_inside = all(lessThan(uvec2(from), uvec2(source_size))) &&
                         (KIND != TRANSPOSED || from * stride == at - reach);
  return is_inside ? from.y * source_size.x + from.x : -1;
}

// It selects and doesn't branch, since lanes that part ways are slow on every device.
vec4 load_source(int plane_start, int pixel) {
  if (KIND == POINTWISE) return LOAD(source[plane_start + pixel]);
  return mix(LOAD(source[plane_start + max(pixel, 0)]), vec4(0), bvec4(pixel < 0));
}
