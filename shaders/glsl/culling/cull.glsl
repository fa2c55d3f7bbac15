// What the shaders that turn the draw list into commands share.

#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shared/node.glsl"
#include "culling/choice.glsl"
#include "culling/commands.glsl"
#include "culling/pyramid.glsl"
#include "culling/quad_list.glsl"
#include "shadows/tables.glsl"

// The state of a node before this phase lies above its fine groups.
const uint GROUP_BITS = (1u << GROUPS) - 1;

layout(buffer_reference, std430) buffer GroupTotals { uvec4 at[]; };

PUSH_CONSTANTS(CullPush,
    uvec4 first_command;
    Nodes nodes;
    Items items;
    Choices choices;
    GroupTotals group_totals;
    Commands commands;
    Tally tally;
    Pyramid pyramid;
    QuadList list;
    Casters casters;
    Tiles tiles;
    FrameMarks marks;
    uint list_room;
    uint item_count;
    uint phase;
    uint lost_cascades;
)

uint quads_in_group(uint slot, uint group) {
    return push.nodes.at[slot].counts[group >> 1] >> (16 * (group & 1u)) & 0xffffu;
}

uvec4 commands_of(Choice choice) {
    return uvec4(choice.counts) >> uvec4(0, 4, 8, 12) & 15u;
}

bool is_fine() {
    return push.list_room != 0;
}

// Whether this phase draws the quad list.
bool draws_list() {
    return is_fine() && push.list.head.overflowed == 0;
}
