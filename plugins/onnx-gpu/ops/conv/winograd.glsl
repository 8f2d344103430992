// What the two transforms of F(TILE x TILE, 3 x 3) share; see Lavin and Gray, "Fast Algorithms for
// Convolutional Neural Networks". Between them lies [image, SIDE * SIDE, quad, tile].

#include "packed.glsl"

CONSTANT(1, int, TILE);
const int SIDE = TILE + 2;

int plane;         // among all the images' quads
ivec2 corner;      // of the invocation's tile, in the result
int first_point;   // the tile's first index between the transforms
int point_stride;  // and the distance to each next one

// False if the invocation has no tile.
bool find_tile(int quads) {
  const int width = int(gl_WorkGroupSize.x);
  const int across = divide_up(result_size.x, TILE);
  const int tiles = across * divide_up(result_size.y, TILE);
  plane = group_number();
  const int tile = peel(plane, divide_up(tiles, width)) * width + int(gl_LocalInvocationID.x);
  int row = tile;
  const int column = peel(row, across);
  corner = ivec2(column, row) * TILE;
  point_stride = quads * tiles;
  first_point = plane / quads * SIDE * SIDE * point_stride + plane % quads * tiles + tile;
  return plane < images * quads && tile < tiles;
}
