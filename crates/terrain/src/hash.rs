//! Random bits that depend only on a seed and a place.

/// Scrambles a word, with the finaliser of the `SplitMix64` generator.
#[inline(always)]
pub(crate) const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// 64 random bits for a point of a lattice.
#[inline(always)]
pub(crate) fn hash<const N: usize>(seed: u64, point: [i64; N]) -> u64 {
    mix(unmixed(seed, point))
}

/// The input that [`hash`] scrambles, for loops that vectorise the scrambling.
#[inline(always)]
pub(crate) fn unmixed<const N: usize>(seed: u64, point: [i64; N]) -> u64 {
    const ODD: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f, 0xd6e8_feb8_6659_fd93];
    let terms = point.into_iter().zip(ODD).map(|(c, odd)| (c as u64).wrapping_mul(odd));
    terms.fold(mix(seed), u64::wrapping_add)
}
