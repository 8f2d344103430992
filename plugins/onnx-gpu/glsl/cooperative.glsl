// Four subgroups multiply out a 64 x 64 tile, a quarter each, with the device's cooperative
// matrices: fp16 factors, and fp32 sums. It takes constants 48 to 50. The including shader enables
// the extensions, since they must come before any code.

// The shape of one of the device's products.
CONSTANT(48, int, UNIT_M);
CONSTANT(49, int, UNIT_N);
CONSTANT(50, int, UNIT_K);

const int SIDE = 64;
const int DEPTH = 32;
const int PITCH = DEPTH + 8;  // spreads rows over the banks, and keeps them aligned to 16 bytes

// DEPTH steps of each of the tile's rows, and of each of its columns.
shared float16_t staged_rows[SIDE * PITCH];
shared float16_t staged_columns[SIDE * PITCH];
shared float products[SIDE * SIDE];

// Fills those two from this step on, with zeros beyond the factors' ends.
void stage(int first_step);

// Leaves the tile in `products`, row by row.
void multiply_tile(int steps) {
  const int down = SIDE / 2 / UNIT_M, across = SIDE / 2 / UNIT_N;
  const int first_row = int(gl_SubgroupID) / 2 * SIDE / 2;
  const int first_column = int(gl_SubgroupID) % 2 * SIDE / 2;
  coopmat<float, gl_ScopeSubgroup, UNIT_M, UNIT_N, gl_MatrixUseAccumulator> sums[down * across];
  [[unroll]] for (int i = 0; i < down * across; ++i) {
    sums[i] = coopmat<float, gl_ScopeSubgroup, UNIT_M, UNIT_N, gl_MatrixUseAccumulator>(0);
  }
  for (int first_step = 0; first_step < steps; first_step += DEPTH) {
    stage(first_step);
    barrier();
    for (int step = 0; step < DEPTH; step += UNIT_K) {
      coopmat<float16_t, gl_ScopeSubgroup, UNIT_K, UNIT_N, gl_MatrixUseB> right[across];
      [[unroll]] for (int j = 0; j < across; ++j) {
        coopMatLoad(right[j], staged_columns, (first_column + j * UNIT_N) * PITCH + step, PITCH,
                    gl_CooperativeMatrixLayoutColumnMajor);
      }
      [[unroll]] for (int i = 0; i < down; ++i) {
        coopmat<float16_t, gl_ScopeSubgroup, UNIT_M, UNIT_K, gl_MatrixUseA> left;
        coopMatLoad(left, staged_rows, (first_row + i * UNIT_M) * PITCH + step, PITCH,
                    gl_CooperativeMatrixLayoutRowMajor);
        [[unroll]] for (int j = 0; j < across; ++j) {
          sums[i * across + j] = coopMatMulAdd(left, right[j], sums[i * across + j]);
        }
      }
    }
    barrier();
  }
  [[unroll]] for (int i = 0; i < down * across; ++i) {
    const int at = (first_row + i / across * UNIT_M) * SIDE + first_column + i % across * UNIT_N;
    coopMatStore(sums[i], products, at, SIDE, gl_CooperativeMatrixLayoutRowMajor);
  }
  barrier();
}
