//! Plugs in a mesher, verifies it, and sweeps it against the built-in ones:
//! `cargo run --release --example own-mesher -- DIR`

use std::error::Error;
use std::path::Path;

use farfield_engine::{
    CustomMesher, Gpu, GpuOptions, MesherChoice, Pool, ViewOptions, World, WorldOptions,
};
use farfield_lab::{Existing, Experiment, Results};
use farfield_mesher::{Mesh, MeshOptions, Occlusion, Quad};
use farfield_storage::{CellPos, Class, EDGE, Facing, MaterialId, Node};
use farfield_verify::{Check, Verifier};
use glam::IVec3;

/// Merges equal faces along rows, and never across them.
struct Strips;

impl CustomMesher for Strips {
    fn name(&self) -> &'static str {
        "strips"
    }

    fn mesh(&self, node: &Node, options: MeshOptions) -> Mesh {
        let mut quads = Vec::new();
        for (facing, row) in
            Facing::ALL.into_iter().flat_map(|f| (0..EDGE * EDGE).map(move |n| (f, n)))
        {
            let faces: [_; EDGE] = std::array::from_fn(|u| {
                let [x, y, z] = facing.axis().to_xyz([u, row % EDGE, row / EDGE]);
                let cell = CellPos::new(x, y, z);
                (cell, face(node, cell, facing, options))
            });
            // Equal neighbours share two corners, so their shading is constant along the row.
            for run in faces.chunk_by(|a, b| a.1 == b.1) {
                if let (first, Some(Face { material, occlusion, .. })) = run[0] {
                    quads.push(Quad::new(first, [run.len(), 1], facing, material, occlusion));
                }
            }
        }
        Mesh::from_quads(node, quads)
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Face {
    material: MaterialId,
    occlusion: Occlusion,
    /// Hidden by the next node, and kept to close the seam when that is of another level.
    is_cap: bool,
}

fn face(node: &Node, cell: CellPos, facing: Facing, options: MeshOptions) -> Option<Face> {
    let (class, front) = (node.chunk.class(cell)?, cell.to_ivec3() + facing.normal());
    let is_cap = class.is_hidden_by(node.class(front));
    if is_cap && !(options.caps && class == Class::Opaque && CellPos::checked(front).is_none()) {
        return None;
    }
    let mut window = 0;
    if options.ao && !is_cap && matches!(class, Class::Opaque | Class::Cutout) {
        for n in 0..9 {
            let step = IVec3::from(facing.axis().to_xyz([n % 3 - 1, n / 3 - 1, 0]));
            window |= u16::from(node.class(front + step) == Some(Class::Opaque)) << n;
        }
    }
    Some(Face {
        material: node.chunk.material(cell),
        occlusion: Occlusion::of_window(window),
        is_cap,
    })
}

fn verify_and_sweep(folder: &Path, options: &[(&str, &str)]) -> Result<Results, Box<dyn Error>> {
    let mut view = ViewOptions::default();
    view.mesher = Some(MesherChoice::register(&Strips));
    options.iter().try_for_each(|(name, value)| view.set(name, value))?;

    let (gpu, pool) = (Gpu::new(&GpuOptions::default())?, Pool::new(Pool::default_threads())?);
    let world = World::open("terrain".as_ref(), &WorldOptions::default(), &pool, &mut |_, _| {})?;
    let verifier = Verifier::new(&gpu, &pool, world.source, &view)?;
    for check in Check::ALL {
        let finding = verifier.check(check)?;
        println!("{finding}");
        if !finding.passed() {
            return Err("the mesher is wrong, so its speed means nothing".into());
        }
    }

    let mut experiment = Experiment::open(&["orbit"])?;
    options.iter().try_for_each(|(name, value)| experiment.set(name, value))?;
    experiment.set("frames", "4")?;
    experiment.sweep("mesher=culled,strips,greedy")?;
    Ok(experiment.run(folder, Existing::Keep, |job| job.run(|_| {}))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("give a folder for the results")?;
    let results = verify_and_sweep(folder.as_ref(), &[("size", "640x360"), ("distance", "16384")])?;
    println!("\n{}\nreport: {}", results.table(), results.report().display());
    Ok(())
}

#[test]
fn strips_are_right_and_lie_between_culled_and_greedy() {
    let folder = tempfile::tempdir().unwrap();
    let results = verify_and_sweep(
        folder.path(),
        &[("size", "64x36"), ("distance", "96"), ("off", "shadows")],
    )
    .unwrap();
    let json = serde_json::to_value(results).unwrap();
    let quads = [0, 1, 2].map(|n| json["runs"][n]["quads_drawn_mean"].as_f64().unwrap());
    assert!(quads[0] > quads[1] && quads[1] > quads[2], "{quads:?}");
}
