// Moves the fragments that compute has rasterised into the solid targets, through their depth test.

#include "shared/frame.glsl"
#include "hybrid/fragments.glsl"

PUSH_CONSTANTS(NoPush,)

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

void main() {
    uvec2 fragment = frame.way_buffer.at[fragment_index(uvec2(gl_FragCoord.xy))];
    if (fragment.y == 0) discard;
    gl_FragDepth = fragment_depth(fragment);
    albedo = unpackUnorm4x8(fragment.x);
    shape = fragment.y & 255u;
}
