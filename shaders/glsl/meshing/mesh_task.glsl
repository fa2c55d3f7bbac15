// What a meshing workgroup is given, and what it reports. One workgroup makes the faces of one
// class of one node across one axis: up to four groups, the two facings and then their caps.

#include "shared/facing.glsl"
#include "shared/node.glsl"

layout(local_size_x = MESH_GROUP) in;

const uint ROWS = 32 * 32;
const uint PADDED = 34;

struct MeshNode { MeshNode_MEMBERS };

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer PackedNode {
    MeshNode head;
    uint words[];
};

struct MeshTask { MeshTask_MEMBERS };

struct MeshReport { MeshReport_MEMBERS };

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Tasks { MeshTask at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) writeonly buffer Reports { MeshReport at[]; };

layout(push_constant) uniform MeshPush { MeshPush_MEMBERS } push;

#define TASK push.tasks.at[gl_WorkGroupID.y]

// These are the same in every invocation of a workgroup, so a barrier may depend on them.
PackedNode node;
uint axis, cell_class, group_count;
uint planes_at, plane_rows;
// The rows that the planes hold.
uvec2 held_y;
// The index planes to read: none where the class has only one material.
uint material_planes;
bool shaded;

// For each group, its rows that have faces, and its quads.
shared uint queued[4], found[4];
shared uint refused;

// A barrier must follow before anything is added to the report.
void begin_task() {
    node = TASK.node;
    axis = gl_WorkGroupID.x;
    cell_class = TASK.cell_class;
    group_count = cell_class == CLASS_OPAQUE && node.head.caps != 0 ? 4 : 2;
    planes_at = node.head.planes_at;
    held_y = uvec2(node.head.first_y, node.head.last_y);
    plane_rows = 32 * (held_y.y + 1 - held_y.x);
    material_planes = node.head.class_sizes[cell_class] > 1 ? node.head.plane_count : 0;
    shaded = cell_class < CLASS_GLASS && node.head.ao != 0;
    if (gl_LocalInvocationIndex < 4) queued[gl_LocalInvocationIndex] = found[gl_LocalInvocationIndex] = 0;
    if (gl_LocalInvocationIndex == 0) refused = 0;
}

// A barrier must come between the last addition to the report and this.
void end_task() {
    uint report = 3 * gl_WorkGroupID.y + axis, n = gl_LocalInvocationIndex;
    if (n < 4) push.reports.at[report].found[n] = found[n];
    if (n == 0) push.reports.at[report].refused = refused;
}

// Where a plane holds the chunk's row 32 y + z.
uint held_row(uint row) {
    return 32 * (clamp(row >> 5, held_y.x, held_y.y) - held_y.x) + (row & 31u);
}

// Groups 0 and 2 face along the negative axis, and groups 1 and 3 along the positive.
uint side_of(uint group) {
    return group & 1u;
}

bool is_cap(uint group) {
    return group >= 2;
}
