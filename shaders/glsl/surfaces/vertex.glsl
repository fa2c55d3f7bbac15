// Transforms one corner of a quad for the main view.

#include "shared/corner.glsl"
#include "surfaces/face.glsl"

// Glass does not grow: where panes overlapped, they would tint twice.
layout(constant_id = GROW_ID) const bool GROW = true;

// A quad with all its corners here draws nothing.
const vec4 BEHIND_THE_EYE = vec4(0.0, 0.0, 0.0, -1.0);
// A quad that is thinner than this on screen is a sliver.
const float SLIVER_PIXELS = 1.0 / 16.0;
// A plane that is thinner than this on screen is not drawn. The growth of neighbouring quads covers
// the gap.
const float UNSEEN_PIXELS = 1.0 / 1024.0;

// Bounds the depth of a nearly edge-on quad, which spans `low` to `high`. `uv` is the vertex.
//
// Coverage comes from snapped vertices, so a quad can cover a pixel that lies just outside it. A
// rasteriser may then extrapolate the depth without bound. So a sliver takes its depth from the
// line between the two corners that bound it on screen. That line lies in the quad, and its depth
// does not change across the sliver. All four vertices decide alike.
vec4 steady_edge_on(vec4 clip, vec2 uv, vec3 low, vec3 high) {
    if (!is_edge_on(low, high)) return clip;

    float height = abs(low.z);
    float farthest = length(max(abs(low), abs(high)));
    float grown = GROW ? min(GROWTH_LIMIT * GROWTH_PIXELS * frame.pixel_size, GROWTH_SHARE) * farthest : 0.0;
    vec2 least = low.xy - grown, most = high.xy + grown;
    vec2 near = clamp(vec2(0.0), least, most);
    float plane_pixels = height / (max(length(near), frame.near_blocks) * frame.pixel_size);
    if (plane_pixels < UNSEEN_PIXELS) return BEHIND_THE_EYE;
    if (near == vec2(0.0) || plane_pixels * (1.0 - length(near) / farthest) > SLIVER_PIXELS) return clip;

    // The normal of the diagonal that faces the eye, or of the nearest side if the eye faces that.
    vec2 far = mix(most, least, lessThan(near, vec2(0.0)));
    vec2 normal = sign(near) * (most - least).yx;
    clip.z *= dot(normal, uv) / dot(normal, vec2(near.y == 0.0 ? near.x : far.x, near.y));
    return clip;
}

// Moves a liquid's face just beyond the near plane if the eye almost touches it. Otherwise the face
// would be clipped, and the bed would look dry. `height` is the distance from the eye to the face
// along `axis`. An eye exactly on a face counts as above it, as it does for immersion.
float beyond_near_plane(uint axis, float height) {
    float side = height > 0.0 ? 1.0 : -1.0;
    float reach = side * to_uvw(axis, frame.forward).z + abs(to_uvw(axis, frame.right).z) + abs(to_uvw(axis, frame.up).z);
    return side * max(abs(height), clamp(1.25 * reach * frame.near_blocks, frame.near_blocks, 0.5));
}

// Sets the varyings of a vertex of a node's quad, and returns its place in clip space.
vec4 shade_vertex(uint slot, uint quad, uint vertex) {
    Corner corner = pull_corner(push.nodes, slot, quad, vertex);
    describe_face(corner.quad, corner.origin, corner.level, corner.window);
    vec3 position = position_of(corner.block);
    if (LIQUID) {
        // A coarse cell of liquid ends at the true surface, wherever in the cell that is.
        int surface_y = frame.materials.at[surface_material()].surface_y;
        corner.low.y = min(corner.low.y, surface_y);
        corner.high.y = min(corner.high.y, surface_y);
        position.y = min(position.y, position_of(corner.high).y);
    }
    uint axis = corner.facing >> 1;
    vec3 uvw = to_uvw(axis, position);
    vec3 low = to_uvw(axis, position_of(corner.low)), high = to_uvw(axis, position_of(corner.high));
    if (LIQUID) uvw.z = low.z = high.z = beyond_near_plane(axis, uvw.z);
    if (GROW) uvw.xy += (corner.on_quad * 2.0 - 1.0) * growth(uvw, dot(position, frame.forward));
    tile_place = on_tile(axis, corner.cell);
    quad_place = corner.on_quad;
    return steady_edge_on(clip_of(to_xyz(axis, uvw)), uvw.xy, low, high);
}
