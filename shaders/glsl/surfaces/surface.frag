// Writes what lighting needs to know of the nearest surface: see lighting/gbuffer.glsl.

#include "surfaces/surface.glsl"

layout(constant_id = CUTOUT_ID) const bool CUTOUT = false;
layout(constant_id = LIQUID_ID) const bool LIQUID = false;
layout(constant_id = FADE_ID) const bool FADE = true;

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

// Bilinear in the four corners, so that it cannot depend on the quad's diagonal.
float ao() {
    vec4 corners = vec4(uvec4(material_and_ao) >> QUAD_AO_SHIFT + uvec4(0, 2, 4, 6) & 3u) / 3.0;
    vec2 rows = mix(corners.xz, corners.yw, quad_place.x);
    return mix(rows.x, rows.y, quad_place.y) + surface_even_ao();
}

// A canopy is crowns and the shade between them. A larger cell holds more, so cells differ less.
float crowns() {
    uvec2 cell = uvec2(ivec2(floor(tile_place))) & 63u;
    float luck = float(scramble(average_colour ^ cell.x ^ cell.y << 8) >> 24) / 255.0 - 0.5;
    return 1.04 + 0.5 * luck * inversesqrt(float(max(surface_level(), 3) - 2));
}

void main() {
    vec4 colour = surface_colour();
    if (CUTOUT && colour.a < 0.5 || FADE && is_faded_out()) discard;
    bool is_canopy = VIEW == VIEW_SHADED && !LIQUID && average_colour >> 24 != 0;
    if (is_canopy) colour.rgb *= crowns();
    albedo = vec4(VIEW == VIEW_QUADS ? unpackUnorm4x8(average_colour).rgb : colour.rgb, (2.0 * round(127.0 * ao()) + float(CUTOUT || is_canopy)) / 255.0);
    if (LIQUID) albedo.a = unpackUnorm4x8(average_colour).a;
    if (VIEW == VIEW_OVERDRAW) albedo = vec4(1.0 / 255.0);
    shape = surface_shape();
}
