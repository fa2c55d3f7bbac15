//! MagicaVoxel scenes: places every visible model and packs the result.

mod file;
mod scene;

use dot_vox::DotVoxData;
use farfield_profile::zone;
use farfield_storage::{
    BlockPos, Cells, Chunk, Class, EDGE, Material, MaterialId, MaterialTable, NodeKey, Srgb,
    StoredWorld,
};
use rustc_hash::FxHashMap;

use self::file::VoxFile;
use self::scene::Placement;
use crate::ImportError;
use crate::request::{Request, USE_REGION, counted};

/// The most voxels that a scene may place, counting each instance of a model.
const MAX_PLACED_VOXELS: u64 = 1 << 30;

/// A node's palette indices, x fastest, then z, then y. Index 0 is air, so they are its ids too.
type Indices = Box<[u8]>;

pub(crate) fn read(request: &mut Request) -> Result<StoredWorld, ImportError> {
    let file = VoxFile::read(request)?;
    let mut placements = scene::placements(&file).map_err(|cause| request.damaged(cause))?;
    let DotVoxData { models, scenes, .. } = &file.data;
    if scenes.is_empty() && models.len() > 1 {
        let others = counted(models.len() as u64 - 1, "later model");
        request
            .warnings
            .push(format!("left out {others}: with no scene, they are animation frames"));
    }
    placements
        .retain(|placement| request.options.wants(placement.blocks(&models[placement.model])));
    let nodes = place(request, &file.data, &placements)?;

    let _zone = zone!("pack scene");
    let materials = materials(&file, request.options.solid);
    let table = materials.clone();
    let chunks = request.map(nodes, move |(key, indices): (NodeKey, Indices)| {
        let cells = Cells::from_fn(|cell| MaterialId(indices[offset(cell.xyz())].into()));
        (key, Chunk::pack(&cells, &table, 0))
    })?;
    Ok(StoredWorld::new(materials, chunks))
}

fn offset([x, y, z]: [usize; 3]) -> usize {
    (y * EDGE + z) * EDGE + x
}

/// Writes the models in order, so that later ones cover earlier ones.
fn place(
    request: &mut Request,
    data: &DotVoxData,
    placements: &[Placement],
) -> Result<FxHashMap<NodeKey, Indices>, ImportError> {
    let _zone = zone!("place models");
    let voxels = |placement: &Placement| data.models[placement.model].voxels.len() as u64;
    let total: u64 = placements.iter().map(voxels).sum();
    if total > MAX_PLACED_VOXELS {
        let cause = format!("it places {total} voxels, over the limit of {MAX_PLACED_VOXELS}");
        return Err(request.too_large(format!("{cause}; {USE_REGION}")));
    }
    let (mut nodes, mut done) = (FxHashMap::<NodeKey, Indices>::default(), 0);
    for placement in placements {
        let model = &data.models[placement.model];
        let blocks = placement.blocks(model);
        if blocks.min.0.abs().max(blocks.max.0.abs()).max_element() > BlockPos::LIMIT {
            return Err(request.damaged("a model lies more than 2^30 blocks from the origin"));
        }
        for voxel in &model.voxels {
            let (key, cell) = placement.block([voxel.x, voxel.y, voxel.z].map(i64::from)).locate(0);
            if request.options.wants(key.blocks()) {
                let indices = nodes.entry(key).or_insert_with(|| vec![0; EDGE.pow(3)].into());
                // The parser counts colours from 0, and the file from 1.
                indices[offset(cell.xyz())] = voxel.i + 1;
            }
        }
        // Packed chunks may be made before the allocator can reuse the indices' memory.
        request.check_memory((nodes.len() * 2 * EDGE.pow(3)) as u64, USE_REGION)?;
        done += voxels(placement);
        (request.progress)(done, total);
    }
    Ok(nodes)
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
