// Finds the rank to which each tile must be drawn: that of the deepest visible surface that the
// tile shades. An invocation takes a square of pixels, and treats those of similar depth as one
// box.

#include "shadows/cache.glsl"
#include "lighting/glint.glsl"
#include "shared/depth_square.glsl"

PUSH_CONSTANTS(ShadowCachePush)
layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;
layout(binding = BINDING_LIQUID_DEPTH) uniform sampler2D liquid_depth;

// Pixels share a box if their depths differ by less than this many pixel widths.
const float CLOSE_PIXELS = 32.0;

// Raises the wanted rank of the tiles under the light-space box from `low` to `high`.
void enter(uint cascade, vec3 low, vec3 high) {
    vec3 eye_place = frame.cascades[cascade].eye_place, scale = scaled_to_places(cascade, vec3(1.0));
    low = eye_place + low * scale;
    high = eye_place + high * scale;
    uint rank = rank_of(low.z - scale.z / scale.x);
    ivec2 first = clamp(tile_at(cascade, low.xy - float(LOOKUP_TEXELS)), 0, LAST_TILE);
    ivec2 last = clamp(tile_at(cascade, high.xy + float(LOOKUP_TEXELS)), 0, LAST_TILE);
    for (ivec2 tile = first; tile.y <= last.y; tile = tile.x < last.x ? tile + ivec2(1, 0) : ivec2(first.x, tile.y + 1)) {
        // A rank only ever grows, so a stale read costs no more than a needless atomic.
        uint index = tile_index(cascade, tile);
        if (push.marks.are.wanted[index] < rank) atomicMax(push.marks.are.wanted[index], rank);
    }
}

// Enters the surfaces of one layer of the G-buffer, in the square of pixels from `corner`.
void enter_square(bool is_liquid, ivec2 corner) {
    const uint PIXELS = RECEIVER_BLOCK * RECEIVER_BLOCK;
    float depths[PIXELS], nearest = 0.0;
    [[unroll]] for (uint n = 0; n < PIXELS / 4; n++) {
        uvec2 pair = 2 * uvec2(n % (RECEIVER_BLOCK / 2), n / (RECEIVER_BLOCK / 2));
        vec4 four = is_liquid ? depths_from(liquid_depth, corner + pair) : depths_from(solid_depth, corner + pair);
        [[unroll]] for (uint k = 0; k < 4; k++) {
            uvec2 within = pair + uvec2(k & 1u, k >> 1);
            float depth = all(lessThan(corner + within, frame.size)) ? four[k] : 0.0;
            depths[within.y * RECEIVER_BLOCK + within.x] = depth;
            nearest = max(nearest, depth);
        }
    }
    vec3 ray = ray_through(corner) * shadow_axes();
    vec3 by_x = 2.0 / float(frame.size.x) * frame.right * shadow_axes(), by_y = -2.0 / float(frame.size.y) * frame.up * shadow_axes();

    while (nearest > 0.0) {
        float limit = nearest / (1.0 + CLOSE_PIXELS * frame.pixel_size), next = 0.0;
        vec3 low = vec3(1e30), high = vec3(-1e30);
        vec2 squares = vec2(1e30, 0.0);
        [[unroll]] for (uint n = 0; n < PIXELS; n++) {
            vec3 position = (ray + float(n % RECEIVER_BLOCK) * by_x + float(n / RECEIVER_BLOCK) * by_y) * (frame.near_blocks / depths[n]);
            if (depths[n] >= limit && depths[n] <= nearest) {
                low = min(low, position);
                high = max(high, position);
                squares = vec2(min(squares.x, dot(position, position)), max(squares.y, dot(position, position)));
            }
            if (depths[n] < limit) next = max(next, depths[n]);
        }
        // The range is widened a little, so that rounding cannot make the lighting pass choose
        // another cascade.
        vec2 distances = sqrt(squares) * vec2(0.99, 1.01 / CASCADE_BLEND);
        uint farthest = cascade_at(distances.y);
        for (uint cascade = cascade_at(distances.x); cascade <= farthest && distances.x < frame.shadow_blocks; cascade++) {
            enter(cascade, low, high);
        }
        nearest = next;
    }
}

void main() {
    ivec2 corner = ivec2(gl_GlobalInvocationID.xy * RECEIVER_BLOCK);
    if (any(greaterThanEqual(corner, frame.size))) return;
    bool glints = false;
    [[unroll]] for (int n = 0; n < 4; n++) glints = glints || may_glint(ray_through(corner + ivec2(n & 1, n >> 1) * int(RECEIVER_BLOCK - 1)));
    [[dont_unroll]] for (uint layer = 0; layer <= uint(glints); layer++) enter_square(layer == 1, corner);
}
