// Enters each pixel's solid surface in the grid of every cascade that will light it.

#include "shared/frame.glsl"
#include "shadows/cascades.glsl"
#include "shadows/receivers.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;
PUSH_CONSTANTS(ReceiverPush, Receivers receivers;)

void enter(uint cascade, vec3 position) {
    vec3 place = in_cascade(cascade, position);
    uint index = receiver_index(cascade, receiver_square(place.xy));
    // A square only ever grows, so a stale read costs an atomic and no more.
    uint depth = receiver_depth(place.z);
    if (push.receivers.at[index] < depth) atomicMax(push.receivers.at[index], depth);
}

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    float depth = texelFetch(solid_depth, pixel, 0).r;
    if (depth == 0.0) return;
    vec3 position = ray_through(pixel) * (frame.near_blocks / depth);
    float distance = length(position);
    if (distance > 1.01 * frame.shadow_blocks) return;
    // A little to each side, so that rounding cannot choose differently from the lighting pass.
    uint nearer = cascade_at(0.99 * distance), farther = cascade_at(1.01 * distance / CASCADE_BLEND);
    enter(nearer, position);
    if (farther != nearer) enter(farther, position);
}
