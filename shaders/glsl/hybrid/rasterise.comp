// The software rasteriser. An invocation culls one cluster. Teams then draw the small quads, by
// intersecting each sample's ray with their planes. The other quads are listed for the multi-draw.

#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#include "culling/cluster_test.glsl"
#include "culling/outline.glsl"
#include "culling/teams.glsl"
#include "hybrid/fragments.glsl"

#define VARYING(at, part, kind)
#include "surfaces/face.glsl"
#include "surfaces/albedo.glsl"

// The most samples in the bounds of a quad that is rasterised here.
layout(constant_id = PATH_ID) const uint MOST_PIXELS = 1;

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Fragments { uint64_t at[]; };

// The texture coordinates of a point on a face, which is given in cells along u and v.
vec2 uv_on_tile(vec2 uv) {
    uint axis = surface_facing() >> 1;
    return on_tile(axis, to_xyz(axis, vec3(uv, 0.0)));
}

// Rasterises one quad, and returns whether it wrote a fragment. `describe_face` must have set the
// varyings.
bool rasterise(Projection projection, Outline quad, uint shape, const bool has_texture) {
    vec2 first_cell = vec2(unpack_cell(shape).xy), cells = vec2(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1);
    vec2 centre = 0.5 * (quad.low.xy + quad.high.xy), size = cells * float(1u << projection.level), at = vec2(0.0);
    bool has_written = false;
    for (float left = quad.count.x * quad.count.y; left > 0.0; left--) {
        vec3 ray = projection.to_ray * vec3(quad.first + at, 1.0), colour = unpackUnorm4x8(average_colour).rgb;
        float depth = quad.low.z / ray.z;
        uvec2 pixel = uvec2(quad.first + at);
        // The outline is grown by the margin of the farthest corner, which is too much for a near
        // edge.
        vec2 grown_size = size + 2.0 * growth(vec3(ray.xy * depth, quad.low.z), depth);
        quad_place = (ray.xy * depth - centre) / grown_size + 0.5;
        if (quad_place == clamp(quad_place, 0.0, 1.0) && depth > 0.0 && !is_faded_out(pixel)) {
            tile_place = uv_on_tile(first_cell + quad_place * cells);
            if (has_texture) {
                vec2 by_x = uv_on_tile((projection.to_ray[0].xy - ray.xy * projection.to_ray[0].z / ray.z) * depth);
                vec2 by_y = uv_on_tile((projection.to_ray[1].xy - ray.xy * projection.to_ray[1].z / ray.z) * depth);
                colour = tinted(textureGrad(tiles, vec3(tile_place, surface_tile()), by_x * render_scale(), by_y * render_scale()), length(ray) * depth).rgb;
            }
            uvec2 fragment = pack_fragment(frame.near_blocks / depth, surface_shape(), albedo_of(colour, false));
            atomicMax(Fragments(push.path_buffer).at[pixel_index(ivec2(pixel))], packUint2x32(fragment));
            has_written = true;
        }
        at = next_sample(at, quad);
    }
    return has_written;
}

// Draws small quads. Returns the quads that are left to the multi-draw, those that wrote a fragment, and
// the textured ones. Those are drawn only by a second visit, `with_textures`, which most clusters skip.
uvec3 visit_share(Share share, const bool with_textures) {
    Words mesh = push.nodes.at[share.slot].mesh;
    ivec3 origin = push.nodes.at[share.slot].origin;
    uint format = push.nodes.at[share.slot].format, level_word = push.nodes.at[share.slot].level, level = level_of(level_word);
    Projection projection = projection_of(share.group % FACINGS, origin, level);
    // While culling is frozen, this shader has the wrong camera for drawing.
    bool is_plain = batch_of(share.group) == 0 && push.phase != PHASE_FROZEN;
    uvec3 found = uvec3(0);
    for (; share.bits != 0; share.bits = without_lowest(share.bits, TEAM)) {
        uint n = findLSB(share.bits);
        uvec2 words = load_quad(mesh, format, share.first_quad + n);
        Outline quad = outline_of(projection, words.x);
        float samples = quad.count.x * quad.count.y;
        if (quad.is_known ? samples == 0.0 : quad.is_culled) continue;
        describe_face(words, origin, level, window_of(level_word));
        if (!quad.is_known || !is_plain || samples > float(MOST_PIXELS)) found.x |= 1u << n;
        else if (!with_textures && is_textured()) found.z |= 1u << n;
        else if (projection.is_positive == (quad.low.z < 0.0)) found.y |= uint(rasterise(projection, quad, words.x, with_textures)) << n;
    }
    return found;
}

void main() {
    Cluster cluster = own_cluster();
    uint tested = is_solid(cluster) && is_drawn_whole(cluster) ? all_quads(cluster) : 0;
    uvec3 found = visit_in_teams(cluster, tested, false);
    found |= visit_in_teams(cluster, found.z, true);
    uint left = is_solid(cluster) ? found.x : all_quads(cluster);
    keep_quads(cluster, left, bitCount(left), bitCount(tested), bitCount(found.y));
}
