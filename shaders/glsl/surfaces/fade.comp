// Copies the fade windows that have changed into their nodes' records.

#include "shared/node.glsl"

layout(local_size_x = CULL_GROUP) in;

layout(push_constant) uniform FadePush { FadePush_MEMBERS } push;

void main() {
    if (gl_GlobalInvocationID.x >= push.count) return;
    uint window = push.windows.at[gl_GlobalInvocationID.x], slot = window >> FADE_SLOT_SHIFT;
    push.nodes.at[slot].level = level_of(push.nodes.at[slot].level) | (window & (1u << FADE_SLOT_SHIFT) - 1) << FADE_SHIFT;
}
