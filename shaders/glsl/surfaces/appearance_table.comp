// Enters each drawn node that has an appearance map in the hash table.

#include "shared/node.glsl"

layout(local_size_x = CULL_GROUP) in;

layout(push_constant) uniform AppearancePush { AppearancePush_MEMBERS } push;

void main() {
    if (gl_GlobalInvocationID.x >= push.count) return;
    uint slot = push.items.at[gl_GlobalInvocationID.x] >> ITEM_SLOT_SHIFT;
    if (push.nodes.at[slot].has_appearance == 0) return;
    uvec2 hashes = appearance_hashes(push.nodes.at[slot].origin, level_of(push.nodes.at[slot].level), push.entries);
    uint entry = hashes.x;
    while (atomicCompSwap(push.table.at[entry].fingerprint, 0, hashes.y) != 0) entry = next_entry(entry, push.entries);
    push.table.at[entry].map = push.nodes.at[slot].appearance;
}
