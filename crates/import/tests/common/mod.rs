//! What the tests share: opening a world, reading it back, and building files to open.
#![allow(dead_code, reason = "each test binary uses its own part")]

pub(crate) mod anvil;
pub(crate) mod elevation;
pub(crate) mod scenes;
pub(crate) mod vox;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;

use farfield_import::{ImportError, Imported, WorldOptions};
use farfield_jobs::Pool;
use farfield_storage::{
    Axis, BlockBox, BlockPos, Class, EDGE, Facing, Fill, Material, MaterialId, Node, occupied_nodes,
};

pub(crate) fn options(change: impl FnOnce(&mut WorldOptions)) -> WorldOptions {
    let mut options = WorldOptions::default();
    change(&mut options);
    options
}

pub(crate) fn pool(threads: usize) -> Pool {
    Pool::new(NonZeroUsize::new(threads).unwrap()).unwrap()
}

pub(crate) fn open(path: &Path, options: &WorldOptions) -> Result<Imported, ImportError> {
    farfield_import::open(path, options, &pool(2), &mut |done, total| assert!(done <= total))
}

/// Opens a temporary file of this name and content.
pub(crate) fn open_bytes(
    name: &str,
    bytes: &[u8],
    options: &WorldOptions,
) -> Result<Imported, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    open(&folder.path().join(name), options)
}

/// Opens a temporary folder of these files.
pub(crate) fn open_folder(
    files: &[(&str, Vec<u8>)],
    options: &WorldOptions,
) -> Result<Imported, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| anvil::write(&folder.path().join(name), bytes));
    open(folder.path(), options)
}

/// Asserts an error, other than a worker's panic, whose message has all these words.
#[track_caller]
pub(crate) fn assert_refused(result: Result<Imported, ImportError>, words: &[&str]) {
    let error = result.expect_err("the world must be refused");
    assert!(!matches!(error, ImportError::Job(_)), "{error}");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{words:?}: {error}");
}

#[track_caller]
pub(crate) fn assert_warns(world: &Imported, words: &[&str]) {
    let fits = |warning: &&String| words.iter().all(|word| warning.contains(word));
    assert_eq!(world.warnings.iter().filter(fits).count(), 1, "{words:?}: {:?}", world.warnings);
}

pub(crate) fn material_at(world: &Imported, [x, y, z]: [i64; 3]) -> Option<&Material> {
    let (key, cell) = BlockPos::new(x, y, z).locate(0);
    world.source.materials().get(world.source.node(key).chunk.material(cell))
}

/// The top of the ground in a column, under any water.
pub(crate) fn ground_at(world: &Imported, x: i64, z: i64) -> Option<i64> {
    let bounds = world.source.bounds().unwrap();
    (bounds.min.0.y >> 5..=bounds.max.0.y >> 5).rev().find_map(|y| {
        let key = BlockPos::new(x, y << 5, z).locate(0).0;
        let chunk = (world.source.fill(key) != Fill::Air).then(|| world.source.node(key).chunk)?;
        let is_ground =
            |y: &i64| chunk.class(BlockPos::new(x, *y, z).locate(0).1) == Some(Class::Opaque);
        (y << 5..(y + 1) << 5).rev().find(is_ground).map(|y| y + 1)
    })
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Figures {
    pub(crate) voxels: u64,
    pub(crate) bounds: BlockBox,
    pub(crate) materials: BTreeSet<MaterialId>,
    /// Faces of opaque cells that no opaque cell hides.
    pub(crate) faces: u64,
}

pub(crate) fn figures(world: &Imported) -> Figures {
    let (source, mut figures) = (&*world.source, Figures::default());
    for key in occupied_nodes(source, source.bounds().unwrap()) {
        let node = source.node(key);
        let (voxels, bounds) = node.chunk.occupancy(key);
        figures.voxels += u64::from(voxels);
        figures.bounds = figures.bounds.union(bounds);
        figures
            .materials
            .extend(node.chunk.materials().iter().filter(|id| **id != MaterialId::AIR));
        if source.fill(key) != Fill::Solid {
            figures.faces += exposed_faces(&node);
        }
    }
    figures
}

fn exposed_faces(node: &Node) -> u64 {
    let mask = node.chunk.opaque();
    let mut faces = 0;
    for (y, z) in (0..EDGE).flat_map(|y| (0..EDGE).map(move |z| (y, z))) {
        let row = mask[y][z];
        faces += ((row ^ row >> 1) << 1).count_ones();
        faces += if y > 0 { (row ^ mask[y - 1][z]).count_ones() } else { 0 };
        faces += if z > 0 { (row ^ mask[y][z - 1]).count_ones() } else { 0 };
    }
    for side in Facing::ALL {
        let w = if side.is_positive() { EDGE - 1 } else { 0 };
        for (v, beyond) in node.apron.hiding(Class::Opaque, side).into_iter().enumerate() {
            let own = match side.axis() {
                Axis::X => (0..EDGE).fold(0, |bits, y| bits | (mask[y][v] >> w & 1) << y),
                Axis::Y => mask[w][v],
                Axis::Z => mask[v][w],
            };
            faces += (own & !beyond).count_ones();
        }
    }
    faces.into()
}

/// A PNG of these bytes, with a palette if it is indexed.
pub(crate) fn png(
    [width, depth]: [u32; 2],
    (colour, bits): (png::ColorType, png::BitDepth),
    palette: &[u8],
    data: &[u8],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, depth);
    encoder.set_color(colour);
    encoder.set_depth(bits);
    if colour == png::ColorType::Indexed {
        encoder.set_palette(palette);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub(crate) fn grey_png(size: [u32; 2], values: &[u16]) -> Vec<u8> {
    let data: Vec<_> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
    png(size, (png::ColorType::Grayscale, png::BitDepth::Sixteen), &[], &data)
}
