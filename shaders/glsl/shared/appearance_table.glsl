// The hash table of the drawn nodes' appearance maps. It is at most half full, and is probed linearly.

#ifndef APPEARANCE_TABLE
#define APPEARANCE_TABLE

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer MapWords { uint at[]; };

struct AppearanceEntry { AppearanceEntry_MEMBERS };

layout(buffer_reference, std430) buffer AppearanceTable { AppearanceEntry at[]; };

// The first entry to probe for the node that holds `block`, and the node's fingerprint. The two are
// independent hashes, so nodes are told apart by about 48 bits.
uvec2 appearance_hashes(ivec3 block, uint level, uint entries) {
    uvec3 node = uvec3(block >> min(level + CELL_BITS, 31));
    uvec2 bits = node.x * uvec2(0x9e3779b1u, 0x7feb352du) + node.y * uvec2(0x85ebca77u, 0x846ca68bu)
        + node.z * uvec2(0xc2b2ae3du, 0x2c1b3c6du) + level * uvec2(0x27d4eb2fu, 0x297a2d39u);
    uint first, low;
    umulExtended((bits.x ^ bits.x >> 15) * 0x165667b1u, entries, first, low);
    return uvec2(first, max(bits.y, 1));
}

uint next_entry(uint entry, uint entries) {
    return entry + 1 == entries ? 0 : entry + 1;
}

#endif
