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
    Surface solid = solid_at(pixel);
    Appearance look = appearance_of(solid);
    bool may_be_lit = solid.depth > 0.0 && (has_texel(look) || dot(normal_of(solid.facing), frame.sun) > 0.0);
    for (uint layer = 0; layer < (may_glint(solid.position) ? 2 : 1); layer++) {
        vec3 seen = solid.position, receiver = seen + shadow_bias(solid, look) * frame.sun;
        if (layer == 1) {
            Surface liquid = liquid_at(pixel);
            seen = receiver = liquid.position;
            may_be_lit = liquid.depth > solid.depth;
        }
        if (!may_be_lit || length(seen) >= frame.shadow_blocks) continue;
        if (push.is_first == 0 && push.hits.at[pixel_index(pixel)][layer] == 0) continue;
        push.hits.at[pixel_index(pixel)][layer] = uint(is_sunlit(receiver - seen * BACK_OFF, pixel));
    }
}
