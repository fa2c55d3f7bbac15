// Copies the transmittances that glass_rays.comp found into the G-buffer's glass image.

#include "shared/frame.glsl"
#include "shared/node.glsl"

layout(buffer_reference, std430) readonly buffer Hits { uvec4 at[]; };
PUSH_CONSTANTS(HitsPush)

layout(location = 0) out vec4 passed;

void main() {
    passed = unpackUnorm4x8(push.hits.at[pixel_index(ivec2(gl_FragCoord.xy))].x);
}
