// What the matrix products share: [batch, M, K] times [batch, K, N], with any strides. It takes
// constants 0 and 2 to 47, and bindings 0 to 3. A is read by address, as a convolution's weights are.

layout(local_size_x_id = 0) in;
#include "epilogue.glsl"

CONSTANT(11, int, M);
CONSTANT(12, int, N);
CONSTANT(13, int, K);
CONSTANT(14, int, A_ROW);
CONSTANT(15, int, A_STEP);
CONSTANT(16, int, B_STEP);
CONSTANT(17, int, B_COLUMN);
CONSTANT(18, int, C_ROW);
CONSTANT(19, int, C_COLUMN);
CONSTANT(20, float, ALPHA);
CONSTANT(21, float, BETA);
CONSTANT(22, int, BATCHES);
CONSTANT(23, int, BATCH_RANK);
AXES(24, batch_extent)
AXES(32, a_stride)
AXES(40, b_stride)

layout(buffer_reference, buffer_reference_align = SCALAR_BYTES) readonly buffer Elements {
  Stored at[];
};
layout(push_constant) uniform Arguments { uvec2 a_address; };

READS(2, Stored, b);
READS(3, Stored, c);

Elements a_from(int index) { return Elements(address_after(a_address, index * SCALAR_BYTES)); }

// Where a batch starts in A and in B.
ivec2 batch_starts(int batch) {
  ivec2 starts = ivec2(0);
  [[unroll]] for (int axis = BATCH_RANK - 1; axis >= 0; --axis) {
    starts += peel(batch, batch_extent(axis)) * ivec2(a_stride(axis), b_stride(axis));
  }
  return starts;
}

#ifdef REAL
#define MULTIPLY_ADD(x, y, sum) fma(x, y, sum)
#else
#define MULTIPLY_ADD(x, y, sum) ((x) * (y) + (sum))
#endif

void finish(int batch, int row, int column, Value sum) {
  sum *= Value(ALPHA);
  if (BETA != 0) sum += Value(BETA) * LOAD(c[row * C_ROW + column * C_COLUMN]);
  finish((batch * M + row) * N + column, sum);
}
