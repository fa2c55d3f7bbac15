// Writes a solid quad's fragment to the G-buffer. lighting/gbuffer.glsl describes the format.

#include "surfaces/surface.glsl"

layout(constant_id = CUTOUT_ID) const bool CUTOUT = false;
layout(constant_id = FADE_ID) const bool FADE = true;

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

void main() {
    vec4 colour = surface_colour();
    if (CUTOUT && colour.a < 0.5 || FADE && is_faded_out(uvec2(gl_FragCoord.xy))) discard;
    albedo = albedo_of(colour.rgb, CUTOUT);
    shape = surface_shape();
}
