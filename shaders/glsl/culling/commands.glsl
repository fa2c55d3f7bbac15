// Indirect draw commands, and the counters of culling.

struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
};

struct CullStats { CullStats_MEMBERS };

layout(buffer_reference, std430) buffer Commands { DrawCommand at[]; };
layout(buffer_reference, std430) buffer CullCounters { CullCounters_MEMBERS };

// Stands for the first entry of a batch that is not drawn from the quad list.
const uint NOT_LISTED = ~0u;

uint meshlets_of(uint quads) {
    return (quads + MESHLET_QUADS - 1) / MESHLET_QUADS;
}
