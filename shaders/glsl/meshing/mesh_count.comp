// Counts the quads of each group of a node, so that the CPU can find room for them.

#include "meshing/mesh_runs.glsl"

void main() {
    begin_task();
    load_cells();
    for (uint group = 0; group < group_count; group++) {
        queue_rows(group);
        uint quads = 0;
        for (uint n = gl_LocalInvocationIndex, end = queued[group]; n < end; n += MESH_GROUP) {
            Row row = row_of(group, queue[n]);
            quads += bitCount(run_ends(row) & ~repeating_runs(group, queue[n], row));
        }
        if (quads != 0) atomicAdd(found[group], quads);
        barrier();
    }
    end_task();
}
