//! `--seamless` from the command line, and in each kind of save.

use farfield_content::Playable;
use farfield_storage::{BlockPos, VoxelSource};

use crate::run::*;
use crate::worlds::{options, play, pool};

#[test]
fn a_seamless_world_has_no_gap_and_is_the_same_in_its_saves() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    farfield_benches::write_world(&here.join("w"), [5, 3]).unwrap();
    let size = figures(here, "w")["size"].clone();
    let floor = figures(here, "w")["min"][1].as_i64().unwrap();
    assert_eq!([&size[0], &size[2]], [80, 48]);
    let layer = format!("--region -300,{floor},-200,100,{},100", floor + 1);
    assert_eq!(figures(here, &format!("w --tile --seamless {layer}"))["voxels"], 400 * 300);

    let window = "--region -90,-64,-50,100,200,70";
    let direct = figures(here, &format!("w --tile --seamless {window}"));
    succeed(&mut farfield(here, "import w --tile --seamless -o stored.farfield"));
    succeed(&mut farfield(here, "import w -o once.farfield"));
    let seamless = options(&[("tile", "true"), ("seamless", "true")]);
    let [once, copy] = ["once", "copy"].map(|name| here.join(format!("{name}.farfield")));
    drop(Playable::open(Some(&once), Some(&copy), &seamless, &pool(), &mut |_, _| {}).unwrap());
    for world in ["stored.farfield", "once.farfield --tile --seamless", "copy.farfield"] {
        assert_eq!(
            figures(here, &format!("{world} {window}"))["faces"],
            direct["faces"],
            "{world}"
        );
    }

    let (world, save) = (here.join("w"), here.join("played.farfield"));
    play(&world, &seamless, &save);
    let resumed =
        Playable::open(Some(&world), Some(&save), &seamless, &pool(), &mut |_, _| {}).unwrap();
    assert!(resumed.world.edits().any(|(block, _)| block == BlockPos::new(5, 70, 9)));
    assert!(resumed.world.bounds().is_none());
    drop(resumed);
    let padded = options(&[("tile", "true")]);
    assert!(Playable::open(Some(&world), Some(&save), &padded, &pool(), &mut |_, _| {}).is_err());
    assert!(fail(&mut farfield(here, "inspect w --seamless"), 2).contains("give --tile too"));
}
