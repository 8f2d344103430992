#version 450
// From the plain layout to the packed one, or back. An index is a quad's.
#include "base.glsl"
#include "each.glsl"

CONSTANT(2, bool, PACKS);
CONSTANT(3, int, CHANNELS);
CONSTANT(4, int, PIXELS);

WRITES(0, Stored, result);
WRITES(0, StoredQuad, result_quads);
READS(1, Stored, source);
READS(1, StoredQuad, source_quads);

void compute(int index) {
  int image = index;
  const int pixel = peel(image, PIXELS);
  const int channel = 4 * peel(image, (CHANNELS + 3) / 4);
  const int plain = (image * CHANNELS + channel) * PIXELS + pixel;
  vec4 quad = PACKS ? vec4(0) : vec4(source_quads[index]);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    if (CHANNELS % 4 == 0 || channel + lane < CHANNELS) {
      if (PACKS) {
        quad[lane] = LOAD(source[plain + lane * PIXELS]);
      } else {
        result[plain + lane * PIXELS] = STORE(quad[lane]);
      }
    }
  }
  if (PACKS) result_quads[index] = StoredQuad(quad);
}
