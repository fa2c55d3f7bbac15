//! The checks of the shaded picture pass on the engine as it is, and fail on planted faults: in a
//! world that has the subject, and in the test scene when the world does not.

mod common;

use std::sync::Arc;

use farfield_engine::{CustomMesher, MesherChoice, Pool, ViewOptions};
use farfield_mesher::{Mesh, MeshOptions, Mesher, Quad};
use farfield_options::Named;
use farfield_storage::*;
use farfield_verify::{Check, Finding, Verifier};

/// The greedy mesher, with a function that says how many copies of each quad to emit.
struct Copies(&'static str, fn(&Node, &Quad) -> usize);

impl CustomMesher for Copies {
    fn name(&self) -> &'static str {
        self.0
    }

    fn mesh(&self, node: &Node, options: MeshOptions) -> Mesh {
        let mut mesh = Mesh::default();
        Mesher::default().mesh(node, options, &mut mesh);
        let copies = |quad: &Quad| std::iter::repeat_n(*quad, self.1(node, quad));
        Mesh::from_quads(node, mesh.quads().iter().flat_map(copies))
    }
}

/// The class of a quad's first cell, or of the cell so many `steps` in front of it.
fn class(node: &Node, quad: &Quad, steps: i32) -> Option<Class> {
    node.class(quad.cells().next().unwrap().to_ivec3() + steps * quad.facing().normal())
}

/// A floor with a wall, a hedge, a pond and a window. All are black, so a check must use its own
/// colours.
fn garden() -> Arc<dyn VoxelSource> {
    let (mut materials, mut builder) = (MaterialTable::default(), WorldBuilder::default());
    for (min, max, class) in [
        ([-24, -5, -24], [24, 0, 24], Class::Opaque),
        ([-1, 0, 17], [0, 5, 24], Class::Opaque),
        ([-12, 0, -20], [-9, 9, -2], Class::Cutout),
        ([2, -3, 4], [16, 0, 16], Class::Liquid),
        ([-12, 0, 12], [-2, 7, 13], Class::Glass),
    ] {
        let material = Material::new(format!("{class:?}"), class, Srgb::default());
        let id = materials.add(material).unwrap();
        let [min, max] = [min, max].map(|[x, y, z]| BlockPos::new(x, y, z));
        builder.fill(BlockBox::new(min, max), |_| id);
    }
    Arc::new(builder.finish(materials))
}

/// What a check finds in the garden, and on a bare floor that faces away from the sun.
fn findings(check: Check, mesher: &'static Copies) -> [Finding; 2] {
    let gpu = common::gpu();
    let pool = Pool::new(Pool::default_threads()).unwrap();
    let flat = farfield_terrain::builtin("flat", 0, false).unwrap();
    let mesher = MesherChoice::parse(mesher.0).unwrap_or_else(|_| MesherChoice::register(mesher));
    [(garden(), "-1,0.8,-0.1"), (flat, "0,-1,0")].map(|(source, sun)| {
        let mut options = ViewOptions::default();
        options.mesher = Some(mesher);
        for (name, text) in
            [("size", "128x72"), ("camera", "6,22,26"), ("look-at", "0,0,0"), ("sun", sun)]
        {
            options.set(name, text).unwrap();
        }
        Verifier::new(&gpu, &pool, source, &options).unwrap().check(check).unwrap()
    })
}

#[track_caller]
fn assert_fails(check: Check, mesher: &'static Copies, why: &str) {
    for (finding, in_test_scene) in findings(check, mesher).iter().zip([false, true]) {
        let text = finding.to_string();
        assert!(!finding.passed() && text.contains(why), "{text}");
        assert_eq!(text.contains("in the test scene"), in_test_scene, "{text}");
    }
}

#[test]
fn right_pictures_pass_and_a_world_without_the_subject_is_named() {
    for check in [Check::Shadows, Check::Water, Check::Glass] {
        let [garden, bare] = findings(check, &Copies("once", |_, _| 1));
        assert!(garden.passed() && garden.reason.is_none(), "{garden}");
        assert!(garden.compared > garden.compared_in_test_scene + 500, "{garden}");
        assert!(bare.passed() && bare.compared > 5000, "{bare}");
        assert_eq!(bare.compared, bare.compared_in_test_scene);
        assert!(bare.to_string().contains("in the test scene only"), "{bare}");
    }
}

#[test]
fn casters_that_only_the_sun_sees_are_missed_when_lost() {
    let lost = &Copies("unlit", |_, quad| usize::from(quad.facing() != Facing::NegX));
    assert_fails(Check::Shadows, lost, "is in the shadow");
}

#[test]
fn a_lost_surface_fails_the_water() {
    let lost =
        &Copies("dry", |node, quad| usize::from(class(node, quad, 0) != Some(Class::Liquid)));
    assert_fails(Check::Water, lost, "shows no water");
}

#[test]
fn a_bed_that_the_water_hides_fails_the_water() {
    let lost =
        &Copies("bedless", |node, quad| usize::from(class(node, quad, 1) != Some(Class::Liquid)));
    assert_fails(Check::Water, lost, "of light from the bed");
}

#[test]
fn panes_that_are_lost_or_tint_twice_fail_the_glass() {
    fn is_glass(node: &Node, quad: &Quad) -> usize {
        usize::from(class(node, quad, 0) == Some(Class::Glass))
    }
    assert_fails(Check::Glass, &Copies("open", |node, quad| 1 - is_glass(node, quad)), "panes");
    assert_fails(Check::Glass, &Copies("double", |node, quad| 1 + is_glass(node, quad)), "panes");
}
