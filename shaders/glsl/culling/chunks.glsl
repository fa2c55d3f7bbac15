// Finding the quads of a chunk among the commands that cull_fit.comp has numbered.

struct Chunk {
    uint instance;      // as its command would have drawn it
    uint first_quad;
    uint quads;
};

Chunk find_chunk(uint batch, uint number) {
    uvec2 range = push.tally.spills[batch].xy;
    while (range.y - range.x > 1) {
        uint middle = (range.x + range.y) / 2;
        range = push.commands.at[middle].first_index <= number ? uvec2(middle, range.y) : uvec2(range.x, middle);
    }
    DrawCommand command = push.commands.at[range.x];
    uint within = number - command.first_index, chunks = max(chunks_of(command), 1), skipped = within % chunks * CHUNK_QUADS;
    return Chunk(command.first_instance + within / chunks, command.vertex_offset / 4 + skipped, min(command.index_count / 6 - skipped, CHUNK_QUADS));
}

// Turns the instance and the quad that a vertex shader was given into those of the command that it
// stands for. False for the spare quads of a command's last chunk, which must draw nothing.
bool find_spilled(inout uint instance, inout uint quad) {
    if (instance < SPILLED_INSTANCE) return true;
    Chunk chunk = find_chunk(quad / CHUNK_QUADS, instance - SPILLED_INSTANCE);
    uint within = quad % CHUNK_QUADS;
    instance = chunk.instance;
    quad = chunk.first_quad + min(within, chunk.quads - 1);
    return within < chunk.quads;
}
