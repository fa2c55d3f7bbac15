// The quads that fine culling kept in the latest phase: each is its node's slot and its number.
// If `quads` is more than the room, the phase draws whole groups instead.

struct ListHead {
    uint workgroups[3];
    uint clusters;
    uint quads;
    uint level_quads[LEVELS];
};

layout(buffer_reference, std430) buffer QuadList { ListHead head; uvec2 at[]; };
