// Writes what lighting needs to know of the nearest surface: see lighting/gbuffer.glsl.

#include "surfaces/surface.glsl"

layout(constant_id = VIEW_ID) const uint VIEW = VIEW_SHADED;
layout(constant_id = CUTOUT_ID) const bool CUTOUT = false;
layout(constant_id = LIQUID_ID) const bool LIQUID = false;

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

// Bilinear in the four corners, so that it cannot depend on the quad's diagonal. Coarse meshes
// have none, so it fades out before they begin.
float ao() {
    vec4 corners = vec4(uvec4(material_and_ao) >> QUAD_AO_SHIFT + uvec4(0, 2, 4, 6) & 3u) / 3.0;
    vec2 rows = mix(corners.xz, corners.yw, quad_place.x);
    float far = smoothstep(0.3, 1.0, surface_distance() / frame.ao_blocks);
    return mix(rows.x, rows.y, quad_place.y) * (1.0 - far);
}

void main() {
    vec4 colour = surface_colour();
    if (CUTOUT && colour.a < 0.5) discard;
    albedo = vec4(VIEW == VIEW_QUADS ? unpackUnorm4x8(average_colour).rgb : colour.rgb, ao());
    if (LIQUID) albedo.a = unpackUnorm4x8(average_colour).a;
    if (VIEW == VIEW_OVERDRAW) albedo = vec4(1.0 / 255.0);
    shape = surface_shape();
}
