//! A scenario's edits: cubes that are alternately built and dug on the visible surface.

use std::sync::Arc;

use farfield_engine::{Camera, Engine, Error};
use farfield_profile::zone;
use farfield_storage::{BlockBox, BlockPos, MaterialId, VoxelSource};
use farfield_view::RayCaster;
use farfield_world::Edited;

use crate::scenario::Edits;

/// How far the first rays look for a surface in an endless world.
const REACH_BLOCKS: f64 = 512.0;
/// The most rays that search for a surface. If all miss, the cube is left out.
const TRIES: i32 = 128;
/// The rays' reach doubles after this many misses.
const TRIES_PER_REACH: i32 = 24;
/// A ray caster caches every chunk that it meets, so it is replaced this often.
const FRAMES_PER_CASTER: usize = 128;

/// Chooses the cubes that each frame edits. Each is centred on a block that the camera sees, and they
/// are the same in every run.
pub(crate) fn plan(
    edits: Edits,
    cameras: &[Camera],
    size: [u32; 2],
    distance_blocks: f64,
    source: &dyn VoxelSource,
) -> Vec<Vec<BlockBox>> {
    let first_reach = source.bounds().map_or(REACH_BLOCKS, |_| distance_blocks);
    let (mut random, side) = (fastrand::Rng::with_seed(1), i64::from(edits.size_blocks));
    let mut cube = |camera: &Camera, caster: &mut RayCaster<'_>| {
        (0..TRIES).find_map(|misses| {
            let ray = camera.ray(size, size.map(|pixels| random.u32(..pixels))).normalize();
            let reach = distance_blocks.min(first_reach * 2_f64.powi(misses / TRIES_PER_REACH));
            let corner = caster.cast(camera.eye, ray, reach)?.block.0 - side / 2;
            let cube = BlockBox::new(BlockPos(corner), BlockPos(corner + side));
            (cube.distance_from(camera.eye) > 1.0).then_some(cube)
        })
    };
    let mut frames = Vec::new();
    for stretch in cameras.chunks(FRAMES_PER_CASTER) {
        let mut caster = RayCaster::new(source);
        for camera in stretch {
            let cubes = (0..edits.per_frame).map_while(|_| cube(camera, &mut caster));
            frames.push(cubes.collect());
        }
    }
    frames
}

/// Applies a scenario's edits to its world.
pub(crate) struct EditStorm {
    pub(crate) world: Edited,
    cubes: usize,
}

impl EditStorm {
    pub(crate) fn new(source: Arc<dyn VoxelSource>, solid: bool) -> Result<Self, Error> {
        let world = Edited::new(source, solid).map_err(farfield_engine::ContentError::from)?;
        Ok(Self { world, cubes: 0 })
    }

    /// Edits `cubes` and tells `engine` of the changes. Returns the number of blocks changed, and the
    /// box around each change.
    pub(crate) fn apply(
        &mut self,
        cubes: &[BlockBox],
        engine: &mut Engine,
    ) -> Result<(u64, Vec<BlockBox>), Error> {
        let (mut blocks, mut boxes) = (0, Vec::new());
        for &cube in cubes {
            let _zone = zone!("edit");
            let material = [self.world.building_blocks()[0], MaterialId::AIR][self.cubes % 2];
            self.cubes += 1;
            let changed = self.world.fill_box(cube, material);
            let changed = changed.map_err(|error| Error::Usage(error.to_string()))?;
            engine.set_source(Arc::new(self.world.clone()), changed.bounds);
            blocks += changed.blocks;
            boxes.push(changed.bounds);
        }
        Ok((blocks, boxes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scenario;

    #[test]
    fn every_cube_of_the_edit_storm_is_near_and_touches_the_world() {
        let scenario = Scenario::open("edit-storm".as_ref()).unwrap();
        for seed in 0..3 {
            let terrain = farfield_terrain::builtin("terrain", seed, false).unwrap();
            let [eye, target] = scenario.viewpoint(&*terrain).unwrap();
            let cameras = [Camera::look_at(eye, target, 70.0).unwrap(); 8];
            let cubes =
                plan(scenario.edits.unwrap(), &cameras, [160, 90], 16_384.0, &*terrain).concat();
            assert_eq!(cubes.len(), 32);
            for cube in cubes {
                let (key, cell) = BlockPos::containing(cube.centre()).locate(0);
                assert!(
                    terrain.node(key).chunk.class(cell).is_some()
                        && cube.distance_from(eye) < REACH_BLOCKS
                );
            }
        }
    }
}
