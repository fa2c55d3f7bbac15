// Writes a packed mesh, as the CPU mesher's packed.rs does. A group's quads start in different
// cells, so a quad's index is the number of set bits before its own in a Morton-ordered bit set of
// first cells.

// The bit set of first cells. It and `before_pair` reuse the workgroup memory of mesh_rounds.glsl.
#define first_cells stackable
// The number of set bits before each pair of words of `first_cells`.
#define before_pair before_slice

// One invocation stores a quad's word, and another loads it after a barrier to bound its cluster.
// Relaxed atomics make the word visible without a `coherent` pointer: see shaders/tests/metal.rs.
void store_quad_word(uint place, uint word) {
    atomicStore(TASK.mesh.at[place], word, gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
}

uint load_quad_word(uint place) {
    return atomicLoad(TASK.mesh.at[place], gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
}

// The `u` of the first cell of the run that ends at `last`.
uint run_start(uint row, uint last) {
    // Bit 0 is never joined, so the complement always has a highest bit.
    return last - 31 + findMSB(~(joined[row] << (31 - last)));
}

uint morton(uint cell) {
    uvec3 n = unpack_cell(cell);
    n = n & 1u | (n & 2u) << 2 | (n & 4u) << 4 | (n & 8u) << 6 | (n & 16u) << 8;
    return n.x | n.y << 1 | n.z << 2;
}

// Builds the prefix sums for `rank_of_cell`. Call it after `find_runs`. It ends with a barrier.
void rank_by_place() {
    for (uint n = 0; n < OWN_ROWS; n++) first_cells[own_row(n)] = 0;
    barrier(); // A word is cleared by one invocation, and set by others.

    for (uint n = 0; n < OWN_ROWS; n++) {
        for (uint row = own_row(n), runs = firsts[n]; runs != 0; runs &= runs - 1) {
            uint key = morton(row << CELL_BITS | run_start(row, findLSB(runs)));
            atomicOr(first_cells[key >> 5], 1u << (key & 31u));
        }
    }
    barrier(); // The set is whole.

    uint part = gl_LocalInvocationIndex;
    if (part < 32) {
        uint sum = 0;
        for (uint pair = 16 * part; pair < 16 * part + 16; pair++) {
            before_pair[pair] = sum;
            sum += bitCount(first_cells[2 * pair]) + bitCount(first_cells[2 * pair + 1]);
        }
        round_sizes[part] = sum;
    }
    barrier(); // Each part has its total.

    if (part < 32) {
        uint earlier = 0;
        // Unrolled, this loop would be 31 nested branches, whose masks spill on AMD.
        [[dont_unroll]] for (uint other = 0; other < part; other++) earlier += round_sizes[other];
        for (uint pair = 16 * part; pair < 16 * part + 16; pair++) before_pair[pair] += earlier;
    }
    barrier();
}

uint rank_of_cell(uint cell) {
    uint key = morton(cell), word = key >> 5;
    uint within = bitCount(first_cells[word] & (1u << (key & 31u)) - 1);
    return before_pair[word / 2] + (word & 1u) * bitCount(first_cells[word & ~1u]) + within;
}

// Writes a bit field atomically, since other invocations and workgroups write the rest of its word.
void store_field(uint word, uint shift, uint mask, uint value) {
    atomicAnd(TASK.mesh.at[word], ~(mask << shift));
    atomicOr(TASK.mesh.at[word], value << shift);
}

void store_quad(uint place, uvec2 quad, uint palette_index) {
    Parts parts = parts_of(TASK.format);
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
    Parts parts = parts_of(TASK.format);
    uint n = gl_LocalInvocationIndex;
    if (n < parts.palette_words) atomicExchange(TASK.mesh.at[parts.materials + n], node.words[node.head.palette_at + n]);
}

// Writes the bounding boxes of a group's clusters, once the workgroup has stored the group's quads.
void store_clusters(uint in_class) {
    memoryBarrierBuffer();
    barrier();
    uint first_group = cell_class == CLASS_OPAQUE ? 0 : FACINGS * (cell_class + LAYER_CAP);
    uint first_cluster = TASK.first_cluster, start = TASK.starts[in_class], end = TASK.starts[in_class + 1];
    for (uint n = 0; n < in_class; n++) first_cluster += clusters_of(first_group + n, TASK.starts[n + 1] - TASK.starts[n]);
    for (uint cluster = gl_LocalInvocationIndex; cluster < clusters_of(first_group + in_class, end - start); cluster += MESH_GROUP) {
        uvec3 first = uvec3(LAST_CELL), last = uvec3(0);
        uint from = start + cluster * CLUSTER_QUADS;
        for (uint place = from; place < min(from + CLUSTER_QUADS, end); place++) {
            uint shape = shape_of(load_quad_word(place));
            first = min(first, unpack_cell(shape));
            last = max(last, unpack_cell(shape) + uvec3(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy, 0));
        }
        uint word = parts_of(TASK.format).clusters + 2 * (first_cluster + cluster);
        TASK.mesh.at[word] = pack_cell(uvec3(to_xyz(axis, vec3(first)))) | pack_cell(uvec3(to_xyz(axis, vec3(last)))) << 3 * CELL_BITS;
        TASK.mesh.at[word + 1] = 0;
    }
}
