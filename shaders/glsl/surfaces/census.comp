// Counts the pixels whose nearest solid surface is of each level.

#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(buffer_reference, std430) buffer Pixels { uint at[LEVELS]; };
PUSH_CONSTANTS(CensusPush, Pixels pixels;)

shared uint counts[LEVELS];

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane < LEVELS) counts[lane] = 0;
    barrier();
    if (all(lessThan(gl_GlobalInvocationID.xy, frame.size))) {
        Surface surface = solid_at(ivec2(gl_GlobalInvocationID.xy));
        if (surface.depth > 0.0) atomicAdd(counts[surface.level], 1);
    }
    barrier();
    if (lane < LEVELS && counts[lane] != 0) atomicAdd(push.pixels.at[lane], counts[lane]);
}
