// TEAM invocations share each row of an [outer, LENGTH, INNER] tensor. It takes constants 0 to 3.

layout(local_size_x = 64) in;
CONSTANT(0, int, ROWS);
CONSTANT(1, int, TEAM);
CONSTANT(2, int, LENGTH);
CONSTANT(3, int, INNER);

shared float shares[64];

int member() { return int(gl_LocalInvocationID.x) % TEAM; }

// Past the last row it repeats that one, so that every invocation reaches the barriers.
int find_row(out bool is_real) {
  const int row = group_number() * (64 / TEAM) + int(gl_LocalInvocationID.x) / TEAM;
  is_real = row < ROWS;
  return min(row, ROWS - 1);
}

int row_start(int row) {
  const int inner = peel(row, INNER);
  return row * LENGTH * INNER + inner;
}

// The team's sum or greatest, for all its members.
float combine(float mine, bool greatest) {
  if (TEAM == 1) return mine;
  const int self = int(gl_LocalInvocationID.x);
  barrier();
  shares[self] = mine;
  [[unroll]] for (int apart = TEAM / 2; apart > 0; apart /= 2) {
    barrier();
    if (member() < apart) {
      const float a = shares[self], b = shares[self + apart];
      shares[self] = greatest ? max(a, b) : a + b;
    }
  }
  barrier();
  return shares[self - member()];
}
