// What a phase of culling reads from its push constants, which are a CullPush or a CasterPush.

uint quads_in_group(uint slot, uint group) {
    return push.nodes.at[slot].counts[group >> 1] >> (16 * (group & 1u)) & 0xffffu;
}

uvec4 commands_of(Choice choice) {
    return uvec4(choice.counts) >> uvec4(0, 4, 8, 12) & 15u;
}

bool is_fine() {
    return push.list_room != 0;
}

// Whether this phase draws the quad list.
bool draws_list() {
    return is_fine() && push.list.head.overflowed == 0;
}
