// What a vertex shader gives the surface shaders. VARYING is `out` in the one and `in` in the others.

layout(location = 0, component = 0) VARYING vec2 tile_place;    // in cells
layout(location = 0, component = 2) VARYING vec2 quad_place;    // from 0 to 1
layout(location = 1, component = 0) flat VARYING uint average_colour;
layout(location = 1, component = 1) flat VARYING uint material_and_ao;    // a quad's second word
layout(location = 1, component = 2) flat VARYING uint face_bits;

// `lit_as` is the facing whose normal lights the face, and `window` is that of fading.
uint pack_face(uint facing, uint lit_as, uint level, uvec2 window, float even_ao) {
    return facing | (lit_as | level << 3) << 3 | window.x << 16 | window.y << 20 | uint(255.0 * even_ao) << 24;
}

uint surface_facing() { return face_bits & 7u; }
uint surface_level() { return face_bits >> 6 & 31u; }
uvec2 surface_window() { return uvec2(face_bits >> 16, face_bits >> 20) & 15u; }
float surface_even_ao() { return float(face_bits >> 24) / 255.0; }
uint surface_material() { return material_and_ao & (1u << QUAD_AO_SHIFT) - 1; }
// As lighting/gbuffer.glsl reads it.
uint surface_shape() { return face_bits >> 3 & 255u; }
