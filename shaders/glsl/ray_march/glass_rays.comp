// Multiplies the transmittances of all the panes of glass between the eye and each solid surface.

#include "ray_march/march.glsl"
#include "ray_march/hit.glsl"
#include "surfaces/pane.glsl"

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;

void main() {
    ivec2 pixel = own_pixel();
    uint steps = 0;
    bool is_exhausted = false;
    if (all(lessThan(pixel, frame.size))) {
        vec3 direction = ray_through(pixel);
        float end = frame.near_blocks / max(texelFetch(solid_depth, pixel, 0).r, 1e-30);
        start_ray(vec3(0.0), direction, end, fade_threshold(uvec2(pixel)));
        start_cursor();
        vec4 passed = vec4(1.0);
        for (; find_cell_in_range(); leave_cell()) {
            Cell cell = read_cell(CLASS);
            if ((cell.faces >> facing_entered() & 1u) == 0) continue;
            Hit hit = Hit(ray.time, leaf.slot, false, 0, uvec2(face_shape(facing_entered()), cell.material));
            passed *= pane_transmittance(hit_colour(hit, pixel), pixel, direction * hit.depth, frame.near_blocks / max(hit.depth, 1e-6));
        }
        steps = ray.steps;
        is_exhausted = is_unfinished();
        push.hits.at[pixel_index(pixel)].x = packUnorm4x8(is_exhausted ? vec4(EXHAUSTED_COLOUR, 1.0) : passed);
    }
    count_ray(steps, is_exhausted);
}
