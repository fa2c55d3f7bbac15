// Writes a quad's fragment to the G-buffer. lighting/gbuffer.glsl describes the format.

#include "surfaces/surface.glsl"

layout(constant_id = CUTOUT_ID) const bool CUTOUT = false;
layout(constant_id = LIQUID_ID) const bool LIQUID = false;
layout(constant_id = FADE_ID) const bool FADE = true;

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

void main() {
    vec4 colour = surface_colour();
    if (CUTOUT && colour.a < 0.5 || FADE && is_faded_out(uvec2(gl_FragCoord.xy))) discard;
    albedo = albedo_of(colour.rgb, CUTOUT);
    if (LIQUID && VIEW != VIEW_OVERDRAW) albedo = vec4(VIEW == VIEW_QUADS ? albedo.rgb : colour.rgb, unpackUnorm4x8(average_colour).a);
    shape = surface_shape();
}
