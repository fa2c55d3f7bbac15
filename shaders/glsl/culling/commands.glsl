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

// How many meshlets one instance of a command is cut into.
uint meshlets_of(DrawCommand command) {
    return (command.index_count / 6 + MESHLET_QUADS - 1) / MESHLET_QUADS;
}
