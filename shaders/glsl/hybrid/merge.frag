// Merges the software rasteriser's fragments into the G-buffer's solid layer, through its depth
// test.

#include "shared/frame.glsl"
#include "hybrid/fragments.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Fragments { uvec2 at[]; };
PUSH_CONSTANTS(MergePush)

layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

void main() {
    uvec2 fragment = push.fragments.at[pixel_index(ivec2(gl_FragCoord.xy))];
    if (fragment.y == 0) discard;
    gl_FragDepth = fragment_depth(fragment);
    albedo = unpackUnorm4x8(fragment.x);
    shape = fragment.y & 255u;
}
