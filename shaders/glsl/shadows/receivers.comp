// Finds the rank to which each tile is wanted: that of the deepest solid surface that it will light.

#include "shadows/cache.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;

void enter(uint cascade, vec3 position) {
    vec3 place = place_of_position(cascade, position);
    uint rank = rank_of(place.z - scaled_to_places(cascade, vec3(frame.cascades[cascade].texel_blocks)).z);
    ivec2 first = clamp(tile_at(cascade, place.xy - float(LOOKUP_TEXELS)), 0, LAST_TILE);
    ivec2 last = clamp(tile_at(cascade, place.xy + float(LOOKUP_TEXELS)), 0, LAST_TILE);
    for (ivec2 tile = first; tile.y <= last.y; tile = tile.x < last.x ? tile + ivec2(1, 0) : ivec2(first.x, tile.y + 1)) {
        // A rank only ever grows, so a stale read costs an atomic and no more.
        uint index = tile_index(cascade, tile);
        if (push.marks.are.wanted[index] < rank) atomicMax(push.marks.are.wanted[index], rank);
    }
}

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    float depth = texelFetch(solid_depth, pixel, 0).r;
    if (depth == 0.0) return;
    vec3 position = ray_through(pixel) * (frame.near_blocks / depth);
    float distance = length(position);
    if (distance > 1.01 * frame.shadow_blocks) return;
    // A little to each side, so that rounding cannot choose differently from the lighting pass.
    uint nearer = cascade_at(0.99 * distance), farther = cascade_at(1.01 * distance / CASCADE_BLEND);
    enter(nearer, position);
    if (farther != nearer) enter(farther, position);
}
