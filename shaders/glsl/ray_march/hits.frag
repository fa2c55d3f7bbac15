// Writes the rays' hits to one layer of the G-buffer.

#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shared/node.glsl"

layout(buffer_reference, std430) readonly buffer Hits { uvec4 at[]; };
PUSH_CONSTANTS(HitsPush)

#include "ray_march/hit.glsl"

// In the overdraw view, each colour stands for this many steps.
const float STEPS_PER_COLOUR = 16.0;

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Hit hit = unpack_hit(push.hits.at[pixel_index(pixel)]);
    gl_FragDepth = hit.depth == MISSED ? 0.0 : frame.near_blocks / max(hit.depth, frame.near_blocks);
    albedo = vec4(0.0);
    shape = 0;
    if (hit.quad.x == EXHAUSTED) {
        albedo.rgb = EXHAUSTED_COLOUR;
        shape = FACING_UP;
    } else if (hit.depth != MISSED) {
        vec3 colour = hit_colour(hit, pixel).rgb;
        albedo = LIQUID ? liquid_albedo_of(colour) : albedo_of(colour, hit.is_cutout);
        if (LIQUID && surface_level() == 0) albedo.a = float(hit.quad.y >> QUAD_AO_SHIFT) / 255.0;
        shape = surface_shape();
    }
    if (VIEW == VIEW_OVERDRAW) albedo = vec4(floor(float(hit.steps) / STEPS_PER_COLOUR + float(!LIQUID)) / 255.0);
}
