// Calls the including shader's compute() for every index below COUNT. It takes constants 0 and 1.

layout(local_size_x = 64) in;
CONSTANT(0, int, COUNT);
CONSTANT(1, int, TURNS);

void compute(int index);

void main() {
  const int first = group_number() * TURNS * 64 + int(gl_LocalInvocationID.x);
  [[dont_unroll]] for (int turn = 0; turn < TURNS; ++turn) {
    const int index = first + turn * 64;
    if (index < COUNT) compute(index);
  }
}
