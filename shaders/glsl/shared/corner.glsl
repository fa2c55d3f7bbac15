// Vertex pulling. Each quad has four vertices.

struct Corner {
    uvec2 quad;
    uint facing;
    uint level;
    uvec2 window;   // the node's fade window
    ivec3 origin;   // the node's lowest block
    vec2 on_quad;   // 0 or 1 along u and v
    vec3 cell;      // within the node
    ivec3 block;    // in the world
    ivec3 low;      // the quad's least and greatest corners in the world
    ivec3 high;
};

Corner pull_corner(Nodes nodes, uint slot, uint number, uint vertex) {
    uint word = nodes.at[slot].level, level = level_of(word);
    Words mesh = nodes.at[slot].mesh;
    uvec2 quad = load_quad(mesh, nodes.at[slot].format, number);
    uint facing = quad.x >> QUAD_FACING_SHIFT & 7u;
    uint axis = facing >> 1;
    uint positive = facing & 1u;
    uvec2 on_quad = uvec2(vertex, vertex >> 1) & 1u;
    // The winding is anticlockwise from outside. Only the (u, v, w) frame of Y is left-handed.
    if ((positive == 1) == (axis == 1)) on_quad = on_quad.yx;
    uvec2 size = unpack_cell(quad.x >> QUAD_WIDTH_SHIFT).xy + 1;
    vec3 cell = to_xyz(axis, vec3(unpack_cell(quad.x) + uvec3(on_quad * size, positive)));
    ivec3 origin = nodes.at[slot].origin;
    ivec3 low = origin + (ivec3(to_xyz(axis, vec3(unpack_cell(quad.x) + uvec3(0, 0, positive)))) << level);
    ivec3 high = low + (ivec3(to_xyz(axis, vec3(size, 0.0))) << level);
    return Corner(quad, facing, level, window_of(word), origin, vec2(on_quad), cell, origin + (ivec3(cell) << level), low, high);
}
