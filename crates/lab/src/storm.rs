//! A scenario's edits: cubes that are dug and built by turns, on the surface in view.

use std::sync::Arc;

use farfield_engine::{Camera, Engine, Error, RayCaster};
use farfield_profile::zone;
use farfield_storage::{BlockBox, BlockPos, MaterialId, VoxelSource};
use farfield_world::Edited;

use crate::scenario::Edits;

/// How far away an edit may be in an endless world.
const REACH_BLOCKS: f64 = 512.0;
/// The rays that look for a surface before a cube is put in the air instead.
const TRIES: usize = 16;
/// A ray caster keeps every chunk that it meets, so it is renewed this often.
const FRAMES_PER_CASTER: usize = 128;

/// The cubes of each frame. They are the same in every run.
pub(crate) fn plan(
    edits: Edits,
    cameras: &[Camera],
    size: [u32; 2],
    distance_blocks: f64,
    source: &dyn VoxelSource,
) -> Vec<Vec<BlockBox>> {
    let reach = distance_blocks.min(source.bounds().map_or(REACH_BLOCKS, |_| f64::MAX));
    let (mut random, side) = (fastrand::Rng::with_seed(1), i64::from(edits.size_blocks));
    // No cube swallows the eye.
    let nearest = 2.0 * side as f64;
    let mut cube = |camera: &Camera, caster: &mut RayCaster<'_>| {
        let mut ray = || camera.ray(size, size.map(|pixels| random.u32(..pixels))).normalize();
        let rays: [_; TRIES] = std::array::from_fn(|_| ray());
        let hit = rays
            .iter()
            .find_map(|&ray| Some((ray, caster.cast(camera.eye, ray, reach)?.distance_blocks)));
        let (ray, blocks) = hit.unwrap_or((rays[0], 8.0 * nearest));
        let corner = BlockPos::containing(camera.eye + ray * blocks.max(nearest)).0 - side / 2;
        BlockBox::new(BlockPos(corner), BlockPos(corner + side))
    };
    let mut frames = Vec::new();
    for stretch in cameras.chunks(FRAMES_PER_CASTER) {
        let mut caster = RayCaster::new(source);
        for camera in stretch {
            frames.push((0..edits.per_frame).map(|_| cube(camera, &mut caster)).collect());
        }
    }
    frames
}

/// A world that a storm is passing over.
pub(crate) struct Storm {
    pub(crate) world: Edited,
    cubes: usize,
}

impl Storm {
    pub(crate) fn new(source: Arc<dyn VoxelSource>, solid: bool) -> Result<Self, Error> {
        let world = Edited::new(source, solid).map_err(|error| Error::Tool(error.into()))?;
        Ok(Self { world, cubes: 0 })
    }

    /// Makes some edits and tells `engine` of them. Gives the number of blocks changed.
    pub(crate) fn apply(&mut self, cubes: &[BlockBox], engine: &mut Engine) -> Result<u64, Error> {
        let mut blocks = 0;
        for &cube in cubes {
            let _zone = zone!("edit");
            let material = [self.world.building_blocks()[0], MaterialId::AIR][self.cubes % 2];
            self.cubes += 1;
            let changed = self.world.fill_box(cube, material);
            let changed = changed.map_err(|error| Error::Tool(error.into()))?;
            engine.set_source(Arc::new(self.world.clone()), changed.bounds);
            blocks += changed.blocks;
        }
        Ok(blocks)
    }
}
