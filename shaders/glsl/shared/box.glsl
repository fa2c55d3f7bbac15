// The bounding boxes of nodes and clusters.

struct Box {
    vec3 low;
    vec3 high;
};

// The eye-relative box of the cells whose first and last are packed in `bounds`.
Box box_of(ivec3 origin, uint level, uint bounds) {
    vec3 low = position_of(origin + ivec3(unpack_cell(bounds) << level));
    return Box(low, position_of(origin + ivec3(unpack_cell(bounds >> 3 * CELL_BITS) + 1 << level)));
}

bool is_in_range(Box box) {
    return length(max(max(box.low, -box.high), 0.0)) <= frame.distance_blocks;
}
