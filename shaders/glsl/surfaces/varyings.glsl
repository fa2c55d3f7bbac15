// The varyings of a quad. The including shader defines VARYING(location, component, interpolation)
// to make them outputs or inputs, or defines it as nothing to make them plain variables.

VARYING(0, 0, smooth) vec2 tile_place;      // in cells
VARYING(0, 2, smooth) vec2 quad_place;      // from 0 to 1
VARYING(1, 0, flat) uint average_colour;
VARYING(1, 1, flat) uint material_and_ao;   // a quad's second word
VARYING(1, 2, flat) uint face_bits;

// Packs `face_bits`. `lit_as` is the facing whose normal lights the face, and `window` is the fade
// window.
uint pack_face(uint facing, uint lit_as, uint level, uvec2 window, float even_ao) {
    return facing | (lit_as | level << 3) << 3 | window.x << 16 | window.y << 20 | uint(255.0 * even_ao) << 24;
}

uint surface_facing() { return face_bits & 7u; }
uint surface_level() { return face_bits >> 6 & 31u; }
uvec2 surface_window() { return uvec2(face_bits >> 16, face_bits >> 20) & 15u; }
float surface_even_ao() { return float(face_bits >> 24) / 255.0; }
uint surface_material() { return material_and_ao & (1u << QUAD_AO_SHIFT) - 1; }
// The G-buffer's shape byte: the facing to light the surface by, and the level.
uint surface_shape() { return face_bits >> 3 & 255u; }
