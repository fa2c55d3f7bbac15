// Writes a fragment to the G-buffer's liquid layer, unless a solid surface hides it.

#include "surfaces/surface.glsl"

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;

layout(constant_id = LIQUID_ID) const bool LIQUID = true;

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

void main() {
    vec4 colour = surface_colour();
    bool is_hidden = VIEW != VIEW_OVERDRAW && gl_FragCoord.z <= texelFetch(solid_depth, ivec2(gl_FragCoord.xy), 0).r;
    if (is_hidden || is_faded_out(uvec2(gl_FragCoord.xy))) discard;
    // The unlit views draw glass into this layer too.
    albedo = LIQUID ? liquid_albedo_of(colour.rgb) : albedo_of(colour.rgb, false);
    shape = surface_shape();
}
