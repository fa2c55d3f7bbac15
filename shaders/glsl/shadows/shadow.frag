// Discards a caster's fragments outside the window. Clipping would make vertices depend on the
// window, and a tile must come out the same wherever the window is.

layout(location = 0) flat in vec4 part_texels;
// During a cross-fade, the old and the new node cast into opposite colours of a chessboard of
// texels.
layout(location = 1) flat in uint halves;

void main() {
    if (any(lessThan(vec4(gl_FragCoord.xy, part_texels.zw), vec4(part_texels.xy, gl_FragCoord.xy)))) discard;
    if ((halves >> (uint(gl_FragCoord.x) + uint(gl_FragCoord.y)) % 2 & 1u) == 0) discard;
}
