// The debris of broken blocks: small cubes whose whole flight is a function of their age.
// An instance is a piece, and has 36 vertices.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"

struct Burst { Burst_MEMBERS };

layout(buffer_reference, std430) readonly buffer Bursts { Burst at[]; };
PUSH_CONSTANTS(BurstPush)

#define VARYING(at, part, kind) layout(location = at, component = part) kind out
#include "surfaces/varyings.glsl"
layout(location = 2) out float opacity;

vec3 turned(vec3 point, vec3 axis, float angle) {
    return mix(dot(axis, point) * axis, point, cos(angle)) + sin(angle) * cross(axis, point);
}

void main() {
    const uint SIDE = DEBRIS_PER_SIDE;
    uint piece = gl_InstanceIndex % (SIDE * SIDE * SIDE);
    uint burst = gl_InstanceIndex / (SIDE * SIDE * SIDE);
    ivec3 block = push.bursts.at[burst].block;
    uint material = push.bursts.at[burst].material;
    float age = push.bursts.at[burst].age;

    uint facing = gl_VertexIndex / 6;
    uint axis = facing >> 1;
    uint number = 0xda4u >> 2 * (gl_VertexIndex % 6) & 3u;   // 0, 1, 2, 2, 1, 3
    vec2 on_face = vec2(number & 1u, number >> 1);
    if (((facing & 1u) == 1) == (axis == 1)) on_face = on_face.yx;
    vec3 corner = (to_xyz(axis, vec3(on_face, facing & 1u)) - 0.5) / float(SIDE);
    vec3 home = (vec3(uvec3(piece, piece / SIDE, piece / SIDE / SIDE) % SIDE) + 0.5) / float(SIDE);

    uint seed = scramble(piece + scramble((block.x & 15) + 16 * (block.y & 15) + 256 * (block.z & 15)));
    vec4 luck = unpackUnorm4x8(seed) - 0.5;
    vec3 velocity = 2.6 * (home - 0.5) + 1.2 * luck.xyz + vec3(0.0, 2.6, 0.0);
    vec3 flight = velocity * age - vec3(0.0, 6.5, 0.0) * age * age;
    vec3 spindle = normalize(unpackUnorm4x8(scramble(seed)).xyz - 0.501);
    float angle = (7.0 + 8.0 * luck.w) * age;
    gl_Position = clip_of(position_of(block) + home + flight + turned(corner * (1.0 - 0.6 * age), spindle, angle));

    // The G-buffer holds only six normals, so a face is lit as the facing nearest to its true
    // normal.
    vec3 normal = turned(normal_of(facing), spindle, angle);
    vec3 size = abs(normal);
    uint nearest = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    tile_place = on_tile(axis, home + corner);
    opacity = 1.0 - smoothstep(0.6, 1.0, age);
    average_colour = frame.materials.at[material].colours[0];
    material_and_ao = material;
    face_bits = pack_face(facing, 2 * nearest + uint(normal[nearest] > 0.0), 0, uvec2(0, FADE_FRAMES), 0.0);
}
