#version 450
// Samples [image, CHANNELS, space...] at the POINTS of each image's grid, whose coordinates run from
// -1 to 1, and name the last axis first.
#include "base.glsl"
#include "each.glsl"

const int ZEROS = 0, BORDER = 1, REFLECTION = 2;

CONSTANT(2, int, TAPS);  // along each axis: 1 for nearest, 2 for linear and 4 for cubic
CONSTANT(3, int, PADDING);
CONSTANT(4, bool, ALIGNS_CORNERS);
CONSTANT(5, int, CHANNELS);
CONSTANT(6, int, POINTS);
CONSTANT(7, int, PIXELS);
CONSTANT(8, int, RANK);
AXES(9, extent)  // the last first

WRITES(0, Stored, result);
READS(1, Stored, source);
READS(2, Stored, grid);

// Of a pixel at this distance. The cubic is Keys's, with a = -0.75.
float weight_at(float d) {
  if (TAPS < 4) return TAPS == 1 ? 1 : 1 - d;
  return d <= 1 ? (1.25 * d - 2.25) * d * d + 1 : ((-0.75 * d + 3.75) * d - 6) * d + 3;
}

// Which pixel stands for one that may be outside. Mirrors lie at the coordinates -1 and 1.
int padded(int at, int size) {
  if (PADDING == BORDER) return clamp(at, 0, size - 1);
  if (PADDING == ZEROS) return at;
  const int gap = ALIGNS_CORNERS ? 0 : 1;
  const int period = max(2 * (size - 1 + gap), 1);
  const int phase = (at < 0 ? -at - gap : at) % period;
  return phase < size ? phase : period - gap - phase;
}

void compute(int index) {
  int plane = index;
  const int point = peel(plane, POINTS);
  const int coordinates = (plane / CHANNELS * POINTS + point) * RANK;
  vec3 place = vec3(0);
  int corners = 1;
  [[unroll]] for (int axis = 0; axis < RANK; ++axis) {
    const float moved = LOAD(grid[coordinates + axis]) + 1;
    const int size = extent(axis);
    precise float pixel = ALIGNS_CORNERS ? moved / 2 * (size - 1) : (moved * size - 1) / 2;
    place[axis] = clamp(pixel, -1e9, 1e9);
    corners *= TAPS;
  }
  float sum = 0;
  for (int corner = 0; corner < corners; ++corner) {
    int rest = corner, at = 0, stride = 1;
    float weight = 1;
    bool is_inside = true;
    [[unroll]] for (int axis = 0; axis < RANK; ++axis) {
      const float first = TAPS == 1 ? roundEven(place[axis]) : floor(place[axis]) - (TAPS / 2 - 1);
      const float tap = first + peel(rest, TAPS);
      const int pixel = padded(int(tap), extent(axis));
      weight *= weight_at(abs(tap - place[axis]));
      is_inside = is_inside && pixel >= 0 && pixel < extent(axis);
      at += pixel * stride;
      stride *= extent(axis);
    }
    if (is_inside) sum += weight * LOAD(source[plane * PIXELS + at]);
  }
  result[index] = STORE(sum);
}
