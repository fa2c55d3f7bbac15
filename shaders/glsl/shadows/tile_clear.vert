// Clears tiles of the shadow map, by drawing a quad over each.

#extension GL_ARB_shader_viewport_layer_array : require
#include "shadows/cache.glsl"

PUSH_CONSTANTS(ShadowDrawPush)

void main() {
    uint index = push.marks.are.cleared[gl_InstanceIndex];
    uvec2 corner = uvec2(index, index / SHADOW_TILES) % SHADOW_TILES + (uvec2(gl_VertexIndex, gl_VertexIndex >> 1) & 1u);
    gl_Position = vec4(vec2(corner) / float(SHADOW_TILES / 2) - 1.0, 0.0, 1.0);
    gl_Layer = int(index / TILES);
}
