// Writes the windows of the nodes that are fading, or have just ended, into their records.

#include "shared/node.glsl"

layout(local_size_x = CULL_GROUP) in;

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Windows { uvec2 at[]; };
layout(push_constant) uniform FadePush { Nodes nodes; Windows windows; uint count; uint unused; } push;

void main() {
    if (gl_GlobalInvocationID.x >= push.count) return;
    uvec2 window = push.windows.at[gl_GlobalInvocationID.x];
    push.nodes.at[window.x].level = level_of(push.nodes.at[window.x].level) | window.y << FADE_SHIFT;
}
