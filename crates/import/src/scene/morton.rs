//! Morton codes of 21 bits on each axis, which sort points in the order of the octree.

use glam::UVec3;

/// Each step of spreading bits apart: its shift, and the bits that remain after it.
const STEPS: [(u32, u64); 6] = [
    (0, 0x1f_ffff),
    (32, 0x001f_0000_0000_ffff),
    (16, 0x001f_0000_ff00_00ff),
    (8, 0x100f_00f0_0f00_f00f),
    (4, 0x10c3_0c30_c30c_30c3),
    (2, 0x1249_2492_4924_9249),
];

pub(super) fn encode(point: UVec3) -> u64 {
    let spread = |c: u32| STEPS.iter().fold(u64::from(c), |c, (by, mask)| (c | c << by) & mask);
    spread(point.x) | spread(point.y) << 1 | spread(point.z) << 2
}

pub(super) fn decode(code: u64) -> UVec3 {
    let gather = |bits: u64| {
        let step = |bits: u64, n: usize| (bits | bits >> STEPS[n].0) & STEPS[n - 1].1;
        (1..STEPS.len()).rev().fold(bits & STEPS[5].1, step) as u32
    };
    UVec3::new(gather(code), gather(code >> 1), gather(code >> 2))
}
