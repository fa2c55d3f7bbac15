//! Worlds whose parts lie far apart. The work must follow the blocks and not the bounds, and the
//! default view must frame the bulk.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use farfield_content::Playable;
use farfield_engine::{Pool, World, WorldOptions};
use farfield_storage::*;
use serde_json::{Value, json};

use crate::run::*;
use crate::worlds::vox;

const FAR: i64 = (1 << 30) - 40;

/// A scene of solid cubes, each given as its side and its translation.
fn scene(cubes: &[(u8, [i64; 3])]) -> Vec<u8> {
    let (mut models, mut nodes) = (Vec::new(), Vec::new());
    for (n, &(side, [x, y, z])) in (0..).zip(cubes) {
        let rows = (0..side).flat_map(|y| (0..side).map(move |z| (y, z)));
        let voxels = Vec::from_iter(rows.flat_map(|(y, z)| (0..side).map(move |x| [x, y, z, 1])));
        models.push(vox::model([side.into(); 3], &voxels));
        let place = format!("{x} {y} {z}");
        nodes.push(vox::transform(2 + 2 * n, &[], 3 + 2 * n, 0, &[&[("_t", &place)]]));
        nodes.push(vox::shape(3 + 2 * n, n));
    }
    let children = Vec::from_iter((0..cubes.len() as u32).map(|n| 2 + 2 * n));
    let root = vec![vox::transform(0, &[], 1, !0, &[&[]]), vox::group(1, &children)];
    vox::file(&[models, root, nodes].concat())
}

fn pool() -> Pool {
    Pool::new(1.try_into().unwrap()).unwrap()
}

/// A source that panics after `left` queries, to catch a search that does too much work.
struct Rationed {
    source: Arc<dyn VoxelSource>,
    left: AtomicUsize,
}

impl Rationed {
    fn ask(&self) -> &dyn VoxelSource {
        assert!(self.left.fetch_sub(1, Ordering::Relaxed) > 0, "empty space is being searched");
        &*self.source
    }
}

impl VoxelSource for Rationed {
    fn materials(&self) -> &MaterialTable {
        self.source.materials()
    }

    fn bounds(&self) -> Option<BlockBox> {
        self.source.bounds()
    }

    fn fill(&self, key: NodeKey) -> Fill {
        self.ask().fill(key)
    }

    fn is_air(&self, key: NodeKey) -> bool {
        self.ask().is_air(key)
    }

    fn node(&self, key: NodeKey) -> Node {
        self.ask().node(key)
    }

    fn resident_bytes(&self) -> usize {
        self.source.resident_bytes()
    }
}

/// Asserts that the two chunks of a world are found by one walk down the octree for each.
fn assert_found_directly(path: &Path, region: Option<BlockBox>) {
    let mut options = WorldOptions::default();
    options.region = region;
    let source = World::open(path, &options, &pool(), &mut |_, _| {}).unwrap().source;
    let world = Rationed { source, left: (2 * 8 * usize::from(NodeKey::ROOT_LEVEL + 1)).into() };
    assert_eq!(occupied_nodes(&world, world.bounds().unwrap()).count(), 2, "{path:?}");
}

#[test]
fn two_voxels_at_opposite_corners_of_space_are_found_without_searching_between() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    std::fs::write(here.join("two.vox"), scene(&[(1, [-FAR; 3]), (1, [FAR; 3])])).unwrap();
    std::fs::write(here.join("one.vox"), scene(&[(1, [-FAR; 3])])).unwrap();
    let (one, edited) = (here.join("one.vox"), here.join("edited.farfield"));
    let Playable { mut world, save, .. } = Playable::open(
        Some(&one),
        Some(&edited),
        &WorldOptions::default(),
        &pool(),
        &mut |_, _| {},
    )
    .unwrap();
    world.set_block(BlockPos::new(FAR, FAR, -1 - FAR), MaterialId(1));
    save.unwrap().save(&world, None).unwrap();

    let everything = BlockBox::default().grown(BlockPos::LIMIT);
    for (name, copy) in [("two.vox", "read.farfield"), ("edited.farfield", "copied.farfield")] {
        assert_found_directly(&here.join(name), None);
        assert_found_directly(&here.join(name), Some(everything));
        succeed(&mut farfield(here, &format!("import {name} -o {copy}")));
        assert_found_directly(&here.join(copy), None);
    }

    let inspect = |args: &str| succeed(&mut farfield(here, &format!("inspect {args}"))).0;
    let wanted = inspect("two.vox");
    assert_eq!(
        (&wanted["voxels"], &wanted["size"]),
        (&json!(2), &json!([2 * FAR + 1; 3].to_vec()))
    );
    let saves = ["read.farfield", "edited.farfield", "copied.farfield"].map(String::from);
    let meshers = ["naive", "culled", "compute"].map(|name| format!("two.vox --mesher {name}"));
    for args in saves.iter().chain(&meshers) {
        let found = inspect(args);
        assert_eq!(
            (&found["quads"], &found["mesh_hash"]),
            (&json!(12), &wanted["mesh_hash"]),
            "{args}"
        );
    }
    assert_eq!(succeed(&mut farfield(here, "export two.vox -o a.glb")).0["quads"], 12);
}

#[test]
fn the_default_view_is_that_of_the_world_without_its_outlier_which_a_warning_names() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    std::fs::write(here.join("bulk.vox"), scene(&[(40, [0; 3])])).unwrap();
    std::fs::write(here.join("all.vox"), scene(&[(40, [0; 3]), (1, [900_000, -8, 5])])).unwrap();
    let render = |args: &str| -> (Value, _, _) {
        let args = format!("render {args} -o a.png --size 48x27 --view albedo");
        let (report, warnings) = succeed(&mut farfield(here, &args));
        (report["camera"].clone(), read_png(&here.join("a.png")), warnings)
    };
    let (bulk, all) = (render("bulk.vox"), render("all.vox"));
    assert!((&all.0, &all.1) == (&bulk.0, &bulk.1) && bulk.1[13 * 48 + 24] != [0; 3]);
    assert!(all.2.contains("900000,5,7") && !bulk.2.contains("outlier"), "{}", all.2);
    assert!(!render("all.vox --camera 50,50,50 --look-at 0,0,0").2.contains("outlier"));

    let bench =
        "bench orbit --world all.vox --size 48x27 --view albedo --frames 4 --warmup 0 -o out";
    let run = &succeed(&mut farfield(here, bench)).0["runs"][0];
    let mut frames =
        csv::Reader::from_path(here.join("out").join(run["frames_csv"].as_str().unwrap())).unwrap();
    let frames = frames.deserialize::<std::collections::BTreeMap<String, f64>>();
    assert_eq!(frames.filter(|frame| frame.as_ref().unwrap()["quads_drawn"] > 0.0).count(), 4);
    assert!(run["warnings"].to_string().contains("900000,5,7"));
}
