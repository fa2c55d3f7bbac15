// Finds the ray's block in the cut: the pointer octree over the drawn nodes, which cut.rs describes.
// The cursor climbs by parent pointers, so it needs no stack.

struct Cursor {
    uint branch;
    uint bit;       // each child of the branch is 2 to this power blocks wide
    uvec3 block;    // a block within the branch, not mirrored
} cursor;

// Puts the cursor on the branch that holds the eye.
void start_cursor() {
    cursor = Cursor(push.home_branch, push.home_bit, uvec3(frame.eye_block) + BIAS);
}

// The highest bit in which two blocks differ on any axis, or -1.
int parting_bit(uvec3 block, uvec3 other) {
    uvec3 differing = block ^ other;
    return findMSB(differing.x | differing.y | differing.z);
}

// The last block of the cursor's child that holds the ray.
uvec3 last_of_child() {
    return ray.block | (1u << cursor.bit) - 1;
}

// Moves the cursor to the ray's block. Returns the entry of the node there, or 0 if the cursor's child
// holds nothing of class `kind`.
uint locate(uint kind) {
    uvec3 block = ray.block ^ ray.mirror;
    for (int parting = parting_bit(block, cursor.block); int(cursor.bit) < parting; cursor.bit++) {
        cursor.branch = push.cut.at[BRANCH_WORDS * cursor.branch + BRANCH_PARENT];
    }
    cursor.block = block;
    uint table = cursor.branch, entry = 0;
    while (true) {
        uvec3 side = block >> cursor.bit & 1u;
        uint index = (entry & ENTRY_IS_FORK) != 0 ? ray.threshold : side.x | side.y << 1 | side.z << 2;
        entry = push.cut.at[BRANCH_WORDS * table + index];
        entry *= entry >> kind & 1u;
        if ((entry & (ENTRY_IS_BRANCH | ENTRY_IS_FORK)) == 0) return entry;
        table = entry >> ENTRY_INDEX_SHIFT;
        if ((entry & ENTRY_IS_BRANCH) != 0) {
            cursor.branch = table;
            cursor.bit--;
        }
    }
}
