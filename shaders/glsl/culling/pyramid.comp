// Builds the Hi-Z pyramid from the depth buffer. An invocation makes 2 x 2 texels of the finest level, and a
// workgroup makes one texel of the coarsest.

#include "shared/frame.glsl"
#include "shared/depth_square.glsl"
#include "culling/pyramid.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;
PUSH_CONSTANTS(PyramidPush)

// The workgroup's texels of the middle level. Depths are not negative, so their bits sort as they do.
shared uint middle[PYRAMID_STEP * PYRAMID_STEP];

void store(uint number, uvec2 texel, float depth) {
    PyramidLevel level = pyramid_level(number);
    if (all(lessThan(texel, level.size))) push.pyramid.at[pyramid_index(level, texel)] = depth;
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane < middle.length()) middle[lane] = floatBitsToUint(1.0);
    barrier();
    float farthest = 1.0;
    for (uint n = 0; n < 4; n++) {
        uvec2 texel = 2 * gl_GlobalInvocationID.xy + uvec2(n & 1u, n >> 1);
        float depth = farthest_in_square(solid_depth, texel * PYRAMID_STEP, PYRAMID_STEP);
        store(0, texel, depth);
        farthest = min(farthest, depth);
    }
    atomicMin(middle[gl_LocalInvocationID.y / 2 * PYRAMID_STEP + gl_LocalInvocationID.x / 2], floatBitsToUint(farthest));
    barrier();
    if (lane < middle.length()) store(1, gl_WorkGroupID.xy * PYRAMID_STEP + uvec2(lane % PYRAMID_STEP, lane / PYRAMID_STEP), uintBitsToFloat(middle[lane]));
    if (lane != 0) return;
    for (uint n = 0; n < middle.length(); n++) farthest = min(farthest, uintBitsToFloat(middle[n]));
    store(2, gl_WorkGroupID.xy, farthest);
}
