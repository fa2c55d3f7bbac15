// The ambient occlusion (AO) of a hit, from the opaque cells around it. No tree stores any.

// Which of the `wanted` cells are opaque, in the 3 x 3 window around the block `front`. Cell (u, v) is
// bit u + 3 v. The search reuses the ray and the cursor, and crosses into neighbouring nodes.
uint opaque_window(ivec3 front, uint axis, uint level, uint wanted) {
    ivec3 along_u = ivec3(to_xyz(axis, vec3(1, 0, 0))) << level, along_v = ivec3(to_xyz(axis, vec3(0, 1, 0))) << level;
    uvec3 corner = uvec3(front - along_u - along_v) + BIAS, last;
    uint window = 0;
    ray.mirror = uvec3(0);
    while (wanted != 0) {
        int first = findLSB(wanted);
        ray.block = corner + uvec3(first % 3 * along_u + first / 3 * along_v);
        uint entry = locate(CLASS_OPAQUE);
        if (entry != 0) open_leaf(entry, CLASS_OPAQUE);
        for (uint left = wanted; left != 0; left &= left - 1) {
            int n = findLSB(left);
            ray.block = corner + uvec3(n % 3 * along_u + n / 3 * along_v);
            if (parting_bit(ray.block, cursor.block) >= int(cursor.bit)) continue;
            wanted &= ~(1u << n);
            if (entry != 0 && is_filled(last)) window |= 1u << n;
        }
    }
    return window;
}

// Adds AO to the quad of the face through which the ray entered its cell. This ends the ray.
uvec2 with_occlusion(uvec2 quad) {
    uint facing = facing_entered(), axis = ray.axis, level = leaf.level;
    bool has_corners = level < frame.ao_levels;
    uint below = axis == 0 ? 1u << 3 : 1u << 1, beside = 0xaau;
    uint wanted = !uses(TECHNIQUE_AO) ? 0 : has_corners ? 0x1efu : axis == 1 ? beside : below;
    ivec3 centre = (world_block() >> level << level) + (1 << level >> 1);
    uint window = opaque_window(centre + (ivec3(normal_of(facing)) << level), axis, level, wanted);

    // Coarse levels get an estimate that falls with a quad's size. A cell at the foot of a step counts as
    // a whole quad, and any other as part of a large one, which gives the same mean.
    if (!has_corners) return uvec2(quad.x | (window != 0 ? 0 : pack_cell(uvec3(LAST_CELL, LAST_CELL, 0)) << QUAD_WIDTH_SHIFT), quad.y);
    uvec4 by_u = uvec4(window) >> uvec4(3, 5, 3, 5) & 1u, by_v = uvec4(window) >> uvec4(1, 1, 7, 7) & 1u;
    uvec4 corners = by_u + by_v + (uvec4(window) >> uvec4(0, 2, 6, 8) & 1u | by_u & by_v) << uvec4(0, 2, 4, 6);
    return uvec2(quad.x, quad.y | (corners.x | corners.y | corners.z | corners.w) << QUAD_AO_SHIFT);
}
