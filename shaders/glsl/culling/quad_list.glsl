// The quad list: the quads that fine culling kept in the latest phase. An entry is a mesh slot and
// a quad's number in that mesh. If the list overflows, the phase draws whole groups instead.

// The bits of an entry from this one up are not the quad's number. For a shadow caster they hold
// the part of a window to draw into, and for a mesh shader the number of quads in the cluster.
const uint LISTED_PART_SHIFT = 24;

struct ListHead { ListHead_MEMBERS };

layout(buffer_reference, std430) buffer QuadList { ListHead head; uvec2 at[]; };
