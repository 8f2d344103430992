#version 450
// Each invocation keeps ROWS x COLUMNS results in registers. A workgroup runs along the columns, so
// its loads of B are contiguous and those of A are the same for all.
#include "base.glsl"
#include "product.glsl"

CONSTANT(1, int, ROWS);  // at most M
CONSTANT(48, int, COLUMNS);

Value sums[ROWS * COLUMNS];
int b_starts[COLUMNS];

void add_steps(int a_start, int first, int count) {
  Value x[4 * COLUMNS];
  [[unroll]] for (int i = 0; i < count * COLUMNS; ++i) {
    x[i] = LOAD(b[b_starts[i % COLUMNS] + (first + i / COLUMNS) * B_STEP]);
  }
  Elements a = a_from(a_start + first * A_STEP);
  [[unroll]] for (int r = 0; r < ROWS; ++r) {
    [[unroll]] for (int step = 0; step < count; ++step) {
      const Value w = LOAD(a.at[r * A_ROW + step * A_STEP]);
      [[unroll]] for (int j = 0; j < COLUMNS; ++j) {
        sums[r * COLUMNS + j] = MULTIPLY_ADD(w, x[step * COLUMNS + j], sums[r * COLUMNS + j]);
      }
    }
  }
}

void main() {
  const int width = int(gl_WorkGroupSize.x);
  int batch = group_number();
  const int own_row = peel(batch, (M + ROWS - 1) / ROWS) * ROWS;
  const int span = width * COLUMNS;
  const int first_column = peel(batch, (N + span - 1) / span) * span + int(gl_LocalInvocationID.x);
  if (batch >= BATCHES) return;

  // The last tile moves back to fit, and stores only the rows that are its own.
  const int first_row = min(own_row, M - ROWS);
  const ivec2 starts = batch_starts(batch);
  [[unroll]] for (int j = 0; j < COLUMNS; ++j) {
    b_starts[j] = starts.y + min(first_column + j * width, N - 1) * B_COLUMN;
  }
  [[unroll]] for (int i = 0; i < ROWS * COLUMNS; ++i) sums[i] = Value(0);

  const int a_start = starts.x + first_row * A_ROW;
  if (K >= 4) {
    int first = 0;
    [[dont_unroll]] do {
      add_steps(a_start, first, 4);
      first += 4;
    } while (first + 4 <= K);
  }
  add_steps(a_start, K - K % 4, K % 4);

  [[unroll]] for (int j = 0; j < COLUMNS; ++j) {
    const int column = first_column + j * width;
    [[unroll]] for (int r = 0; r < ROWS; ++r) {
      if (column < N && (M % ROWS == 0 || first_row + r >= own_row)) {
        finish(batch, first_row + r, column, sums[r * COLUMNS + j]);
      }
    }
  }
}
