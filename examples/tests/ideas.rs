//! The example `own-ideas`, run as its user runs it.

use std::process::Command;

use farfield::lab::{Figure, Results};

#[test]
fn a_registered_world_and_metric_are_swept_in_their_own_processes_verified_and_saved() {
    // `cargo test` builds the examples beside the folder of the tests.
    let tests = std::env::current_exe().unwrap();
    let program = tests.parent().unwrap().with_file_name("examples").join("own-ideas");
    let folder = tempfile::tempdir().unwrap();
    let run = |args: String| {
        let output = Command::new(&program).args(args.split(' ')).current_dir(&folder).output();
        let output = output.expect("the example is built by a plain `cargo test`");
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
    };
    let view = "--size 48x27 --lod-pixels 1 --distance 8192 --off shadows";
    let sweep = "--frames 1 --warmup 1 --sweep lod-metric=width,error,foveated";
    run(format!("bench vista --world dunes {view} {sweep} -o out"));
    let results = Results::open(&folder.path().join("out")).unwrap();
    let cases = results.cases();
    let nodes = [0, 1, 2].map(|n| cases[n].mean(Figure::NodesResident).unwrap().value);
    assert!(nodes[0] >= nodes[1] && nodes[1] > nodes[2], "{nodes:?}");
    assert!(cases[2].option("lod-metric") == Some("foveated") && results.report().is_file());

    run(format!("verify dunes --lod-metric foveated --camera 0,420,0 --look-at 90,300,9 {view}"));
    run("import dunes --region 0,0,0,32,400,32 -o a.farfield".into());

    let sweep = "--frames 1 --warmup 0 --lod-metric foveated --sweep param.focus=0,8";
    run(format!("bench vista --world dunes --param crest=900 {view} --view lod {sweep} -o params"));
    let results = Results::open(&folder.path().join("params")).unwrap();
    let cases = results.cases();
    let nodes = [0, 1].map(|n| cases[n].mean(Figure::NodesResident).unwrap().value);
    assert!(nodes[0] > nodes[1], "{nodes:?}");
    let eye_y = cases[1].option("camera").unwrap().split(',').nth(1).unwrap();
    assert!(cases[1].option("param.crest") == Some("900") && eye_y.parse::<f64>().unwrap() > 800.0);
}
