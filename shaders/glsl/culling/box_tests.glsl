// Visibility tests for a bounding box: frustum, back-face and Hi-Z occlusion culling.

#include "shared/box.glsl"
#include "shared/growth.glsl"

// The allowance for rounding errors in depth, as a fraction of the distance.
const float DEPTH_SLACK = 1e-4;

bool in_frustum(Box box) {
    if (!uses(TECHNIQUE_FRUSTUM)) return true;
    for (uint n = 0; n < FRUSTUM_PLANES; n++) {
        vec3 inwards = frustum_plane(n);
        if (dot(inwards, mix(box.low, box.high, step(0.0, inwards))) < 0.0) return false;
    }
    return true;
}

// A mask of the groups in which some quad may face the eye. Liquid is two-sided.
uint facing_groups(Box box) {
    if (!uses(TECHNIQUE_FACING)) return ~0u;
    uint within = facing_bits(greaterThanEqual(box.high, vec3(0.0)), lessThanEqual(box.low, vec3(0.0)));
    // Caps lie on the box's own sides, so the eye must be outside the box to see one.
    uint beyond = facing_bits(greaterThanEqual(box.low, vec3(0.0)), lessThanEqual(box.high, vec3(0.0)));
    return (within * EVERY_LAYER & ~CAP_GROUPS) | beyond << FACINGS * LAYER_CAP | LIQUID_GROUPS;
}

// The Hi-Z test: whether every pixel in the rectangle from `from` to `to` is nearer than `nearest`.
bool is_hidden(vec2 from, vec2 to, float nearest) {
    vec2 edge = vec2(frame.size - 1);
    uvec2 first = uvec2(clamp(from, vec2(0.0), edge)), last = uvec2(clamp(to, vec2(0.0), edge));

    // Use the finest pyramid level at which the rectangle has at most about 256 texels.
    uint number = 0;
    uvec2 texels = (last - first) / PYRAMID_STEP + 1;
    for (; number + 1 < PYRAMID_LEVELS && texels.x * texels.y > 256; number++) {
        texels = texels / PYRAMID_STEP + 1;
    }
    PyramidLevel level = pyramid_level(number);
    first /= level.texel_pixels;
    last /= level.texel_pixels;
    for (uint y = first.y; y <= last.y; y++) {
        for (uint x = first.x; x <= last.x; x++) {
            if (push.pyramid.at[pyramid_index(level, uvec2(x, y))] <= nearest) return false;
        }
    }
    return true;
}

bool is_occluded(Box box) {
    vec2 from = vec2(1.0), to = vec2(-1.0);
    float nearest = 0.0;
    for (uint n = 0; n < 8; n++) {
        vec4 clip = clip_of(mix(box.low, box.high, bvec3(n & 1u, n & 2u, n & 4u)));
        if (clip.w <= frame.near_blocks) return false;
        from = min(from, clip.xy / clip.w);
        to = max(to, clip.xy / clip.w);
        nearest = max(nearest, clip.z / clip.w);
    }
    return is_hidden((from * 0.5 + 0.5) * vec2(frame.size), (to * 0.5 + 0.5) * vec2(frame.size), nearest);
}
