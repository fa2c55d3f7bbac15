// Writes a packed mesh, as the CPU mesher's packed.rs does.

// The task's mesh and its format.
Words mesh;
uint format;

// One invocation stores a quad's word, and another loads it after a barrier to bound its cluster.
// Relaxed atomics make the word visible without a `coherent` pointer: see shaders/tests/metal.rs.
void store_quad_word(uint place, uint word) {
    atomicStore(mesh.at[place], word, gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
}

uint load_quad_word(uint place) {
    return atomicLoad(mesh.at[place], gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
}

// Writes a bit field atomically, since other invocations and workgroups write the rest of its word.
void store_field(uint word, uint shift, uint mask, uint value) {
    atomicAnd(mesh.at[word], ~(mask << shift));
    atomicOr(mesh.at[word], value << shift);
}

void store_quad(Parts parts, uint place, uvec2 quad, uint palette_index) {
    uint word = quad.x & SHAPE_BITS, facing = word >> QUAD_FACING_SHIFT;
    if (word != quad.x) {
        word &= ~(7u << QUAD_FACING_SHIFT | LAST_CELL << W_SHIFT);
        word |= (PACKED_CAP_FACING + (facing & 1u)) << QUAD_FACING_SHIFT | axis << W_SHIFT;
    }
    if (parts.palette_words != 0) word |= palette_index << PACKED_PALETTE_SHIFT;
    else store_field(parts.materials + place / 2, 16 * (place & 1u), 0xffffu, quad.y & 0xffffu);
    if (parts.has_ao) store_field(parts.ao + place / 4, 8 * (place & 3u), 0xffu, quad.y >> QUAD_AO_SHIFT);
    store_quad_word(place, word);
}

// Writes the palette. Every workgroup of the node writes the same words.
void store_palette() {
    Parts parts = parts_of(format);
    uint n = gl_LocalInvocationIndex;
    if (n < parts.palette_words) atomicExchange(mesh.at[parts.materials + n], node.words[node.head.palette_at + n]);
}

// Writes the bounding boxes of a group's clusters, once the workgroup has stored the group's quads.
void store_clusters(uint in_class) {
    memoryBarrierBuffer();
    barrier();
    uint first_group = cell_class == CLASS_OPAQUE ? 0 : FACINGS * (cell_class + LAYER_CAP);
    uint first_cluster = TASK.first_cluster, start = TASK.starts[in_class], end = TASK.starts[in_class + 1];
    for (uint n = 0; n < (format != 0 ? in_class : 0); n++) first_cluster += clusters_of(first_group + n, TASK.starts[n + 1] - TASK.starts[n]);
    for (uint cluster = gl_LocalInvocationIndex; cluster < clusters_of(first_group + in_class, end - start); cluster += MESH_GROUP) {
        uvec3 first = uvec3(LAST_CELL), last = uvec3(0);
        uint from = start + cluster * CLUSTER_QUADS;
        for (uint place = from; place < min(from + CLUSTER_QUADS, end); place++) {
            uint shape = shape_of(load_quad_word(place));
            first = min(first, unpack_cell(shape));
            last = max(last, unpack_cell(shape) + uvec3(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy, 0));
        }
        uint word = parts_of(format).clusters + 2 * (first_cluster + cluster);
        mesh.at[word] = pack_cell(uvec3(to_xyz(axis, vec3(first)))) | pack_cell(uvec3(to_xyz(axis, vec3(last)))) << 3 * CELL_BITS;
        mesh.at[word + 1] = 0;
    }
}
