#version 450
// Softmax(SCALE * Q K + mask) V, with no scores in memory. Each invocation takes one query, and
// rescales its sums whenever it meets a greater score (Milakov and Gimelshein's online softmax).
#include "base.glsl"

layout(local_size_x_id = 0) in;
CONSTANT(1, int, QUERIES);
CONSTANT(2, int, KEYS);
CONSTANT(3, int, FEATURES);
CONSTANT(4, int, RESULTS);  // the features of a value
CONSTANT(5, float, SCALE);
CONSTANT(6, bool, HAS_MASK);
CONSTANT(7, int, MASK_ROW);
CONSTANT(8, int, MASK_COLUMN);
CONSTANT(9, bool, ZEROES_NANS);
CONSTANT(10, int, BATCHES);
CONSTANT(11, int, BATCH_RANK);
AXES(12, batch_extent)
AXES(20, mask_stride)

WRITES(0, Stored, result);
READS(1, Stored, queries);  // [batch, QUERIES, FEATURES]
READS(2, Stored, keys);     // [batch, FEATURES, KEYS]
READS(3, Stored, values);   // [batch, KEYS, RESULTS]
READS(4, Stored, mask);

void main() {
  const int width = int(gl_WorkGroupSize.x);
  int batch = group_number();
  const int row = peel(batch, (QUERIES + width - 1) / width) * width + int(gl_LocalInvocationID.x);
  if (batch >= BATCHES || row >= QUERIES) return;
  int mask_start = row * MASK_ROW;
  int rest = batch;
  [[unroll]] for (int axis = BATCH_RANK - 1; axis >= 0; --axis) {
    mask_start += peel(rest, batch_extent(axis)) * mask_stride(axis);
  }

  float query[FEATURES];
  [[unroll]] for (int i = 0; i < FEATURES; ++i) {
    query[i] = SCALE * LOAD(queries[(batch * QUERIES + row) * FEATURES + i]);
  }
  float sums[RESULTS];
  [[unroll]] for (int i = 0; i < RESULTS; ++i) sums[i] = 0;
  // It starts finite, so that a masked key gets a weight of 0 and not NaN.
  float greatest = -3.4028235e38;
  float total = 0;
  [[dont_unroll]] for (int key = 0; key < KEYS; ++key) {
    float score = 0;
    [[unroll]] for (int i = 0; i < FEATURES; ++i) {
      score = fma(query[i], LOAD(keys[(batch * FEATURES + i) * KEYS + key]), score);
    }
    if (HAS_MASK) score += LOAD(mask[mask_start + key * MASK_COLUMN]);
    const float before = greatest;
    greatest = max(greatest, score);
    const float fading = exp(before - greatest);
    const float weight = exp(score - greatest);
    total = fma(total, fading, weight);
    [[unroll]] for (int i = 0; i < RESULTS; ++i) {
      sums[i] = fma(sums[i], fading, weight * LOAD(values[(batch * KEYS + key) * RESULTS + i]));
    }
  }
  const bool is_void = ZEROES_NANS && !(total > 0);
  [[unroll]] for (int i = 0; i < RESULTS; ++i) {
    result[(batch * QUERIES + row) * RESULTS + i] = STORE(is_void ? 0 : sums[i] / total);
  }
}
