// Small-primitive culling of shadow casters. In light space a quad is a parallelogram, and most are smaller
// than a texel.

// The cross product of `edge` with each of four offsets.
vec4 crossed(vec2 edge, vec4 x, vec4 y) {
    return edge.x * y - edge.y * x;
}

// Whether a quad of the node at `origin` may cover the centre of a texel of a cascade.
bool may_cover_a_texel(uint cascade, ivec3 origin, uint level, uint shape) {
    uint facing = shape >> QUAD_FACING_SHIFT & 7u, axis = facing >> 1;
    float texel_blocks = frame.cascades[cascade].texel_blocks;
    vec2 radius = vec2(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1 << level) / 2.0;
    ivec3 low = origin + (ivec3(to_xyz(axis, vec3(unpack_cell(shape) + uvec3(0, 0, facing & 1u)))) << level);
    vec2 centre = place_of_block(cascade, low, to_xyz(axis, vec3(radius, 0.0))).xy - 0.5;
    radius = radius / texel_blocks + CASTER_GROWTH_TEXELS;
    vec3 by_x = to_uvw(axis, frame.shadow_x), by_y = to_uvw(axis, frame.shadow_y);
    vec2 along_u = vec2(by_x.x, by_y.x) * radius.x, along_v = vec2(by_x.y, by_y.y) * radius.y;

    // The margin allows for vertex snapping, and for rounding.
    float margin = frame.snap_pixels + 1e-6 * (2.0 * frame.shadow_texels + length(vec3(low - frame.cascades[cascade].anchor)) / texel_blocks);
    vec2 extent = abs(along_u) + abs(along_v) + margin, first = ceil(centre - extent) - centre;
    if (any(lessThanEqual(first + 2.0, extent))) return all(lessThanEqual(first, extent));

    // At most 2 by 2 texels lie in the bounds.
    vec4 x = first.x + vec4(0, 1, 0, 1), y = first.y + vec4(0, 0, 1, 1);
    float area = abs(along_u.x * along_v.y - along_u.y * along_v.x);
    vec4 outside = max(x - extent.x, y - extent.y);
    outside = max(outside, abs(crossed(along_u, x, y)) - area - margin * (abs(along_u.x) + abs(along_u.y)));
    outside = max(outside, abs(crossed(along_v, x, y)) - area - margin * (abs(along_v.x) + abs(along_v.y)));
    return any(lessThanEqual(outside, vec4(0.0)));
}
