// A vertex of a quad of a node or of the quad list.

#include "culling/cull.glsl"
#include "culling/chunks.glsl"
#include "shared/growth.glsl"

#define VARYING(at, part, kind) layout(location = at, component = part) kind out
#include "surfaces/vertex.glsl"

void main() {
    uint instance = gl_InstanceIndex, quad = gl_VertexIndex >> 2;
    bool is_drawn = find_spilled(instance, quad);
    uvec2 slot_and_quad = uvec2(instance, quad);
    if (instance == LISTED_INSTANCE) slot_and_quad = push.list.at[quad];
    vec4 clip = shade_vertex(slot_and_quad.x, slot_and_quad.y, gl_VertexIndex);
    gl_Position = is_drawn ? clip : BEHIND_THE_EYE;
}
