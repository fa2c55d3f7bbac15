// Counts the quads of each group of a node, so that the CPU can find room for them.

#include "meshing/mesh_runs.glsl"

void main() {
    begin_task();
    load_cells();
    for (uint group = 0; group < group_count; group++) find_runs(group);
    end_task();
}
