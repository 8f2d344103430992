#version 450
// Resamples the middle axes of an [outer, height, width, INNER] tensor by tables from the host.
#include "base.glsl"
#include "each.glsl"

CONSTANT(2, int, INNER);
CONSTANT(3, float, OUTSIDE);  // the result where a tap's index is negative
CONSTANT(4, int, SOURCE_HEIGHT);
CONSTANT(5, int, RESULT_HEIGHT);
CONSTANT(6, int, ROW_TAPS);
CONSTANT(7, int, SOURCE_WIDTH);
CONSTANT(8, int, RESULT_WIDTH);
CONSTANT(9, int, COLUMN_TAPS);

struct Tap {
  int index;
  float weight;
};

WRITES(0, Stored, result);
READS(1, Stored, source);
READS(2, Tap, rows);
READS(3, Tap, columns);

void compute(int index) {
  int outer = index;
  const int inner = peel(outer, INNER);
  const int x = peel(outer, RESULT_WIDTH);
  const int y = peel(outer, RESULT_HEIGHT);
  Value sum = Value(0);
  bool is_outside = false;
  for (int i = 0; i < ROW_TAPS; ++i) {
    const Tap row = rows[y * ROW_TAPS + i];
    for (int j = 0; j < COLUMN_TAPS; ++j) {
      const Tap column = columns[x * COLUMN_TAPS + j];
      is_outside = min(row.index, column.index) < 0;
      const int line = outer * SOURCE_HEIGHT + max(row.index, 0);
      const Value value = LOAD(source[(line * SOURCE_WIDTH + max(column.index, 0)) * INNER + inner]);
      sum = ROW_TAPS * COLUMN_TAPS == 1 ? value : sum + value * Scalar(row.weight * column.weight);
    }
  }
  result[index] = STORE(is_outside ? Value(OUTSIDE) : sum);
}
