// The camera and the settings of a frame. "Position" always means relative to the eye, in blocks.

struct MaterialRecord {
    vec3 tint;
    uint colour;
    uint tiles;
    int surface_y;
    uint side_colour;
    uint is_canopy;
};

layout(buffer_reference, std430) readonly buffer Materials { MaterialRecord at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer WayBuffer { uvec2 at[]; };

struct Cascade {
    vec3 eye_place;
    float texel_blocks;
    ivec3 anchor;
    float depth_blocks;
    vec2 anchor_place;
    ivec2 window;
};

struct Frame {
    vec3 right;
    float near_blocks;
    vec3 up;
    float pixel_size;
    vec3 forward;
    float distance_blocks;
    ivec3 eye_block;
    uint flags;
    vec3 eye_fraction;
    float detail_blocks;
    vec3 sun;
    float ao_strength;
    uvec2 size;
    Materials materials;
    vec3 shadow_x;
    uint cascade_count;
    vec3 shadow_y;
    float shadow_texels;
    vec4 fog_colour;
    vec4 immersion;
    vec2 fog_blocks;
    float shadow_blocks;
    float seconds;
    vec2 jitter;
    uint ao_levels;
    float snap_pixels;
    vec4 to_history[3];
    vec3 edited_low;
    float new_share;
    vec3 edited_high;
    float dither_phase;
    vec2 cloud_offset;
    float cloud_cover;
    float cloud_height;
    float air_blocks;
    float altitude_km;
    WayBuffer way_buffer;
    Cascade cascades[MAX_CASCADES];
};

layout(binding = BINDING_FRAME, std140) uniform Frames { Frame at[1]; } frames;

// Lavapipe 22.3 compiles a shader anew at every bind, and never frees it, if the shader reads a
// uniform buffer at a constant offset. So a software driver indexes the buffer by a zero that it
// cannot see, in the last word of the push constants. On a GPU the mask is 0, and the index folds
// to a constant when the pipeline is made.
layout(constant_id = SOFTWARE_MASK_ID) const uint SOFTWARE_MASK = 0;
uint pushed_zero();
#define frame frames.at[pushed_zero() & SOFTWARE_MASK]

// Every shader that reads `frame` declares its push constants with this, even if it has none.
#define PUSH_CONSTANTS(Name, members) \
    layout(push_constant) uniform Name { members layout(offset = PUSH_BYTES - 4) uint zero; } push; \
    uint pushed_zero() { return push.zero; }

bool has_flag(uint flag) {
    return (frame.flags & flag) != 0;
}

// Integers until the eye's block is gone, so that the picture is the same anywhere in the world.
vec3 position_of(ivec3 block) {
    return vec3(block - frame.eye_block) - frame.eye_fraction;
}

// Reversed and infinite: depth is 1 at the near plane, and tends to 0.
vec4 clip_of(vec3 position) {
    float x = dot(position, frame.right) / dot(frame.right, frame.right);
    float y = dot(position, frame.up) / dot(frame.up, frame.up);
    float depth = dot(position, frame.forward);
    return vec4(vec2(x, -y) - frame.jitter * depth, frame.near_blocks, depth);
}

const uint FRUSTUM_PLANES = 5;

// The inward normal of the plane through the eye that faces ahead, or of a side of the picture.
vec3 frustum_plane(uint n) {
    vec3 side = n < 3 ? frame.right : frame.up;
    return frame.forward + (n == 0 ? 0.0 : n % 2 == 0 ? -1.0 : 1.0) / dot(side, side) * side;
}

// The ray that a pixel shows, scaled to a depth of 1.
vec3 ray_through(ivec2 pixel) {
    vec2 across = (vec2(pixel) + 0.5) / vec2(frame.size) * 2.0 - 1.0 + frame.jitter;
    return frame.forward + across.x * frame.right - across.y * frame.up;
}
