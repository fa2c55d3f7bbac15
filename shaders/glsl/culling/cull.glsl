// What the two culling shaders share. One invocation handles one item of the draw list.
//
// A set of a node's 30 groups is a bit mask: six facings for each of the opaque quads, the caps,
// and the cut-out, glass and liquid quads. Caps are drawn with the opaque quads, so there are
// four passes, which are the components of a uvec4.

#include "shared/frame.glsl"
#include "shadows/cascades.glsl"
#include "shared/node.glsl"
#include "culling/pyramid.glsl"
#include "shadows/receivers.glsl"

layout(local_size_x = CULL_GROUP) in;

const uint GROUPS = 30;
const uint EVERY_LAYER = 0x1041041u;
const uint CAP_GROUPS = 63u << 6;
const uint OCCLUDING_GROUPS = (1u << 18) - 1;
const uint LIQUID_GROUPS = 63u << 24;

struct Choice {
    uint groups;
    uint commands;    // how many those make in each pass, a byte apiece
};

struct Funnel {
    uint quads_listed;
    uint quads_in_range;
    uint quads_in_frustum;
    uint quads_facing;
    uint quads_drawn;
    uint commands;
    uint shadow_quads;
};

struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
};

layout(buffer_reference, std430) buffer Nodes { NodeRecord at[]; };
layout(buffer_reference, std430) readonly buffer Items { uint at[]; };
layout(buffer_reference, std430) buffer Choices { Choice at[]; };
layout(buffer_reference, std430) buffer GroupTotals { uvec4 at[]; };
layout(buffer_reference, std430) writeonly buffer Commands { DrawCommand at[]; };
layout(buffer_reference, std430) buffer Tally { uvec4 commands; Funnel funnel; uint level_quads[LEVELS]; };

PUSH_CONSTANTS(CullPush,
    uvec4 first_command;
    Nodes nodes;
    Items items;
    Choices choices;
    GroupTotals group_totals;
    Commands commands;
    Tally tally;
    Pyramid pyramid;
    Receivers receivers;
    uint item_count;
    uint phase;
)

uint pass_of(uint group) {
    return max(group / 6, 1) - 1;
}

uint quads_in_group(uint slot, uint group) {
    return push.nodes.at[slot].counts[group >> 1] >> (16 * (group & 1u)) & 0xffffu;
}

uvec4 four_bytes(uint bits) {
    return uvec4(bits) >> uvec4(0, 8, 16, 24) & 255u;
}

shared uvec4 sums[CULL_GROUP];

// The sum of `value` over this invocation and those before it. All must call it together.
// Afterwards the last of `sums` is the workgroup's total.
uvec4 running_sum(uvec4 value) {
    uint lane = gl_LocalInvocationIndex;
    for (uint reach = 1; reach < CULL_GROUP; reach *= 2) {
        barrier();
        sums[lane] = value;
        barrier();
        if (lane >= reach) value += sums[lane - reach];
    }
    barrier();
    sums[lane] = value;
    barrier();
    return value;
}
