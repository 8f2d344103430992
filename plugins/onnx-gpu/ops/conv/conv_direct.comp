#version 450
// Any convolution, in the plain layout and with ONNX's weights: one result for each invocation.
#include "base.glsl"
#include "each.glsl"
#include "epilogue.glsl"
#define WINDOW_ID 11
#include "window.glsl"

CONSTANT(29, bool, IS_TRANSPOSED);
CONSTANT(30, int, GROUPS);
// In each group.
CONSTANT(31, int, SOURCE_CHANNELS);
CONSTANT(32, int, RESULT_CHANNELS);
CONSTANT(33, bool, SWAPS_CHANNELS);  // the weights have the source channel first

READS(2, Stored, source);
READS(3, Stored, weights);
READS(4, Stored, bias);

void compute(int index) {
  int rest = index;
  const ivec3 pixel = peel(rest, RESULT_SIZE);
  const int channel = peel(rest, RESULT_CHANNELS);
  const int first_plane = rest * SOURCE_CHANNELS;
  const int group = peel(rest, GROUPS);
  const int first_kernel = group * RESULT_CHANNELS * SOURCE_CHANNELS +
                           (SWAPS_CHANNELS ? channel : channel * SOURCE_CHANNELS);
  float sum = LOAD(bias[group * RESULT_CHANNELS + channel]);
  for (int tap = 0; tap < volume(KERNEL); ++tap) {
    rest = tap;
    const ivec3 reach = peel(rest, KERNEL) * DILATION - PAD;
    const ivec3 at = IS_TRANSPOSED ? (pixel - reach) / STRIDE : pixel * STRIDE + reach;
    if (!is_within(at, SOURCE_SIZE) || (IS_TRANSPOSED && at * STRIDE != pixel - reach)) continue;
    for (int c = 0; c < SOURCE_CHANNELS; ++c) {
      const int kernel = first_kernel + (SWAPS_CHANNELS ? c * RESULT_CHANNELS : c);
      sum += LOAD(source[source_index(first_plane + c, at)]) *
             LOAD(weights[kernel * volume(KERNEL) + tap]);
    }
  }
  finish(index, sum);
}
