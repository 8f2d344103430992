#version 450
// 128 invocations make a 64 x 64 tile, 8 x 4 each, from DEPTH steps at a time in shared memory.
#include "base.glsl"
#include "product.glsl"

const int DEPTH = 8;
const int PITCH = 65;  // spreads a column over the banks

shared Factor staged_a[DEPTH * PITCH];
shared Factor staged_b[DEPTH * PITCH];

// The step and the row or column that an invocation stages. Neighbours take neighbouring addresses.
ivec2 share_of(int turn, int step_stride) {
  const int i = turn * 128 + int(gl_LocalInvocationID.x);
  return step_stride == 1 ? ivec2(i % DEPTH, i / DEPTH) : ivec2(i / 64, i % 64);
}

void main() {
  int batch = group_number();
  const int first_column = peel(batch, (N + 63) / 64) * 64;
  const int first_row = peel(batch, (M + 63) / 64) * 64;
  if (batch >= BATCHES) return;

  const ivec2 starts = batch_starts(batch);
  Elements a = a_from(starts.x);
  const int own_column = int(gl_LocalInvocationID.x) % 16;
  const int own_row = int(gl_LocalInvocationID.x) / 16 * 8;
  Value sums[32];
  [[unroll]] for (int i = 0; i < 32; ++i) sums[i] = Value(0);

  for (int first = 0; first < K; first += DEPTH) {
    [[unroll]] for (int turn = 0; turn < DEPTH / 2; ++turn) {
      ivec2 at = share_of(turn, A_STEP);
      Value x = Value(0);
      if (first + at.x < K && first_row + at.y < M) {
        x = LOAD(a.at[(first_row + at.y) * A_ROW + (first + at.x) * A_STEP]);
      }
      staged_a[at.x * PITCH + at.y] = Factor(x);

      at = share_of(turn, B_STEP);
      x = Value(0);
      if (first + at.x < K && first_column + at.y < N) {
        x = LOAD(b[starts.y + (first + at.x) * B_STEP + (first_column + at.y) * B_COLUMN]);
      }
      staged_b[at.x * PITCH + at.y] = Factor(x);
    }
    barrier();
#ifdef HALF_ARITHMETIC
    // In quads, so that a device can do two at a time.
    Factors recent[8];
    [[unroll]] for (int r = 0; r < 8; ++r) recent[r] = Factors(0);
#endif
    for (int step = 0; step < DEPTH; ++step) {
      Factor x[4];
      [[unroll]] for (int j = 0; j < 4; ++j) x[j] = staged_b[step * PITCH + own_column + j * 16];
      [[unroll]] for (int r = 0; r < 8; ++r) {
        const Factor w = staged_a[step * PITCH + own_row + r];
#ifdef HALF_ARITHMETIC
        recent[r] = fma(Factors(w), Factors(x[0], x[1], x[2], x[3]), recent[r]);
#else
        [[unroll]] for (int j = 0; j < 4; ++j) sums[r * 4 + j] = MULTIPLY_ADD(w, x[j], sums[r * 4 + j]);
#endif
      }
    }
#ifdef HALF_ARITHMETIC
    [[unroll]] for (int i = 0; i < 32; ++i) sums[i] += float(recent[i / 4][i % 4]);
#endif
    barrier();
  }

  [[unroll]] for (int i = 0; i < 32; ++i) {
    const int row = first_row + own_row + i / 4;
    const int column = first_column + own_column + i % 4 * 16;
    if (row < M && column < N) finish(batch, row, column, sums[i]);
  }
}
