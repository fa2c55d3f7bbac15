// Builds one level of the Hi-Z pyramid from the level below, or from the depth buffer.

#include "shared/frame.glsl"
#include "culling/pyramid.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;
PUSH_CONSTANTS(PyramidPush)

void main() {
    PyramidLevel level = pyramid_level(push.level);
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, level.size))) return;

    PyramidLevel below = pyramid_level(max(push.level, 1) - 1);
    float farthest = 1.0;
    for (uint n = 0; n < PYRAMID_STEP * PYRAMID_STEP; n++) {
        uvec2 source = texel * PYRAMID_STEP + uvec2(n % PYRAMID_STEP, n / PYRAMID_STEP);
        farthest = min(farthest, push.level == 0
            ? texelFetch(solid_depth, ivec2(min(source, frame.size - 1)), 0).r
            : push.pyramid.at[pyramid_index(below, min(source, below.size - 1))]);
    }
    push.pyramid.at[pyramid_index(level, texel)] = farthest;
}
