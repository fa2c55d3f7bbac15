// What a phase of culling chooses to draw of each item of the draw list.
//
// A mesh has 30 groups of quads: six facings in each of five layers (opaque, cap, cut-out, glass
// and liquid). A set of groups is a bit mask. Caps are drawn with the opaque quads, so the five
// layers make four batches, which are the components of a uvec4.

const uint EVERY_LAYER = ((1u << GROUPS) - 1) / ALL_FACINGS;    // multiplies a mask of facings into every layer
const uint CAP_GROUPS = ALL_FACINGS << FACINGS * LAYER_CAP;
const uint OCCLUDING_GROUPS = (1u << FACINGS * LAYER_GLASS) - 1;
const uint LIQUID_GROUPS = ALL_FACINGS << FACINGS * LAYER_LIQUID;

struct Choice { Choice_MEMBERS };

layout(buffer_reference, std430) readonly buffer Items { uint at[]; };
layout(buffer_reference, std430) buffer Choices { Choice at[]; };

uint batch_of(uint group) {
    return max(group / FACINGS, LAYER_CAP) - LAYER_CAP;
}

// A mask of the groups that an item uses: all but the caps that it does not need.
uint listed_groups(uint item) {
    return ~CAP_GROUPS | (item & ALL_FACINGS) << FACINGS * LAYER_CAP;
}

uint facing_bits(bvec3 negative, bvec3 positive) {
    uvec3 bits = (uvec3(negative) | uvec3(positive) << 1) << uvec3(0, 2, 4);
    return bits.x | bits.y | bits.z;
}
