// A window that slides over three axes, the last of which is x. It takes 18 constants.

#define TRIPLE(id, name)                                                 \
  CONSTANT(id, int, name##_z); CONSTANT(id + 1, int, name##_y);          \
  CONSTANT(id + 2, int, name##_x);                                       \
  const ivec3 name = ivec3(name##_x, name##_y, name##_z)

TRIPLE(WINDOW_ID, SOURCE_SIZE);
TRIPLE(WINDOW_ID + 3, RESULT_SIZE);
TRIPLE(WINDOW_ID + 6, KERNEL);
TRIPLE(WINDOW_ID + 9, STRIDE);
TRIPLE(WINDOW_ID + 12, DILATION);
TRIPLE(WINDOW_ID + 15, PAD);

int volume(ivec3 size) { return size.x * size.y * size.z; }

ivec3 peel(inout int index, ivec3 size) {
  const int x = peel(index, size.x);
  const int y = peel(index, size.y);
  return ivec3(x, y, peel(index, size.z));
}

bool is_within(ivec3 at, ivec3 size) { return all(lessThan(uvec3(at), uvec3(size))); }

int source_index(int plane, ivec3 at) {
  return ((plane * SOURCE_SIZE.z + at.z) * SOURCE_SIZE.y + at.y) * SOURCE_SIZE.x + at.x;
}
