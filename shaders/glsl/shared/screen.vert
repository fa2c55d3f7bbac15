// A full-screen triangle at the depth of the sky. A depth test can keep it to the sky, or to the surfaces.

void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0);
}
