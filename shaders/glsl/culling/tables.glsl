// The types of the tables that culling writes, and that draws read.

#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shared/node.glsl"
#include "culling/choice.glsl"
#include "culling/commands.glsl"
#include "culling/pyramid.glsl"
#include "culling/quad_list.glsl"

// Masks the groups in `Choice.fine_groups`, whose higher bits hold the node's earlier visibility.
const uint GROUP_BITS = (1u << GROUPS) - 1;

struct ItemGroup { ItemGroup_MEMBERS };

layout(buffer_reference, std430) buffer ItemGroups { ItemGroup at[]; };
