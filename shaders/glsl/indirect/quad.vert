// The vertex shader of the main view. A command draws either a range of a node's quads or a range
// of the quad list.

#include "culling/tables.glsl"

PUSH_CONSTANTS(QuadPush)

#include "culling/meshlets.glsl"
#include "shared/growth.glsl"

#define VARYING(at, part, kind) layout(location = at, component = part) kind out
#include "surfaces/vertex.glsl"

void main() {
    uint instance = gl_InstanceIndex, quad = gl_VertexIndex >> 2;
    bool is_drawn = find_spilled(instance, quad);
    uvec2 slot_and_quad = uvec2(instance, quad);
    if (instance == LISTED_INSTANCE) slot_and_quad = listed_quad(push.runs, push.list.at[quad]);
    vec4 clip = shade_vertex(slot_and_quad.x, slot_and_quad.y, gl_VertexIndex);
    gl_Position = is_drawn ? clip : BEHIND_THE_EYE;
}
