#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
// Each workgroup makes a 64 x 64 tile with cooperative matrices.
#include "base.glsl"
#include "product.glsl"
#include "cooperative.glsl"

int first_row, first_column;
ivec2 starts;

// The step and the row or column that an invocation stages. Neighbours take neighbouring addresses.
ivec2 share_of(int i, int step_stride) {
  return step_stride == 1 ? ivec2(i % DEPTH, i / DEPTH) : ivec2(i / SIDE, i % SIDE);
}

void stage(int first) {
  Elements a = a_from(starts.x);
  [[dont_unroll]] for (int turn = 0; turn < SIDE * DEPTH / int(gl_WorkGroupSize.x); ++turn) {
    const int i = turn * int(gl_WorkGroupSize.x) + int(gl_LocalInvocationID.x);
    ivec2 at = share_of(i, A_STEP);
    Stored x = Stored(0);
    if (first + at.x < K && first_row + at.y < M) {
      x = a.at[(first_row + at.y) * A_ROW + (first + at.x) * A_STEP];
    }
    staged_rows[at.y * PITCH + at.x] = x;

    at = share_of(i, B_STEP);
    x = Stored(0);
    if (first + at.x < K && first_column + at.y < N) {
      x = b[starts.y + (first + at.x) * B_STEP + (first_column + at.y) * B_COLUMN];
    }
    staged_columns[at.y * PITCH + at.x] = x;
  }
}

void main() {
  int batch = group_number();
  first_column = peel(batch, (N + SIDE - 1) / SIDE) * SIDE;
  first_row = peel(batch, (M + SIDE - 1) / SIDE) * SIDE;
  if (batch >= BATCHES) return;
  starts = batch_starts(batch);
  multiply_tile(K);
  for (int i = int(gl_LocalInvocationID.x); i < SIDE * SIDE; i += int(gl_WorkGroupSize.x)) {
    const int row = first_row + i / SIDE, column = first_column + i % SIDE;
    if (row < M && column < N) finish(batch, row, column, products[i]);
  }
}
