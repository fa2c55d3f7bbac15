// The CPU mesher's order: the first quad of every row, then the second of every row that has one,
// and so on. A quad's place is therefore the number of set bits before its own in a matrix of
// 32 rounds by 1,024 rows, in which a bit says that a row has a quad in a round.

// The matrix: bit v of word 32 w + round. It reuses the memory of `stackable`, which is no longer
// needed.
#define in_round stackable
// The quads of a round in all slices before w, at 32 (w / 2) + round, 16 bits apiece.
shared uint before_slice[ROWS / 2];
shared uint round_sizes[32];

// Builds the prefix sums for `rank_in_round`. Call it after `find_runs`. It ends with a barrier.
void rank_by_rounds() {
    for (uint n = 0; n < OWN_ROWS; n++) in_round[own_row(n)] = 0;
    barrier(); // A word is cleared by one invocation, and set by others.

    for (uint n = 0; n < OWN_ROWS; n++) {
        uint row = own_row(n), rounds = bitCount(firsts[n]);
        for (uint r = 0; r < rounds; r++) atomicOr(in_round[(row & ~31u) + r], 1u << (row & 31u));
    }
    barrier(); // The matrix is whole.

    uint r = gl_LocalInvocationIndex;
    if (r < 32) {
        uint sum = 0;
        for (uint pair = 0; pair < 16; pair++) {
            uint middle = sum + bitCount(in_round[64 * pair + r]);
            before_slice[32 * pair + r] = sum | middle << 16;
            sum = middle + bitCount(in_round[64 * pair + 32 + r]);
        }
        round_sizes[r] = sum;
    }
    barrier();
}

// How many of the rows before `row` have a quad in round `r`.
uint rank_in_round(uint row, uint r) {
    uint w = row >> 5, earlier_rows = (1u << (row & 31u)) - 1;
    uint earlier_slices = before_slice[32 * (w >> 1) + r] >> 16 * (w & 1u) & 0xffffu;
    return earlier_slices + bitCount(in_round[32 * w + r] & earlier_rows);
}
