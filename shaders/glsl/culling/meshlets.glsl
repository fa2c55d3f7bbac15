// Finds the quads of a meshlet, among the commands that write_commands.comp has cut into meshlets.

struct Meshlet {
    uint instance;      // the instance of the original command
    uint first_quad;
    uint quads;
};

Meshlet find_meshlet(uint batch, uint number) {
    uvec2 range = push.counters.spills[batch].xy;
    while (range.y - range.x > 1) {
        uint middle = (range.x + range.y) / 2;
        range = push.commands.at[middle].first_index <= number ? uvec2(middle, range.y) : uvec2(range.x, middle);
    }
    DrawCommand command = push.commands.at[range.x];
    uint within = number - command.first_index, meshlets = max(meshlets_of(command.index_count / 6), 1), skipped = within % meshlets * MESHLET_QUADS;
    return Meshlet(command.first_instance + within / meshlets, command.vertex_offset / 4 + skipped, min(command.index_count / 6 - skipped, MESHLET_QUADS));
}

// For a spilled command, replaces a vertex shader's instance and quad with those of the original
// command. Returns false for the padding quads of a command's last meshlet, which must draw
// nothing.
bool find_spilled(inout uint instance, inout uint quad) {
    if (instance < SPILLED_INSTANCE) return true;
    Meshlet meshlet = find_meshlet(quad / MESHLET_QUADS, instance - SPILLED_INSTANCE);
    uint within = quad % MESHLET_QUADS;
    instance = meshlet.instance;
    quad = meshlet.first_quad + min(within, meshlet.quads - 1);
    return within < meshlet.quads;
}
