// Writes what lighting needs to know of the nearest surface: see gbuffer.glsl.

#include "surface.glsl"

layout(constant_id = 0) const uint VIEW = VIEW_SHADED;
layout(constant_id = 1) const bool CUTOUT = false;

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

// Bilinear in the four corners, so that it cannot depend on the quad's diagonal. Meshes from
// level 2 on have none, so it fades out before they begin.
float occlusion() {
    vec4 corners = vec4(uvec4(look.y) >> uvec4(16, 18, 20, 22) & 3u) / 3.0;
    vec2 rows = mix(corners.xz, corners.yw, places.z);
    float far = smoothstep(0.6, 2.0, surface_distance() / frame.detail_blocks);
    return mix(rows.x, rows.y, places.w) * (1.0 - far);
}

void main() {
    vec4 colour = surface_colour();
    if (CUTOUT && colour.a < 0.5) discard;
    albedo = vec4(VIEW == VIEW_QUADS ? unpackUnorm4x8(look.x).rgb : colour.rgb, occlusion());
    if (VIEW == VIEW_OVERDRAW) albedo = vec4(1.0 / 255.0);

    // All that shows of a cap is a sliver in the ground, so it is lit as ground.
    bool as_ground = VIEW == VIEW_SHADED && surface_is_cap();
    shape = (as_ground ? FACING_UP : surface_facing()) | surface_level() << 3;
}
