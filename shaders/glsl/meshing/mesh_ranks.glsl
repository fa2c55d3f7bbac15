// Gives each quad of a group its place, whatever order the invocations run in. Each quad sets the bit of its
// key in a bit set, and its place is the number of set bits before its own.

// The words of the bit set that share one prefix sum.
const uint BLOCK_WORDS = 2;
const uint BLOCKS = ROWS / BLOCK_WORDS;

shared uint keys[ROWS];
// The set bits before each block within its part, and before each of the 32 parts.
shared uint before_block[BLOCKS], before_part[32];

// The key of a quad in a mesh of 8-byte quads. The CPU mesher writes those in rounds: the first quad of every
// row, then the second of every row that has one, and so on.
uint key_in_rounds(uint row, uint round) {
    return round * ROWS + row;
}

// The key of a quad in a packed mesh: the place of its first cell on a Morton curve.
uint key_on_curve(uint cell) {
    uvec3 n = unpack_cell(cell);
    n = n & 1u | (n & 2u) << 2 | (n & 4u) << 4 | (n & 8u) << 6 | (n & 16u) << 8;
    return n.x | n.y << 1 | n.z << 2;
}

void add_key(uint key) {
    atomicOr(keys[key / 32], 1u << key % 32);
}

// Builds the prefix sums, unless the set `is_empty`. The set must be whole. Ends with a barrier.
void sum_keys(bool is_empty) {
    uint part = gl_LocalInvocationIndex, blocks = part < 32 && !is_empty ? BLOCKS / 32 : 0, sum = 0;
    for (uint n = 0; n < blocks; n++) {
        uint block = part * (BLOCKS / 32) + n;
        before_block[block] = sum;
        sum += bitCount(keys[2 * block]) + bitCount(keys[2 * block + 1]);
    }
    if (part < 32) before_part[part] = sum;
    barrier();
    uint earlier = 0;
    // Unrolled, this loop would be 31 nested branches, whose masks spill on AMD.
    [[dont_unroll]] for (uint other = 0; other < (blocks != 0 ? part : 0); other++) earlier += before_part[other];
    barrier();
    if (part < 32) before_part[part] = earlier;
    barrier();
}

uint rank_of_key(uint key) {
    uint word = key / 32, within = bitCount(keys[word] & (1u << key % 32) - 1);
    return before_part[word / 32] + before_block[word / 2] + (word & 1u) * bitCount(keys[word & ~1u]) + within;
}
