// A coarse grid over each shadow cascade, that says how far from the sun the farthest visible
// surface in each square is. A node that is nearer the sun than none of them shades nothing.

layout(buffer_reference, std430) coherent buffer Receivers { uint at[]; };

// `place` is as in_cascade gives it.
uvec2 receiver_square(vec2 place) {
    return uvec2(clamp((place * 0.5 + 0.5) * float(RECEIVER_GRID), 0.0, float(RECEIVER_GRID - 1)));
}

uint receiver_index(uint cascade, uvec2 square) {
    return (cascade * RECEIVER_GRID + square.y) * RECEIVER_GRID + square.x;
}

// Grows away from the sun. 0 is kept for a square with no surface.
uint receiver_depth(float z) {
    return 1 + uint(clamp(0.5 - 0.5 * z, 0.0, 1.0) * 1024.0);
}
