// Indirect commands, and what culling counts.

struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
};

struct Funnel {
    uint quads_listed;
    uint quads_in_range;
    uint quads_in_frustum;
    uint quads_facing;
    uint quads_drawn;
    uint commands;
    uint shadow_quads;
    uint quads_tested;
    uint shadow_commands;
    uint mesh_workgroups;
    uint quads_in_compute;
};

layout(buffer_reference, std430) buffer Commands { DrawCommand at[]; };
layout(buffer_reference, std430) buffer Tally {
    uvec4 commands;
    uint draw_counts[4];
    uvec4 phase_commands[PHASES];
    uvec4 spills[4];
    uvec4 chunk_workgroups[4];
    Funnel funnel;
    uint spilled_commands;
    uint level_quads[LEVELS];
};

// The chunks of one instance of a command.
uint chunks_of(DrawCommand command) {
    return (command.index_count / 6 + CHUNK_QUADS - 1) / CHUNK_QUADS;
}
