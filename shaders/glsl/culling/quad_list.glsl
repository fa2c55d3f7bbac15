// The quad list: the quads that fine culling kept in the latest phase, by batch and then in the order of the
// draw list. If the list overflows, the phase draws whole groups instead.
//
// Each workgroup of clusters is a "segment", and records its survivors as "runs" in no fixed order. Once
// every segment's size is known, list_quads.comp gives each quad its entry: its run, and its bit in that run.

const uint ENTRY_RUN_SHIFT = 5;
// From this bit up, the first quad of a shadow caster's run holds the part of a window to draw into.
const uint RUN_PART_SHIFT = 24;
const uint RUN_BATCH_SHIFT = 30;

struct ListHead { ListHead_MEMBERS };
struct Segment { Segment_MEMBERS };
struct Run { Run_MEMBERS };

layout(buffer_reference, std430) buffer PhaseHead { ListHead is; };
layout(buffer_reference, std430) buffer Runs { Segment segments[MAX_SEGMENTS]; Run at[]; };
layout(buffer_reference, std430) buffer QuadList { uint at[]; };

// The mesh slot and the quad's number that an entry of the quad list stands for.
uvec2 listed_quad(Runs runs, uint entry) {
    uint run = entry >> ENTRY_RUN_SHIFT;
    return uvec2(runs.at[run].slot, runs.at[run].first_quad + entry % CLUSTER_QUADS);
}

// SPIRV-Cross cannot translate a copy of a whole array through a device address to Metal.
#define BY_BATCH(array) uvec4(array[0], array[1], array[2], array[3])

// The first entry of each batch, given how many entries each has.
uvec4 batch_starts(uvec4 entries) {
    return uvec4(0, entries.x, entries.x + entries.y, entries.x + entries.y + entries.z);
}
