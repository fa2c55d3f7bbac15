//! Meshes, point clouds and arrays.

mod arrays;
#[path = "../common/mod.rs"]
mod common;
mod meshes;
mod points;
mod voxeliser;

use std::collections::BTreeMap;
use std::path::PathBuf;

use farfield_import::{Imported, WorldOptions};
use farfield_storage::{CellPos, Class, NodeKey};
use fastrand::Rng;

use self::common::{assert_refused, assert_warns, open, open_bytes, options};

type Cells = BTreeMap<[i64; 3], ([u8; 3], Class)>;

fn at(resolution: u32) -> WorldOptions {
    options(|o| o.resolution = Some(resolution))
}

/// The nodes of a level that may hold anything.
fn nodes(world: &Imported, level: u8) -> Vec<NodeKey> {
    (level..NodeKey::ROOT_LEVEL).fold(NodeKey::roots().to_vec(), |keys, _| {
        keys.into_iter()
            .flat_map(NodeKey::children)
            .filter(|key| !world.source.is_air(*key))
            .collect()
    })
}

/// The colour and the class of every filled cell of a level.
fn cells(world: &Imported, level: u8) -> Cells {
    let mut cells = Cells::new();
    for key in nodes(world, level) {
        let own = world.source.node(key).chunk.cells();
        for cell in CellPos::all() {
            if let Some(material) = world.source.materials().get(own[cell]) {
                cells.insert(
                    (key.block_of(cell).0 >> level).to_array(),
                    (material.colour.0, material.class),
                );
            }
        }
    }
    cells
}

fn size(world: &Imported) -> [i64; 3] {
    world.source.bounds().unwrap().size().to_array()
}

fn is_near(a: [u8; 3], b: [u8; 3]) -> bool {
    (0..3).all(|n| a[n].abs_diff(b[n]) <= 8)
}

#[test]
fn mutated_scenes_open_or_are_refused_by_name() {
    let rounds = std::env::var("FARFIELD_MUTATIONS").map_or(40, |text| text.parse().unwrap());
    let (mut rng, mut counts) = (Rng::with_seed(29), [0; 2]);
    for (name, whole) in
        [meshes::of_every_format(), points::of_every_format(), arrays::of_every_layout()].concat()
    {
        for _ in 0..rounds / 4 {
            let (mut bytes, place) = (whole.clone(), rng.usize(..whole.len().min(900)));
            match rng.u8(..3) {
                0 => bytes.truncate(place),
                1 => bytes[place] = rng.u8(b'0'..=b'9'),
                _ => bytes[place] ^= 1 << rng.u8(..8),
            }
            let result = open_bytes(name, &bytes, &at(16));
            counts[usize::from(result.is_ok())] += 1;
            match result {
                Ok(world) => drop(cells(&world, 0)),
                error => assert_refused(error, &[name]),
            }
        }
    }
    assert!(counts.iter().all(|count| *count > 10), "{counts:?}");
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn the_samples_have_the_sizes_that_other_readers_give() {
    let folder = PathBuf::from(std::env::var_os("FARFIELD_SAMPLES").unwrap()).join("scenes");
    let [gltf, obj, _, survey] = [
        ("kaykit/building_A.gltf", [256, 212, 256]),
        ("kaykit/building_A.obj", [256, 212, 256]),
        ("kenney/building-small-c.glb", [147, 256, 147]),
        ("autzen_trim.laz", [256, 25, 123]),
    ]
    .map(|(name, wanted)| {
        let world = open(&folder.join(name), &at(256)).unwrap();
        assert!((0..3).all(|n| size(&world)[n].abs_diff(wanted[n]) <= 1), "{name}: {world:?}");
        assert!(world.warnings.iter().all(|it| it.contains("degenerate")), "{name}: {world:?}");
        cells(&world, 0)
    });
    let same = gltf
        .iter()
        .filter(|(cell, own)| obj.get(*cell).is_some_and(|it| is_near(it.0, own.0)))
        .count();
    assert!(
        100 * same > 99 * gltf.len().max(obj.len()),
        "{same} of {} and {}",
        gltf.len(),
        obj.len()
    );
    assert!(survey.len().abs_diff(29_570) < 30, "{}", survey.len());
    assert_warns(
        &open(&folder.join("autzen_trim.laz"), &at(2048)).unwrap(),
        &["dust", "--resolution 256"],
    );
}
