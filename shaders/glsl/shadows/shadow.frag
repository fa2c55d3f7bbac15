// Keeps a caster within the window. Clipping would move its vertices with the window, and a tile
// must come out the same wherever the window is.

layout(location = 0) flat in vec4 part_texels;

void main() {
    if (any(lessThan(vec4(gl_FragCoord.xy, part_texels.zw), vec4(part_texels.xy, gl_FragCoord.xy)))) discard;
}
