// Finds the farthest solid depth in each tile of the picture. Streaming reads the tiles back, to learn
// which nodes are hidden.

#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(buffer_reference, std430) writeonly buffer TileDepths { float at[]; };
PUSH_CONSTANTS(DepthTilesPush)

void main() {
    uvec2 tile = gl_GlobalInvocationID.xy;
    uint side = push.tile_samples;
    uvec2 tiles = (frame.size + side - 1) / side;
    if (any(greaterThanEqual(tile, tiles))) return;
    float farthest = 1.0;
    for (uint y = 0; y < side; y++) {
        for (uint x = 0; x < side; x++) {
            farthest = min(farthest, texelFetch(solid_depth, ivec2(min(tile * side + uvec2(x, y), frame.size - 1)), 0).r);
        }
    }
    push.depths.at[tile.y * tiles.x + tile.x] = farthest;
}
