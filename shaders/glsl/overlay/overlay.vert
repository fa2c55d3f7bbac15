// The triangles of the window's overlay.

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Words { uint at[]; };

layout(push_constant) uniform OverlayPush { OverlayPush_MEMBERS };

layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 colour;

vec2 pair_at(uint word) {
    return uintBitsToFloat(uvec2(vertices.at[word], vertices.at[word + 1u]));
}

void main() {
    uint first = 5u * indices.at[gl_VertexIndex];
    gl_Position = vec4(pair_at(first) * scale * 2.0 - 1.0, 0.0, 1.0);
    uv = pair_at(first + 2u);
    colour = unpackUnorm4x8(vertices.at[first + 4u]);
}
