//! Random bits for dithering coarse cells.

use glam::IVec3;

/// 64 random bits for a cell of `level`, from the finaliser of the `SplitMix64` generator.
pub(crate) fn scramble(cell: IVec3, level: u8) -> u64 {
    cell.extend(level.into()).to_array().into_iter().fold(0, |bits: u64, part| {
        let bits = (bits ^ part as u64).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    })
}
