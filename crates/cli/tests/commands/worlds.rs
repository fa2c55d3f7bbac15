//! Small worlds of every kind as files, and opening them through the library.

#[expect(dead_code, reason = "the readers' own tests use the rest")]
#[path = "../../../import/tests/common/anvil.rs"]
pub(crate) mod anvil;
#[expect(dead_code, reason = "the readers' own tests use the rest")]
#[path = "../../../import/tests/common/elevation.rs"]
mod elevation;
#[path = "../../../import/tests/common/scenes.rs"]
mod scenes;
#[expect(dead_code, reason = "the readers' own tests use the rest")]
#[path = "../../../import/tests/common/vox.rs"]
pub(crate) mod vox;

use std::fs;
use std::path::{Path, PathBuf};

use farfield_content::Playable;
use farfield_engine::{Pool, World, WorldOptions};
use farfield_options::OptionSet;
use farfield_storage::{BlockPos, MaterialId};

pub(crate) use self::elevation::zip;

pub(crate) fn pool() -> Pool {
    Pool::new(2.try_into().unwrap()).unwrap()
}

pub(crate) fn open(world: &Path, options: &WorldOptions) -> World {
    World::open(world, options, &pool(), &mut |_, _| {}).unwrap()
}

pub(crate) fn options(given: &[(&str, &str)]) -> WorldOptions {
    let mut options = WorldOptions::default();
    given.iter().for_each(|(name, text)| options.set(name, text).unwrap());
    options
}

/// Makes a save of a world as `play` does, with one block dug out and one built.
pub(crate) fn play(world: &Path, options: &WorldOptions, save: &Path) {
    let playable = Playable::open(Some(world), Some(save), options, &pool(), &mut |_, _| {});
    let Playable { mut world, save, .. } = playable.unwrap();
    world.set_block(BlockPos::new(3, -1, 3), MaterialId::AIR);
    world.set_block(BlockPos::new(5, 70, 9), world.building_blocks()[0]);
    save.unwrap().save(&world, None).unwrap();
}

/// Rough ground from −20 to 100 high.
fn height(x: usize, z: usize) -> f32 {
    let (x, z) = (x as f32, z as f32);
    40.0 + 45.0 * (0.21 * x).sin() * (0.17 * z).cos() + 15.0 * (1.3 * x + 0.7 * z).sin()
}

/// Writes a square RGB picture, and the folders that lead to it.
pub(crate) fn write_png(path: &Path, side: usize, colour: impl Fn(usize, usize) -> [u8; 3]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = Vec::from_iter((0..side * side).flat_map(|n| colour(n % side, n / side)));
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
}

/// Writes a map tile in the Terrarium encoding.
pub(crate) fn write_tile(path: &Path) {
    write_png(path, 32, |x, z| {
        let [high, low] = ((32_768.0 + height(x, z)) as u16).to_be_bytes();
        [high, low, 0]
    });
}

/// Writes a world of each kind of file into `folder`, and `colours.png`. Returns the worlds' names.
pub(crate) fn write_every_kind(folder: &Path) -> [&'static str; 8] {
    let write = |name: &str, bytes: Vec<u8>| fs::write(folder.join(name), bytes).unwrap();
    farfield_benches::write_world(&folder.join("minecraft"), [5, 3]).unwrap();
    let region = fs::read(folder.join("minecraft/region/r.0.0.mca")).unwrap();
    write("minecraft.zip", zip(&[("w/region/r.0.0.mca", &region)]));
    let columns = (0..70 * 40).map(|n| (n % 70, n / 70));
    let voxels =
        columns.map(|(x, z)| [x, z, (height(x, z) / 2.0) as usize, x].map(|c| c as u8 + 1));
    write("scene.vox", vox::file(&[vox::model([72, 42, 60], &Vec::from_iter(voxels))]));
    write_png(&folder.join("grey.png"), 48, |x, z| [height(x, z) as u8; 3]);
    write_png(&folder.join("colours.png"), 8, |x, z| [30 * x as u8, 99, 30 * z as u8]);
    write("N89E007.hgt", elevation::hgt(1201, |x, z| height(x / 16, z / 16) as i16));
    write("utm.tif", elevation::Tiff::new([40, 32], height).placed([5e5, 51e5], 3.0).bytes());
    ["tiles/18/9/9.png", "tiles/18/10/9.png"].iter().for_each(|it| write_tile(&folder.join(it)));
    [
        "minecraft",
        "minecraft.zip",
        "scene.vox",
        "grey.png",
        "N89E007.hgt",
        "utm.tif",
        "tiles/18/9/9.png",
        "tiles",
    ]
}

/// Writes a mesh with a material library, a point cloud, an array of blocks and one of heights.
pub(crate) fn write_scenes(folder: &Path) -> [PathBuf; 4] {
    let write = |name: &str, bytes: Vec<u8>| {
        fs::write(folder.join(name), bytes).unwrap();
        folder.join(name)
    };
    write("a.mtl", "newmtl red\nKd 1 0 0\n".into());
    let mesh = "mtllib a.mtl\nusemtl red\n".to_owned()
        + &scenes::obj(&scenes::cuboid([0.0; 3], [5.0, 3.3, 4.1]));
    let points =
        (0..1600).map(|n| format!("{},{},{}\n", n % 40, height(n % 40, n / 40) / 9.0, n / 40));
    let floats =
        Vec::from_iter((0..36_000).flat_map(|n| height(n % 40, n / 40).abs().to_le_bytes()));
    [
        write("a.obj", mesh.into()),
        write("a.csv", String::from_iter(points).into()),
        write("a.npy", scenes::npy("<f4", false, &[45, 20, 40], &floats)),
        write(
            "b.npz",
            zip(&[("arr_0.npy", &scenes::npy("<f4", false, &[50, 40], &floats[..8000]))]),
        ),
    ]
}
