// Casts a ray to the sun from each solid surface that faces it, through the cells of one class. Leaves
// cast as whole blocks. The first word of each pixel's hit gets 1 if no dispatch met a cell. The second
// word gets the same for a liquid surface that may glint.

#include "ray_march/march.glsl"
#include "lighting/gbuffer.glsl"
#include "lighting/glint.glsl"
#include "surfaces/appearance.glsl"
#include "surfaces/dither.glsl"

// The ray starts this share of the way back to the eye, which the eye's ray found to be empty.
const float BACK_OFF = 4e-6;

// Whether the sun reaches a position.
bool is_sunlit(vec3 position, ivec2 pixel) {
    start_ray(position, frame.sun, 1e30, fade_threshold(uvec2(pixel)));
    start_cursor();
    // The cell that the ray starts in does not shade it, as where the eye sees into a block of leaves.
    bool is_shaded = false;
    while (!is_shaded && find_cell_in_range()) {
        is_shaded = ray.axis != NO_AXIS;
        if (!is_shaded) leave_cell();
    }
    if (!is_shaded && is_unfinished()) atomicAdd(push.counters.exhausted_rays, 1);
    return !is_unfinished();
}

void main() {
    ivec2 pixel = own_pixel();
    if (any(greaterThanEqual(pixel, frame.size))) return;
    Surface solid = solid_at(pixel), liquid = solid;
    if (may_glint(solid.position)) liquid = liquid_at(pixel);
    Appearance look = appearance_of(solid);
    bvec2 casts = bvec2(
        solid.depth > 0.0 && (has_texel(look) || dot(normal_of(solid.facing), frame.sun) > 0.0) && length(solid.position) < frame.shadow_blocks,
        liquid.depth > solid.depth && length(liquid.position) < frame.shadow_blocks);
    uvec2 lit = uvec2(casts) * (push.is_first != 0 ? uvec2(1) : push.hits.at[pixel_index(pixel)].xy);
    vec3 start = solid.position * (1.0 - BACK_OFF) + shadow_bias(solid, look) * frame.sun;
    for (uint layer = lit.x != 0 ? 0 : 1; layer <= lit.y; layer++) {
        push.hits.at[pixel_index(pixel)][layer] = uint(is_sunlit(layer == 0 ? start : liquid.position * (1.0 - BACK_OFF), pixel));
    }
}
