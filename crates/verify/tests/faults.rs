//! Each check passes on the engine as it is, and fails on a fault that is planted in a mesher.
//! The compute check has its planted fault beside its code.

mod common;

use farfield_engine::{CustomMesher, MesherChoice, Pool, ViewOptions};
use farfield_mesher::{Layer, Mesh, MeshOptions, Mesher, Occlusion, Quad};
use farfield_storage::{Facing, Node};
use farfield_verify::{Check, Finding, Verifier};

/// The greedy mesher, and then some damage.
struct Faulty(&'static str, fn(&Node, Mesh) -> Mesh);

impl CustomMesher for Faulty {
    fn name(&self) -> &'static str {
        self.0
    }

    fn mesh(&self, node: &Node, options: MeshOptions) -> Mesh {
        let mut mesh = Mesh::default();
        Mesher::default().mesh(node, options, &mut mesh);
        self.1(node, mesh)
    }
}

fn verifier(world: &str, mesher: &'static Faulty) -> Verifier {
    let mut options = ViewOptions::default();
    (options.size, options.distance_blocks) = (Some([160, 90]), Some(4096.0));
    options.mesher = Some(MesherChoice::register(mesher));
    let (gpu, pool) = (common::gpu(), Pool::new(Pool::default_threads()));
    let source = farfield_terrain::builtin(world, 0, false).unwrap();
    Verifier::new(&gpu, &pool.unwrap(), source, &options).unwrap()
}

#[track_caller]
fn assert_fails(verifier: &Verifier, check: Check, why: &str) {
    let finding: Finding = verifier.check(check).unwrap();
    assert!(!finding.passed() && finding.to_string().contains(why), "{finding}");
}

#[test]
fn quads_that_are_only_sorted_again_pass_the_checks_of_meshes_and_depths() {
    let sound = &Faulty("sound", |node, mesh| Mesh::from_quads(node, mesh.quads().iter().copied()));
    let verifier = verifier("terrain", sound);
    for check in [Check::Meshers, Check::Compute, Check::Culling, Check::RayCast, Check::Holes] {
        let finding = verifier.check(check).unwrap();
        assert!(finding.passed() && finding.compared > 100, "{finding}");
    }
}

#[test]
fn one_lost_quad_in_fifty_fails_the_meshers_the_ray_cast_and_the_holes() {
    let lossy = &Faulty("lossy", |node, mesh| {
        Mesh::from_quads(node, mesh.quads().chunks(50).flat_map(|part| &part[1..]).copied())
    });
    let verifier = verifier("sphere", lossy);
    assert_fails(&verifier, Check::Meshers, "is missing");
    assert_fails(&verifier, Check::RayCast, "its ray ends at");
    assert_fails(&verifier, Check::Holes, "sees past");
}

#[test]
fn open_seams_between_levels_are_holes() {
    let capless = &Faulty("capless", |node, mesh| {
        Mesh::from_quads(node, mesh.quads().iter().copied().filter(|quad| !quad.is_cap()))
    });
    assert_fails(&verifier("terrain", capless), Check::Holes, "sees past");
}

#[test]
fn wrong_shading_fails_the_meshers() {
    let plain = &Faulty("plain", |node, mesh| {
        let plain = |quad: &Quad| {
            let first = quad.cells().next().unwrap();
            Quad::new(first, quad.size(), quad.facing(), quad.material(), Occlusion(0))
        };
        Mesh::from_quads(node, mesh.quads().iter().map(plain))
    });
    assert_fails(&verifier("sphere", plain), Check::Meshers, "instead of");
}

#[test]
fn quads_that_are_culled_by_the_wrong_facing_fail_the_culling() {
    let mislabelled = &Faulty("mislabelled", |_, mesh| {
        let mut counts = *mesh.counts();
        let opaque = &mut counts.0[Layer::Opaque as usize];
        opaque[Facing::NegY as usize] += std::mem::take(&mut opaque[Facing::PosY as usize]);
        Mesh::from_groups(mesh.quads().to_vec(), counts)
    });
    assert_fails(&verifier("sphere", mislabelled), Check::Culling, "looking along");
}
