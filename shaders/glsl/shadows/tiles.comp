// Decides what each tile needs in this frame: nothing, deeper casters, or to be cleared first.

#include "shadows/cache.glsl"

PUSH_CONSTANTS(ShadowCachePush)
layout(local_size_x = SHADOW_TILES) in;

// The rank of the deepest point in view under a tile. It stands in for receivers when occlusion
// culling is off.
uint rank_in_view(uint cascade, ivec2 tile) {
    Cascade own = frame.cascades[cascade];
    vec2 centre = ((vec2(tile + own.window) + 0.5) * tile_texels() - own.eye_place.xy) * own.texel_blocks;
    float radius = (0.71 * tile_texels() + 1.5 * float(LOOKUP_TEXELS)) * own.texel_blocks;
    // The tile's column is a line along the sun's direction. `span` is the part of that line in
    // view.
    vec2 span = (1.02 * cascade_reach(cascade) + radius) * vec2(-1.0, 1.0);
    for (uint n = 0; n < FRUSTUM_PLANES && uses(TECHNIQUE_FRUSTUM); n++) {
        vec3 inwards = normalize(frustum_plane(n)) * shadow_axes();
        float room = dot(inwards.xy, centre) + radius;
        if (inwards.z >= 0.0) span.x = max(span.x, -room / max(inwards.z, 1e-9));
        else span.y = min(span.y, -room / inwards.z);
    }
    return span.x <= span.y ? rank_of(own.eye_place.z + (span.x - own.texel_blocks) / own.depth_blocks) : 0;
}

void main() {
    uint cascade = gl_WorkGroupID.y;
    ivec2 tile = ivec2(gl_LocalInvocationIndex, gl_WorkGroupID.x), place = tile + frame.cascades[cascade].window;
    uint index = tile_index(cascade, tile), word = row_index(cascade, tile.y) + tile.x / 32, bit = 1u << tile.x % 32;
    uint held = uint(place.x) & 0xffffu | uint(place.y) << 16;
    bool is_lost = (push.lost_cascades >> cascade & 1u) != 0;
    bool is_kept = !is_lost && push.tiles.at[index].held == held && (push.marks.are.stale_rows[word] & bit) == 0;
    uint before = is_kept ? push.tiles.at[index].rank : 0;
    uint wanted = uses(TECHNIQUE_OCCLUSION) ? push.marks.are.wanted[index] : rank_in_view(cascade, tile);
    push.tiles.at[index] = Tile(held, before, max(before, wanted));

    if (index == 0) {
        push.marks.are.clear_command[0] = 6;
        push.marks.are.clear_commands = 1;
    }
    if (wanted <= before) return;
    atomicOr(push.marks.are.dirty_rows[word], bit);
    atomicMax(push.marks.are.deepest[cascade], wanted);
    if (before == 0 && push.lost_cascades != ~0u) push.marks.are.cleared[atomicAdd(push.marks.are.clear_command[1], 1)] = index;
}
