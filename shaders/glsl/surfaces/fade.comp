// Writes the windows of the nodes that are fading, or have just ended, into their records.

#include "shared/node.glsl"

layout(local_size_x = CULL_GROUP) in;

layout(push_constant) uniform FadePush { Nodes nodes; Words windows; uint count; uint unused; } push;

void main() {
    if (gl_GlobalInvocationID.x >= push.count) return;
    uint window = push.windows.at[gl_GlobalInvocationID.x], slot = window >> 8;
    push.nodes.at[slot].level = level_of(push.nodes.at[slot].level) | (window & 255u) << FADE_SHIFT;
}
