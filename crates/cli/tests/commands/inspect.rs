//! The figures of `inspect`.

use serde_json::{Value, json};

use crate::run::*;

fn inspect(args: &str) -> Value {
    succeed(&mut farfield(".".as_ref(), &format!("inspect {args}"))).0
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn every_sample_has_its_expected_figures() {
    let samples = samples();
    let entries: Vec<Value> =
        serde_json::from_slice(&std::fs::read(samples.join("expected.json")).unwrap()).unwrap();
    for entry in &entries {
        let path = entry["path"].as_str().unwrap();
        for (flag, expected) in [("", entry), ("--finished-only", &entry["finished_only"])] {
            let Some(expected) = expected.as_object() else { continue };
            let (found, _) =
                succeed(&mut farfield(&samples, &format!("inspect {path} --solid {flag}")));
            for (key, value) in expected
                .iter()
                .filter(|(key, _)| !["path", "finished_only"].contains(&key.as_str()))
            {
                assert_eq!(&found[key], value, "{key} of {path} {flag}");
            }
        }
    }
}

#[test]
fn meshers_agree_on_faces_and_the_hash_ignores_the_thread_count() {
    let world = "caves --region 0,0,0,70,40,50";
    let [one, five, compute, culled, naive, plain] = [
        "--threads 1",
        "--threads 5",
        "--mesher compute",
        "--mesher culled",
        "--mesher naive",
        "--off ao",
    ]
    .map(|option| inspect(&format!("{world} {option}")));
    assert_eq!((&one["mesh_hash"], &one["mesh_hash"]), (&five["mesh_hash"], &compute["mesh_hash"]));
    assert_eq!((&culled["quads"], &plain["faces"]), (&one["faces"], &one["faces"]));
    assert_eq!(naive["quads"].as_u64(), one["voxels"].as_u64().map(|voxels| 6 * voxels));
    assert!(
        plain["quads"].as_u64() < one["quads"].as_u64() && plain["mesh_hash"] != one["mesh_hash"]
    );
}

#[test]
fn a_region_of_an_endless_world_is_a_box_anywhere() {
    for x in [-40_i64, 1_073_741_700, -1_073_741_824] {
        let found = inspect(&format!("flat --region {x},-5,-3,{},9,4", x + 100));
        assert_eq!((&found["min"], &found["size"]), (&json!([x, -5, -3]), &json!([100, 5, 7])));
        assert_eq!(
            (&found["voxels"], &found["faces"]),
            (&json!(3500), &json!(2 * (500 + 700 + 35)))
        );
    }
}

#[test]
fn an_export_is_the_same_file_with_either_greedy_mesher() {
    let folder = tempfile::tempdir().unwrap();
    let [cpu, compute] = ["greedy", "compute"].map(|mesher| {
        let args = format!("export sphere --region 0,0,0,40,40,40 -o a.glb --mesher {mesher}");
        succeed(&mut farfield(folder.path(), &args));
        std::fs::read(folder.path().join("a.glb")).unwrap()
    });
    assert!(cpu == compute && cpu.len() > 10_000);
}
