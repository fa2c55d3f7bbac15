// What every shader of a phase of culling reads from its push constants.

uint quads_in_group(uint slot, uint group) {
    return push.nodes.at[slot].counts[group >> 1] >> (16 * (group & 1u)) & 0xffffu;
}

uint chosen_groups(Choice choice) {
    return (choice.groups | choice.fine_groups) & GROUP_BITS;
}

bool is_fine() {
    return push.list_room != 0;
}

// 1 in the component of `batch`, and 0 in the others.
uvec4 in_batch(uint batch) {
    return uvec4(equal(uvec4(batch), uvec4(0, 1, 2, 3)));
}
