// A ray's hit, which is a visibility buffer's entry: the face that the ray met, as a quad of one cell.

#define VARYING(at, part, kind)
#include "surfaces/face.glsl"
#include "surfaces/albedo.glsl"

// The depth of a ray that met nothing.
const float MISSED = 1e30;
// The shape of a ray that ran out of steps, and the colour that it shows.
const uint EXHAUSTED = ~0u;
const vec3 EXHAUSTED_COLOUR = vec3(1.0, 0.0, 1.0);

struct Hit {
    float depth;    // along the view, in blocks
    uint slot;
    bool is_cutout;
    uint steps;     // of the pixel's rays in this layer of the G-buffer
    uvec2 quad;
};

uvec4 pack_hit(Hit hit) {
    return uvec4(floatBitsToUint(hit.depth), hit.slot << 9 | uint(hit.is_cutout) << 8 | min(hit.steps, 255), hit.quad);
}

Hit unpack_hit(uvec4 words) {
    return Hit(uintBitsToFloat(words.x), words.y >> 9, (words.y >> 8 & 1u) != 0, words.y & 255u, words.zw);
}

// Sets the varyings for a hit of the ray through `pixel`, and returns its colour as sRGB and alpha.
vec4 hit_colour(Hit hit, ivec2 pixel) {
    ivec3 origin = push.nodes.at[hit.slot].origin;
    uint level = level_of(push.nodes.at[hit.slot].level);
    describe_face(hit.quad, origin, level, uvec2(0, FADE_FRAMES));
    uint axis = surface_facing() >> 1;
    vec3 direction = ray_through(pixel), first = vec3(unpack_cell(hit.quad.x));
    vec3 cell = to_uvw(axis, (direction * hit.depth - position_of(origin)) / float(1u << level));
    quad_place = clamp(cell.xy - first.xy, 0.0, 0.9999);
    tile_place = on_tile(axis, to_xyz(axis, first + vec3(quad_place, 0.0)));
    if (!is_textured()) return vec4(unpackUnorm4x8(average_colour).rgb, 1.0);

    // Ray differentials: how far the next pixels' rays meet the face's plane from this one.
    vec3 by_x = 2.0 / float(frame.size.x) * frame.right, by_y = -2.0 / float(frame.size.y) * frame.up;
    vec3 slide = direction / to_uvw(axis, direction).z;
    by_x = (by_x - slide * to_uvw(axis, by_x).z) * hit.depth;
    by_y = (by_y - slide * to_uvw(axis, by_y).z) * hit.depth;
    vec4 texel = textureGrad(tiles, vec3(tile_place, surface_tile()), on_tile(axis, by_x) * render_scale(), on_tile(axis, by_y) * render_scale());
    return tinted(texel, length(direction) * hit.depth);
}
