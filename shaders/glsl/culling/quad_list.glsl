// The quads that fine culling kept in the latest phase: each is its node's slot and its number.
// If they overflow the list, the phase draws whole groups instead.

// Above a caster's number is the part of a window that it is drawn into.
const uint LISTED_PART_SHIFT = 24;

struct ListHead {
    uint workgroups[3];
    uint clusters;
    uint quads;
    uint overflowed;
    uint level_quads[LEVELS];
};

layout(buffer_reference, std430) buffer QuadList { ListHead head; uvec2 at[]; };
