//! A frame's costs, broken down by level of detail.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use farfield_renderer::{ByLevel, MeshStore};
use farfield_storage::Srgb;
use serde::{Deserialize, Serialize};

/// One level's part of a frame. The parts add up to the frame's counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelStats {
    /// The level. Its cells are 2 to this power blocks wide.
    pub level: u8,
    /// The level's nodes with a mesh on the GPU.
    pub nodes: usize,
    /// The quads of those meshes, seam caps included.
    pub quads_resident: u64,
    /// The level's quads that were drawn in the main view.
    pub quads_drawn: u64,
    /// The level's part of the arena.
    pub bytes: u64,
    /// The pixels whose nearest solid surface is of this level. They are counted in a frame that
    /// is read back, or after [`Engine::count_pixels`](crate::Engine::count_pixels), and else are 0.
    pub pixels: u64,
    /// The time that all threads have spent fetching or generating the level's cells, since the engine began.
    pub generate_ms: f64,
    /// The time that all threads have spent meshing those cells, or packing them for the compute mesher.
    pub mesh_ms: f64,
}

impl LevelStats {
    /// The colour of the level's top faces in `--view lod`.
    pub fn colour(&self) -> Srgb {
        let channel = |phase: f64| 0.6 + 0.4 * (2.4 * f64::from(self.level) + phase).cos();
        Srgb([0.0, 2.1, 4.2].map(|phase| (255.0 * channel(phase)).round() as u8))
    }
}

/// The nanoseconds that the workers have spent generating and meshing, by level.
#[derive(Default)]
pub(crate) struct BuildTimes(ByLevel<[AtomicU64; 2]>);

impl BuildTimes {
    pub(crate) fn add(&self, level: u8, times: [Duration; 2]) {
        for (sum, time) in self.0[usize::from(level)].iter().zip(times) {
            sum.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
        }
    }

    /// Each level's statistics, without those that the GPU counts.
    pub(crate) fn levels(&self, meshes: &MeshStore) -> Vec<LevelStats> {
        let level = |level: usize| {
            let held = meshes.usage()[level];
            let [generate_ms, mesh_ms] =
                self.0[level].each_ref().map(|sum| sum.load(Ordering::Relaxed) as f64 / 1e6);
            let (level, nodes, quads_resident, bytes) =
                (level as u8, held.nodes, held.quads, held.bytes);
            LevelStats {
                level,
                nodes,
                quads_resident,
                bytes,
                generate_ms,
                mesh_ms,
                quads_drawn: 0,
                pixels: 0,
            }
        };
        let mut levels = Vec::from_iter((0..self.0.len()).map(level));
        while levels.pop_if(|last| last.generate_ms == 0.0 && last.bytes == 0).is_some() {}
        levels
    }
}
