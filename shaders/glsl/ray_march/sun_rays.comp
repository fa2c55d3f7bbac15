// Casts a ray to the sun from each solid surface that faces it, through the cells of one class. Leaves
// cast as whole blocks. The first word of each pixel's hit gets 1 if no dispatch met a cell.

#include "ray_march/march.glsl"
#include "lighting/gbuffer.glsl"
#include "surfaces/appearance.glsl"
#include "surfaces/dither.glsl"

// The ray starts this share of the way back to the eye, which the eye's ray found to be empty.
const float BACK_OFF = 4e-6;

void main() {
    ivec2 pixel = own_pixel();
    if (any(greaterThanEqual(pixel, frame.size))) return;
    Surface surface = solid_at(pixel);
    Appearance look = appearance_of(surface);
    bool may_be_lit = surface.depth > 0.0 && (has_texel(look) || dot(normal_of(surface.facing), frame.sun) > 0.0);
    if (!may_be_lit || length(surface.position) >= frame.shadow_blocks) return;
    if (push.is_first == 0 && push.hits.at[pixel_index(pixel)].x == 0) return;

    start_ray(shadow_receiver(surface, look) - surface.position * BACK_OFF, frame.sun, 1e30, fade_threshold(uvec2(pixel)));
    start_cursor();
    // The cell that the ray starts in does not shade it, as where the eye sees into a block of leaves.
    bool is_shaded = false;
    while (!is_shaded && find_cell_in_range()) {
        is_shaded = ray.axis != NO_AXIS;
        if (!is_shaded) leave_cell();
    }
    if (!is_shaded && is_unfinished()) atomicAdd(push.counters.exhausted_rays, 1);
    push.hits.at[pixel_index(pixel)].x = uint(!is_unfinished());
}
