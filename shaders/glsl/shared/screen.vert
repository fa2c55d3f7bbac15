// A full-screen triangle. Each instance lies at the depth of one class of pixels: see
// classify.frag.

layout(constant_id = PIXELS_ID) const uint PIXELS = PIXELS_SKY;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(corner, float(PIXELS + gl_InstanceIndex) / 4.0, 1.0);
}
