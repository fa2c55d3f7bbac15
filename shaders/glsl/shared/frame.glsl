// The camera and the settings of a frame. "Position" always means relative to the eye, in blocks.

#include "shared/appearance_table.glsl"

struct MaterialRecord { MaterialRecord_MEMBERS };

layout(buffer_reference, std430) readonly buffer Materials { MaterialRecord at[]; };

struct EditNode { EditNode_MEMBERS };

layout(buffer_reference, std430) readonly buffer EditTree { EditNode at[]; };

layout(buffer_reference, std430) readonly buffer PixelWords { uvec4 at[]; };

struct Cascade { Cascade_MEMBERS };

struct Frame { Frame_MEMBERS };

layout(binding = BINDING_FRAME, std140) uniform Frames { Frame at[1]; } frames;

// Lavapipe 22.3 compiles a shader anew at every bind, and never frees it, if the shader reads a
// uniform buffer at a constant offset. So a software driver indexes the buffer by a zero that it
// cannot see, in the last word of the push constants. On a GPU the mask is 0, and the index folds
// to a constant when the pipeline is made.
layout(constant_id = SOFTWARE_MASK_ID) const uint SOFTWARE_MASK = 0;
uint pushed_zero();
#define frame frames.at[pushed_zero() & SOFTWARE_MASK]

// Every shader that reads `frame` declares its push constants with this, even if it has none.
#define NoPush_MEMBERS
#define PUSH_CONSTANTS(Name) \
    layout(push_constant) uniform Name { Name##_MEMBERS layout(offset = PUSH_BYTES - 4) uint zero; } push; \
    uint pushed_zero() { return push.zero; }

bool uses(uint technique) { return (frame.techniques_off & technique) == 0; }

bool has_flag(uint flag) {
    return (frame.flags & flag) != 0;
}

// A block's position. The eye's block is subtracted as an integer, so precision is the same
// anywhere in the world.
vec3 position_of(ivec3 block) {
    return vec3(block - frame.eye_block) - frame.eye_fraction;
}

// A reversed-Z projection with an infinite far plane: depth is 1 at the near plane, and tends to 0.
vec4 clip_of(vec3 position) {
    float x = dot(position, frame.right) / dot(frame.right, frame.right);
    float y = dot(position, frame.up) / dot(frame.up, frame.up);
    float depth = dot(position, frame.forward);
    return vec4(vec2(x, -y) - frame.jitter * depth, frame.near_blocks, depth);
}

const uint FRUSTUM_PLANES = 5;

// The inward normal of a frustum plane. All pass through the eye: plane 0 faces ahead, and the
// others are the sides.
vec3 frustum_plane(uint n) {
    vec3 side = n < 3 ? frame.right : frame.up;
    return frame.forward + (n == 0 ? 0.0 : n % 2 == 0 ? -1.0 : 1.0) / dot(side, side) * side;
}

// The ray through a pixel's jittered sample, scaled to a depth of 1.
vec3 ray_through(ivec2 pixel) {
    vec2 across = (vec2(pixel) + 0.5) / vec2(frame.size) * 2.0 - 1.0 + frame.jitter;
    return frame.forward + across.x * frame.right - across.y * frame.up;
}

// The pixels that are drawn, over those of the picture, along one axis.
float render_scale() {
    return float(frame.size.y) / float(frame.picture_size.y);
}

// A pixel's index in a buffer that has the picture's rows one after another.
uint pixel_index(ivec2 pixel) {
    return pixel.y * frame.size.x + pixel.x;
}
