//! MagicaVoxel scenes: places every visible model and packs the result.
//!
//! A model may be instanced many times, so the world can be far larger than its file. It is built
//! in *tiles*: cubes as wide as the largest possible model, so that no model touches more than
//! eight.

mod file;
mod riff;
mod scene;

use std::sync::Arc;

use dot_vox::{DotVoxData, Model};
use farfield_profile::zone;
use farfield_storage::{
    BlockPos, Cells, Chunk, Class, EDGE, Material, MaterialId, MaterialTable, NodeKey, Srgb,
};
use rustc_hash::FxHashMap;

use self::file::VoxFile;
use self::scene::Placement;
use crate::parts::Reader;
use crate::request::{Request, USE_REGION, counted};
use crate::{ImportError, Parts};

/// The most voxels that a scene may place, counting each instance of a model.
const MAX_PLACED_VOXELS: u64 = 1 << 30;
/// A tile is a node of this level.
const TILE_LEVEL: u8 = 3;

/// A node's palette indices, x fastest, then z, then y. They are also its material ids, with 0 as
/// air.
type Indices = Box<[u8]>;
/// The index of a tile, and the number of a placement that reaches into it.
type Overlap = ([i32; 3], u32);

struct Scene {
    models: Vec<Model>,
    placements: Vec<Placement>,
    materials: MaterialTable,
    /// Sorted, so that in each tile later placements cover earlier ones.
    overlaps: Vec<Overlap>,
    /// Where the overlaps of each tile start.
    starts: Vec<u32>,
}

pub(crate) fn parts(mut request: Request) -> Result<Parts, ImportError> {
    let file = VoxFile::read(&mut request)?;
    let mut placements = scene::placements(&file).map_err(|fault| request.refuse(fault))?;
    let materials = materials(&file, request.options.solid);
    let DotVoxData { models, scenes, .. } = file.data;
    if scenes.is_empty() && models.len() > 1 {
        let others = counted(models.len() as u64 - 1, "later model");
        request
            .warnings
            .push(format!("left out {others}: with no scene, they are animation frames"));
    }
    placements
        .retain(|placement| request.options.wants(placement.blocks(&models[placement.model])));
    let overlaps = overlaps(&request, &models, &placements)?;
    let starts = (0..overlaps.len()).filter(|&n| n == 0 || overlaps[n - 1].0 != overlaps[n].0);
    let starts = starts.map(|n| n as u32).collect();
    Ok(Parts::new(request, Arc::new(Scene { models, placements, materials, overlaps, starts })))
}

fn overlaps(
    request: &Request,
    models: &[Model],
    placements: &[Placement],
) -> Result<Vec<Overlap>, ImportError> {
    let voxels = |placement: &Placement| models[placement.model].voxels.len() as u64;
    let total: u64 = placements.iter().map(voxels).sum();
    if total > MAX_PLACED_VOXELS {
        let cause = format!("it places {total} voxels, over the limit of {MAX_PLACED_VOXELS}");
        return Err(request.too_large(format!("{cause}; {USE_REGION}")));
    }
    let mut overlaps = Vec::new();
    for (number, placement) in (0..).zip(placements) {
        let blocks = placement.blocks(&models[placement.model]);
        if blocks.min.0.abs().max(blocks.max.0.abs()).max_element() > BlockPos::LIMIT {
            return Err(request.too_large("a model lies more than 2^30 blocks from the origin"));
        } else if voxels(placement) == 0 {
            continue;
        }
        let [first, last] = [blocks.min.0, blocks.max.0 - 1]
            .map(|corner| BlockPos(corner).locate(TILE_LEVEL).0.index);
        for (x, y) in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| (x, y))) {
            overlaps.extend((first.z..=last.z).map(|z| ([x, y, z], number)));
        }
        // The list has up to as much room again, and is copied when it grows.
        request.check_memory(3 * size_of_val(&overlaps[..]) as u64, USE_REGION)?;
    }
    overlaps.sort_unstable();
    Ok(overlaps)
}

impl Reader for Arc<Scene> {
    fn tiles(&self) -> u64 {
        self.starts.len() as u64
    }

    fn read(
        &mut self,
        request: &Request,
        done: u64,
    ) -> Result<(u64, Vec<(NodeKey, Chunk)>), ImportError> {
        let starts = self.starts[done as usize..].iter().copied().take(request.pool.threads());
        let (scene, options) = (Arc::clone(self), request.options.clone());
        let place = move |start| scene.place(start as usize, |key| options.wants(key.blocks()));
        let (tiles, scene) = (request.map(starts, place)?, Arc::clone(self));
        let count = tiles.len() as u64;
        let chunks = request.map(tiles.into_iter().flatten(), move |(key, indices)| {
            let cells = Cells::from_fn(|cell| MaterialId(indices[offset(cell.xyz())].into()));
            (key, Chunk::pack(&cells, &scene.materials, 0))
        })?;
        Ok((count, chunks))
    }

    fn materials(&self) -> &MaterialTable {
        &self.materials
    }
}

fn offset([x, y, z]: [usize; 3]) -> usize {
    (y * EDGE + z) * EDGE + x
}

impl Scene {
    /// Builds the selected nodes of the tile whose overlaps begin at `start`.
    fn place(&self, start: usize, wants: impl Fn(NodeKey) -> bool) -> Vec<(NodeKey, Indices)> {
        let _zone = zone!("place models");
        let (tile, mut nodes) = (self.overlaps[start].0, FxHashMap::<_, Indices>::default());
        for (_, number) in self.overlaps[start..].iter().take_while(|(own, _)| *own == tile) {
            let placement = &self.placements[*number as usize];
            for voxel in &self.models[placement.model].voxels {
                let block = placement.block([voxel.x, voxel.y, voxel.z].map(i64::from));
                let (key, cell) = block.locate(0);
                if (key.index >> TILE_LEVEL).to_array() == tile && wants(key) {
                    let indices = nodes.entry(key).or_insert_with(|| vec![0; EDGE.pow(3)].into());
                    // `dot_vox` counts colours from 0, and the file from 1.
                    indices[offset(cell.xyz())] = voxel.i + 1;
                }
            }
        }
        nodes.into_iter().collect()
    }
}

/// One material for each palette index, with the index as its id.
fn materials(file: &VoxFile, solid: bool) -> MaterialTable {
    let mut table = MaterialTable::default();
    for (index, colour) in (1..=255).zip(&file.data.palette) {
        let class = if file.is_glass(index) && !solid { Class::Glass } else { Class::Opaque };
        let colour = Srgb([colour.r, colour.g, colour.b]);
        table.add(Material::new(format!("colour {index}"), class, colour)).expect("255 fit");
    }
    table
}
