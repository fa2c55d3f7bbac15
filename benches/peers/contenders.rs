//! The meshers under comparison, each with the scene prepared in its own input format.

use std::collections::{BTreeSet, HashMap};
use std::hint::black_box;

use binary_greedy_meshing as bgm;
use block_mesh::ndshape::{ConstShape, ConstShape3u32};
use block_mesh::{MergeVoxel, QuadBuffer, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility};
use farfield_mesher::{CpuPath, Mesh, MeshOptions, Mesher};
use farfield_storage::{BlockPos, NodeKey, VoxelSource, occupied_nodes};

/// The size of a whole scene's mesh.
#[derive(Clone, Copy, Default)]
pub(crate) struct MeshSize {
    pub(crate) quads: u64,
    pub(crate) area: u64,
}

impl MeshSize {
    fn add(&mut self, areas: impl Iterator<Item = u64>) {
        areas.for_each(|area| (self.quads, self.area) = (self.quads + 1, self.area + area));
    }
}

/// Meshes a whole scene. If given a [`MeshSize`], it also adds up the quads, which timed runs skip.
pub(crate) type Contender<'a> = Box<dyn FnMut(Option<&mut MeshSize>) + 'a>;

fn keys(scene: &dyn VoxelSource) -> Vec<NodeKey> {
    occupied_nodes(scene, scene.bounds().expect("scenes are bounded")).collect()
}

/// farfield's mesher, from packed chunks to finished quads, including the gathering of each apron.
pub(crate) fn farfield(scene: &dyn VoxelSource, path: CpuPath, ao: bool) -> Contender<'_> {
    let (keys, mut mesher, mut mesh) = (keys(scene), Mesher::default(), Mesh::default());
    let mut options = MeshOptions::default();
    options.ao = ao;
    Box::new(move |mut mesh_size| {
        path.scope(|| {
            for &key in &keys {
                mesher.mesh(&scene.node(key), options, &mut mesh);
                let quads = black_box(mesh.quads());
                if let Some(mesh_size) = &mut mesh_size {
                    mesh_size.add(quads.iter().map(|quad| quad.area() as u64));
                }
            }
        });
    })
}

type Shape = ConstShape3u32<64, 64, 64>;

/// The scene as 62³ chunks padded to 64³, in the order of [`Shape`]. Uniform ones are left out.
pub(crate) fn padded_chunks(scene: &dyn VoxelSource) -> Vec<Vec<u16>> {
    let cells = |key| (key, scene.node(key).chunk.cells());
    let stored: HashMap<_, _> = keys(scene).into_iter().map(cells).collect();
    let bounds = scene.bounds().expect("scenes are bounded");
    let starts = |axis: usize| (bounds.min.0[axis]..bounds.max.0[axis]).step_by(62);
    let mut chunks = Vec::new();
    for (x, y, z) in
        starts(0).flat_map(|x| starts(1).flat_map(move |y| starts(2).map(move |z| (x, y, z))))
    {
        let voxel = |n| {
            let [dx, dy, dz] = Shape::delinearize(n).map(|d| i64::from(d) - 1);
            let (key, cell) = BlockPos::new(x + dx, y + dy, z + dz).locate(0);
            stored.get(&key).map_or(0, |cells| cells[cell].0)
        };
        chunks.push((0..Shape::SIZE).map(voxel).collect::<Vec<_>>());
    }
    chunks.retain(|voxels| voxels.iter().any(|voxel| *voxel != voxels[0]));
    chunks
}

/// `fast_mesh` of the `binary-greedy-meshing` crate, whose masks are made beforehand.
pub(crate) fn fast_mesh(chunks: &[Vec<u16>]) -> Contender<'static> {
    let none = BTreeSet::new();
    let prepare = |cells: &Vec<u16>| {
        // `fast_mesh` orders cells with z fastest, then x, then y.
        let from = |n: u32| Shape::linearize([n >> 6 & 63, n >> 12, n & 63]) as usize;
        let voxels: Vec<_> = (0..Shape::SIZE).map(|n| cells[from(n)]).collect();
        let opaque = bgm::compute_opaque_mask::<62>(&voxels, &none);
        (bgm::compute_transparent_mask::<62>(&voxels, &none), opaque, voxels)
    };
    let (inputs, mut mesher) =
        (Vec::from_iter(chunks.iter().map(prepare)), bgm::Mesher::<62>::new());
    Box::new(move |mut mesh_size| {
        for (transparent, opaque, voxels) in &inputs {
            mesher.clear();
            mesher.fast_mesh(voxels, opaque, transparent);
            let quads = black_box(&mesher.quads);
            if let Some(mesh_size) = &mut mesh_size {
                mesh_size.add(quads.iter().flatten().map(|quad| quad.width() * quad.height()));
            }
        }
    })
}

#[derive(Clone, Copy)]
struct Block(u16);

impl Voxel for Block {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Block {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}

/// A mesher with the interface of the `block-mesh` crate.
fn block_mesher<B: 'static>(
    chunks: &[Vec<u16>],
    mut buffer: B,
    mesh: for<'b> fn(&[Block], &'b mut B) -> &'b QuadBuffer,
) -> Contender<'static> {
    let inputs: Vec<Vec<_>> =
        chunks.iter().map(|c| c.iter().map(|&id| Block(id)).collect()).collect();
    Box::new(move |mut mesh_size| {
        for voxels in &inputs {
            let quads = black_box(mesh(voxels, &mut buffer));
            if let Some(mesh_size) = &mut mesh_size {
                mesh_size.add(quads.groups.iter().flatten().map(|q| u64::from(q.width * q.height)));
            }
        }
    })
}

/// `greedy_quads` of the `block-mesh` crate.
pub(crate) fn block_mesh(chunks: &[Vec<u16>]) -> Contender<'static> {
    block_mesher(chunks, block_mesh::GreedyQuadsBuffer::new(Shape::USIZE), |voxels, buffer| {
        let faces = &RIGHT_HANDED_Y_UP_CONFIG.faces;
        block_mesh::greedy_quads(voxels, &Shape {}, [0; 3], [63; 3], faces, buffer);
        &buffer.quads
    })
}

/// `binary_greedy_quads` of the `block-mesh-bgm` crate.
pub(crate) fn block_mesh_bgm(chunks: &[Vec<u16>]) -> Contender<'static> {
    block_mesher(chunks, block_mesh_bgm::BinaryGreedyQuadsBuffer::new(), |voxels, buffer| {
        let faces = &RIGHT_HANDED_Y_UP_CONFIG.faces;
        block_mesh_bgm::binary_greedy_quads(voxels, &Shape {}, [0; 3], [63; 3], faces, buffer);
        &buffer.quads
    })
}
