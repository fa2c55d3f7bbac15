// Reads one class of cells from a node's tree of bit masks, which tree.rs describes.

// The node that the ray is in.
struct Leaf {
    uint slot;
    uint level;
    Words tree;
    uint layer;         // the first word of the class's layer
    uint format;        // the layer's word of the tree's header
    uint first_sector;  // the number of the layer's first sector
    uvec3 low;          // the bounds of the layer's cells, mirrored as the ray is
    uvec3 high;
} leaf;

// The entry of the brick in which `is_filled` last found a cell, or BURIED.
uint brick;
const uint BURIED = 0;

void open_leaf(uint entry, uint kind) {
    leaf.slot = entry >> ENTRY_INDEX_SHIFT;
    leaf.level = cursor.bit - CELL_BITS;
    leaf.tree = push.nodes.at[leaf.slot].mesh;
    uint bounds = leaf.tree.at[2 * kind];
    leaf.format = leaf.tree.at[2 * kind + 1];
    leaf.layer = leaf.format & (1u << LAYER_PLANES_SHIFT) - 1;
    uvec3 first = unpack_cell(bounds), last = unpack_cell(bounds >> 3 * CELL_BITS), flip = ray.mirror & LAST_CELL;
    leaf.first_sector = first.y >> 3 << 2;
    leaf.low = min(first ^ flip, last ^ flip);
    leaf.high = max(first ^ flip, last ^ flip);
}

uint half_word(uint index) {
    return leaf.tree.at[index >> 1] >> 16 * (index & 1u) & 0xffffu;
}

// The ray's cell within the leaf, not mirrored.
uvec3 leaf_cell() {
    return (ray.block ^ ray.mirror) >> leaf.level & LAST_CELL;
}

// A mask is a box of 4 x 2 x 4 places: the bricks of a sector, or half the cells of a brick.
uint bit_in_mask(uvec3 place) {
    return place.x & 3u | (place.z & 3u) << 2 | (place.y & 1u) << 4;
}

// The size, less one, of the largest aligned box around `place` in which the ray can meet no bit of
// `mask`. Places that lie behind the ray on any axis do not count.
uvec3 clear_span(uint mask, uvec3 place) {
    uint x = place.x & 3u, z = 4 * (place.z & 3u), own_layer = 0xffffu << 16 * (place.y & 1u);
    mask &= (ray.mirror.x != 0 ? (2u << x) - 1 : 16u - (1u << x)) * 0x11111111u;
    mask &= (ray.mirror.z != 0 ? (16u << z) - 1 : 0x10000u - (1u << z)) * 0x10001u;
    mask &= own_layer | 0xffff0000u ^ ray.mirror.y;
    if (mask == 0) return uvec3(3, 1, 3);
    if ((mask & own_layer) == 0) return uvec3(3, 0, 3);
    return (mask & 0x00330033u << (x & 2u | z & 8u)) == 0 ? uvec3(1) : uvec3(0);
}

// Whether the ray's cell is in the leaf's layer. `last` gets the last block of a box around the ray
// that is all as this cell is.
bool is_filled(out uvec3 last) {
    uvec3 cell = ray.block >> leaf.level & LAST_CELL, far = uvec3(LAST_CELL);
    bool is_found = false;
    if (all(lessThanEqual(cell, leaf.high))) {
        if (cell.y < leaf.low.y) far.y = leaf.low.y - 1;
        else if (cell.x < leaf.low.x) far.x = leaf.low.x - 1;
        else if (cell.z < leaf.low.z) far.z = leaf.low.z - 1;
        else {
            uvec3 own = leaf_cell(), place = own >> 2;
            uint number = (own.y >> 3 << 2 | own.z >> 4 << 1 | own.x >> 4) - leaf.first_sector;
            uint sector = leaf.layer + ((leaf.format & LAYER_IS_SOLID) != 0 ? 0 : SECTOR_WORDS * number);
            uint stored = leaf.tree.at[sector], buried = leaf.tree.at[sector + 1], bit = bit_in_mask(place);
            is_found = (buried >> bit & 1u) != 0;
            uint mask = is_found ? ~buried : stored | buried, shift = 2;
            brick = BURIED;
            if ((stored >> bit & 1u) != 0) {
                brick = half_word(leaf.tree.at[sector + 2] + bitCount(stored & (1u << bit) - 1));
                mask = leaf.tree.at[leaf.layer + (brick & ~BRICK_IS_OPEN) + (own.y >> 1 & 1u)];
                place = own;
                shift = 0;
                is_found = (mask >> bit_in_mask(own) & 1u) != 0;
            }
            far = cell | (clear_span(mask, place) + 1 << shift) - 1;
        }
    }
    last = ray.block & ~LAST_CELL << leaf.level | (far + 1 << leaf.level) - 1;
    return is_found;
}

// The attribute bits of the cell that `is_filled` found, which must not be buried.
uint cell_attribute() {
    uvec3 cell = leaf_cell();
    uint record = leaf.layer + (brick & ~BRICK_IS_OPEN), summary = leaf.tree.at[record + 2];
    uint planes = (1u << (leaf.format >> LAYER_PLANES_SHIFT & 31u)) - 1;
    uint value = summary & 0xffffu, word = record + 3 + (cell.y >> 1 & 1u);
    for (uint left = summary >> 16 | planes & 0xffff0000u; left != 0; left &= left - 1, word += 2) {
        value |= (leaf.tree.at[word] >> bit_in_mask(cell) & 1u) << findLSB(left);
    }
    return value;
}

struct Cell {
    uint material;
    uint faces;     // a bit for each facing in which the cell may show a face
};

// Reads the cell that `is_filled` found, in the layer of class `kind`.
Cell read_cell(uint kind) {
    uint palette = leaf.tree.at[TREE_PALETTE_WORD];
    if (brick == BURIED) return Cell(palette >> 16, ALL_FACINGS);
    uint value = cell_attribute();
    bool has_faces = kind == CLASS_GLASS || kind == CLASS_LIQUID;
    uint index = has_faces ? value >> FACINGS : kind == CLASS_OPAQUE ? value + (palette & 0xffffu) : value;
    return Cell(half_word(2 * (TREE_PALETTE_WORD + 1) + index), has_faces ? value & ALL_FACINGS : ALL_FACINGS);
}
