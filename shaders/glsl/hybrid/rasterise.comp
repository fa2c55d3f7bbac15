// An invocation culls one cluster, and rasterises its small quads by meeting each sample's ray with
// their plane. It lists the others for the multi-draw: large, cut-out and textured ones.

#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#include "culling/cluster_test.glsl"
#include "culling/outline.glsl"
#include "hybrid/fragments.glsl"

#define VARYING(at, part, kind)
#include "surfaces/face.glsl"
#include "surfaces/albedo.glsl"

// The most samples in the bounds of a quad that is rasterised here.
layout(constant_id = WAY_ID) const uint MOST_PIXELS = 1;

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Fragments { uint64_t at[]; };

// Whether it wrote any. The quad has the varyings of its face.
bool rasterise(Lens lens, Outline quad, uint shape) {
    uint axis = (shape >> QUAD_FACING_SHIFT & 7u) >> 1;
    vec2 first_cell = vec2(unpack_cell(shape).xy), cells = vec2(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1);
    vec2 per_size = 1.0 / (quad.high.xy - quad.low.xy), at = vec2(0.0);
    vec3 colour = unpackUnorm4x8(average_colour).rgb;
    bool has_written = false;
    for (float left = quad.count.x * quad.count.y; left > 0.0; left--) {
        vec3 ray = lens.to_ray * vec3(quad.first + at, 1.0);
        float distance = quad.low.z / ray.z;
        uvec2 pixel = uvec2(quad.first + at);
        quad_place = (ray.xy * distance - quad.low.xy) * per_size;
        if (quad_place == clamp(quad_place, 0.0, 1.0) && distance > 0.0 && !is_faded_out(pixel)) {
            tile_place = on_tile(axis, to_xyz(axis, vec3(first_cell + quad_place * cells, 0.0)));
            uvec2 fragment = pack_fragment(frame.near_blocks / distance, surface_shape(), albedo_of(colour, false));
            atomicMax(Fragments(frame.way_buffer).at[fragment_index(pixel)], packUint2x32(fragment));
            has_written = true;
        }
        at = next_sample(at, quad);
    }
    return has_written;
}

// Returns the bits of the quads that are left to the multi-draw.
uint draw(Cluster cluster, uint level_word, inout uint in_compute) {
    Words mesh = push.nodes.at[cluster.slot].mesh;
    ivec3 origin = push.nodes.at[cluster.slot].origin;
    uint format = push.nodes.at[cluster.slot].format, level = level_of(level_word), left = 0;
    Lens lens = lens_of(cluster.group % 6, origin, level);
    // A frozen camera culls, and another draws.
    bool is_plain = batch_of(cluster.group) == 0 && push.phase != PHASE_FROZEN;
    for (uint n = 0; n < cluster.quads; n++) {
        uvec2 words = load_quad(mesh, format, cluster.first_quad + n);
        Outline quad = outline_of(lens, words.x);
        float samples = quad.count.x * quad.count.y;
        if (quad.is_known ? samples == 0.0 : quad.is_culled) continue;
        describe_face(words, origin, level, window_of(level_word));
        bool is_textured = (VIEW == VIEW_SHADED || VIEW == VIEW_ALBEDO) && level == 0 && frame.materials.at[surface_material()].tiles != NO_TILES;
        if (!quad.is_known || !is_plain || is_textured || samples > float(MOST_PIXELS)) left |= 1u << n;
        else if (lens.is_positive == (quad.low.z < 0.0)) in_compute += uint(rasterise(lens, quad, words.x));
    }
    return left;
}

void main() {
    uint level_word = 0, left = 0, tested = 0, in_compute = 0;
    Cluster cluster = Cluster(0, 0, 0, 0, 0, 0);
    if (gl_GlobalInvocationID.x < push.list.head.clusters) {
        cluster = find_cluster(gl_GlobalInvocationID.x);
        level_word = push.nodes.at[cluster.slot].level;
        if (is_drawn_whole(cluster, level_of(level_word))) {
            tested = cluster.quads;
            left = draw(cluster, level_word, in_compute);
        }
    }
    list_quads(cluster, level_of(level_word), left, tested, in_compute);
}
