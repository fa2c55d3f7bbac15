// The colour, ambient occlusion (AO) and cross-fade of one pixel of a quad, from the varyings.

#include "surfaces/dither.glsl"

// Whether the pixel's dither threshold lies outside the node's fade window.
bool is_faded_out(uvec2 pixel) {
    uint threshold = fade_threshold(pixel);
    return threshold < surface_window().x || threshold >= surface_window().y;
}

layout(binding = BINDING_TILES) uniform sampler2DArray tiles;

// Only level 0 is textured. Coarse cells have their material's average colour.
bool is_textured() {
    return surface_level() == 0 && frame.materials.at[surface_material()].tiles != NO_TILES;
}

uint surface_tile() {
    uint facing = surface_facing();
    return frame.materials.at[surface_material()].tiles >> TILE_BITS * (facing == FACING_UP ? 0 : facing == FACING_DOWN ? 2 : 1) & (1u << TILE_BITS) - 1;
}

// A tinted texel as sRGB and alpha. In the unlit views, textures fade to their average colour
// before level 1 begins, so that no ring shows.
vec4 tinted(vec4 texel, float distance) {
    vec3 srgb = to_srgb(texel.rgb * frame.materials.at[surface_material()].tint);
    float far = VIEW == VIEW_SHADED ? 0.0 : smoothstep(0.4, 1.0, distance / frame.detail_blocks);
    return vec4(mix(srgb, unpackUnorm4x8(average_colour).rgb, far), texel.a);
}

// AO is interpolated bilinearly from the four corners, so that it cannot depend on the quad's
// diagonal.
float ao() {
    vec4 corners = vec4(uvec4(material_and_ao) >> QUAD_AO_SHIFT + uvec4(0, 2, 4, 6) & 3u) / 3.0;
    vec2 rows = mix(corners.xz, corners.yw, quad_place.x);
    return mix(rows.x, rows.y, quad_place.y) + surface_even_ao();
}

// A random brightness for each cell of a canopy, which suggests crowns and the shade between them.
// Larger cells average more crowns, so they vary less.
float crowns() {
    uvec2 cell = uvec2(ivec2(floor(tile_place))) & 63u;
    float luck = float(scramble(average_colour ^ cell.x ^ cell.y << 8) >> 24) / 255.0 - 0.5;
    return 1.04 + 0.5 * luck * inversesqrt(float(max(surface_level(), 3) - 2));
}

// Encodes a solid surface's colour and AO for the G-buffer. lighting/gbuffer.glsl decodes them.
vec4 albedo_of(vec3 colour, bool is_cutout) {
    if (VIEW == VIEW_OVERDRAW) return vec4(1.0 / 255.0);
    bool is_canopy = VIEW == VIEW_SHADED && average_colour >> 24 != 0;
    if (is_canopy) colour *= crowns();
    if (VIEW == VIEW_QUADS) colour = unpackUnorm4x8(average_colour).rgb;
    return vec4(colour, (2.0 * round(127.0 * ao()) + float(is_cutout || is_canopy)) / 255.0);
}

// Encodes a liquid surface's colour, and the true depth under a coarse one, for the G-buffer.
vec4 liquid_albedo_of(vec3 colour) {
    if (VIEW == VIEW_OVERDRAW) return albedo_of(colour, false);
    vec4 average = unpackUnorm4x8(average_colour);
    return vec4(VIEW == VIEW_QUADS ? average.rgb : colour, average.a);
}
