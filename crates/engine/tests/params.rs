//! A world that is given a file by `--param`. Parameters belong to the process, so this is one test.

use std::path::Path;
use std::sync::Arc;

use farfield_content::Playable;
use farfield_engine::{CustomWorld, Param, Pool, World, WorldOptions};
use farfield_options::OptionSet;
use farfield_storage::{BlockPos, Class, Material, MaterialTable, Srgb, VoxelSource, WorldBuilder};

static PLAN: Param = Param::file("plan").of_world();

/// One block, at the height that a file gives.
struct Tower;

fn height() -> Result<i64, String> {
    let text = std::fs::read_to_string(PLAN.given().ok_or("give --param plan=FILE")?);
    text.ok().and_then(|text| text.parse().ok()).ok_or("the plan is not a number".into())
}

impl CustomWorld for Tower {
    fn name(&self) -> &'static str {
        "tower"
    }

    fn check(&self) -> Result<(), String> {
        height().map(drop)
    }

    fn open(&self, _seed: u64, _solid: bool) -> Arc<dyn VoxelSource> {
        let (mut materials, mut blocks) = (MaterialTable::default(), WorldBuilder::default());
        let stone = materials.add(Material::new("stone", Class::Opaque, Srgb::default())).unwrap();
        blocks.set(BlockPos::new(0, height().unwrap(), 0), stone);
        Arc::new(blocks.finish(materials))
    }
}

#[test]
fn a_save_records_a_worlds_file_and_refuses_a_changed_one() {
    PLAN.register();
    World::register(&Tower);
    let (folder, pool) = (tempfile::tempdir().unwrap(), Pool::new(1.try_into().unwrap()).unwrap());
    let (plan, save) = (folder.path().join("plan.txt"), folder.path().join("a.farfield"));
    let open = |name: &Path, options: &WorldOptions| {
        World::open(name, options, &pool, &mut |_, _| {}).map_err(|error| error.to_string())
    };
    let (plain, mut given) = (WorldOptions::default(), WorldOptions::default());
    given.set("param", &format!("plan={}\nplna=1", plan.display())).unwrap();
    assert!(open("tower".as_ref(), &plain).err().unwrap().contains("give --param"));
    assert!(open("tower".as_ref(), &given).err().unwrap().contains("plan.txt"));

    std::fs::write(&plan, "70").unwrap();
    let played = Playable::open(Some("tower".as_ref()), Some(&save), &given, &pool, &mut |_, _| {});
    assert_eq!(played.unwrap().warnings, ["--param plna has no effect: the parameters are plan"]);
    assert_eq!(open(&save, &plain).unwrap().source.bounds().unwrap().min.0.y, 70);
    assert!(World::files(&save, &plain).contains(&plan));
    std::fs::write(&plan, "71").unwrap();
    assert!(open(&save, &plain).err().unwrap().contains("plan.txt, which has changed"));
}
