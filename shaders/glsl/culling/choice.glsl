// What a phase of culling chooses of each item of the draw list.
//
// A set of a node's 30 groups is a bit mask: six facings for each of the opaque quads, the caps,
// and the cut-out, glass and liquid quads. Caps are drawn with the opaque quads, so there are
// four batches, which are the components of a uvec4.

const uint GROUPS = 30;
const uint EVERY_LAYER = 0x1041041u;
const uint CAP_GROUPS = 63u << 6;
const uint OCCLUDING_GROUPS = (1u << 18) - 1;
const uint LIQUID_GROUPS = 63u << 24;
const uint INSTANCES_SHIFT = 16;

struct Choice {
    uint groups;
    uint fine_groups;
    uint first_cluster;
    uint counts;
};

layout(buffer_reference, std430) readonly buffer Items { uint at[]; };
layout(buffer_reference, std430) buffer Choices { Choice at[]; };

uint batch_of(uint group) {
    return max(group / 6, 1) - 1;
}

// The groups that an item of the draw list has in use.
uint listed_groups(uint item) {
    return ~CAP_GROUPS | (item & 63u) << 6;
}

uint facing_bits(bvec3 negative, bvec3 positive) {
    uvec3 bits = (uvec3(negative) | uvec3(positive) << 1) << uvec3(0, 2, 4);
    return bits.x | bits.y | bits.z;
}
