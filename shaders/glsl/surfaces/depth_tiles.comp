// Finds the farthest solid depth in each tile of the picture. Streaming reads the tiles back, to learn
// which nodes are hidden.

#include "shared/frame.glsl"
#include "shared/depth_square.glsl"
#include "lighting/gbuffer.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(buffer_reference, std430) writeonly buffer TileDepths { float at[]; };
PUSH_CONSTANTS(DepthTilesPush)

void main() {
    uvec2 tile = gl_GlobalInvocationID.xy;
    uint side = push.tile_samples;
    uvec2 tiles = (frame.size + side - 1) / side;
    if (any(greaterThanEqual(tile, tiles))) return;
    push.depths.at[tile.y * tiles.x + tile.x] = farthest_in_square(solid_depth, tile * side, side);
}
