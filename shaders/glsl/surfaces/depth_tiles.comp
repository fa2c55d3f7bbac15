// Finds the farthest solid depth in each tile of the picture. Streaming reads the tiles back, to learn
// which nodes are hidden.

#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(buffer_reference, std430) writeonly buffer TileDepths { float at[]; };
PUSH_CONSTANTS(DepthTilesPush)

void main() {
    uvec2 tile = gl_GlobalInvocationID.xy;
    uvec2 tiles = (frame.size + DEPTH_TILE_PIXELS - 1) / DEPTH_TILE_PIXELS;
    if (any(greaterThanEqual(tile, tiles))) return;
    float farthest = 1.0;
    for (uint n = 0; n < DEPTH_TILE_PIXELS * DEPTH_TILE_PIXELS; n++) {
        uvec2 pixel = tile * DEPTH_TILE_PIXELS + uvec2(n % DEPTH_TILE_PIXELS, n / DEPTH_TILE_PIXELS);
        farthest = min(farthest, texelFetch(solid_depth, ivec2(min(pixel, frame.size - 1)), 0).r);
    }
    push.depths.at[tile.y * tiles.x + tile.x] = farthest;
}
