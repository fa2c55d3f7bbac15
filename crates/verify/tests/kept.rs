//! The checks of state kept between frames, and of the draw paths, pass on the real engine and fail
//! on faults planted in its shaders.

mod common;

use std::fs;
use std::path::Path;

use farfield_engine::{Pool, ViewOptions};
use farfield_verify::{Check, Finding, Verifier};

/// A planted fault: a shader's file, some text in it, and that text's replacement.
type Fault = [&'static str; 3];

fn planted([file, right, wrong]: Fault) -> (&'static str, Vec<u32>) {
    let glsl = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders/glsl");
    let source = fs::read_to_string(glsl.join(file)).unwrap();
    assert!(source.contains(right), "{file} no longer has {right}");
    let folder = tempfile::tempdir().unwrap();
    let faulty = folder.path().join(Path::new(file).file_name().unwrap());
    fs::write(&faulty, source.replace(right, wrong)).unwrap();
    (file, farfield_shaders::COMPILER.unwrap()(&glsl, faulty.to_str().unwrap()).unwrap())
}

fn finding(check: Check, fault: Option<Fault>) -> Finding {
    let mut options = ViewOptions::default();
    (options.size, options.distance_blocks) = (Some([128, 72]), Some(4096.0));
    if check == Check::Visibility {
        // A node is hidden only if its whole cube is, so nodes must be small.
        options.lod_pixels = Some(0.5);
    }
    let (gpu, pool) = (common::gpu(), Pool::new(Pool::default_threads()));
    let source = farfield_terrain::builtin("terrain", 0, false).unwrap();
    gpu.replace_shaders(Vec::from_iter(fault.map(planted)));
    Verifier::new(&gpu, &pool.unwrap(), source, &options).unwrap().check(check).unwrap()
}

#[track_caller]
fn assert_fails(check: Check, fault: Fault, why: &str) {
    let finding = finding(check, Some(fault));
    assert!(!finding.passed() && finding.to_string().contains(why), "{finding}");
}

#[test]
fn the_engine_passes() {
    for check in [
        Check::FineCulling,
        Check::ShadowCache,
        Check::Hybrid,
        Check::RayMarch,
        Check::FinalPicture,
        Check::Visibility,
    ] {
        let finding = finding(check, None);
        assert!(
            finding.passed() && finding.compared > finding.compared_in_test_scene + 5000,
            "{finding}"
        );
    }
}

#[test]
fn quads_that_are_drawn_a_frame_late_or_tested_a_little_aside_fail_fine_culling() {
    let file = "indirect/cull_clusters.comp";
    assert_fails(Check::FineCulling, [file, "? 0 : ~shown;", "? 0 : 0;"], "is at");
    let aside = "projection.to_ray[2] += 0.1 * projection.to_ray[0]; uvec3 found = uvec3(0);";
    assert_fails(Check::FineCulling, [file, "uvec3 found = uvec3(0);", aside], "is at");
}

#[test]
fn tiles_that_miss_a_change_of_their_nodes_or_a_scroll_fail_the_shadow_cache() {
    let (diff, tiles) = ("shadows/casters_diff.comp", "shadows/tiles.comp");
    let unmarked = [diff, "cascade < frame.cascade_count", "false"];
    assert_fails(Check::ShadowCache, unmarked, "after");
    assert_fails(Check::ShadowCache, [tiles, "push.tiles.at[index].held == held", "true"], "after");
}

#[test]
fn depth_tiles_that_are_far_too_near_fail_visibility() {
    let too_near = ["surfaces/depth_tiles.comp", "] = farthest_in", "] = 0.5 + 0.0 * farthest_in"];
    assert_fails(Check::Visibility, too_near, "is at");
}

#[test]
fn a_compute_rasteriser_with_cracks_or_with_wrong_depths_fails() {
    let file = "hybrid/rasterise.comp";
    assert_fails(
        Check::Hybrid,
        [file, "clamp(quad_place, 0.0, 1.0)", "clamp(quad_place, 0.02, 1.0)"],
        "pixel",
    );
    assert_fails(
        Check::Hybrid,
        [file, "near_blocks / depth", "near_blocks / depth * 1.003"],
        "pixel",
    );
}

#[test]
fn rays_with_wrong_depths_occlusion_shadows_water_or_glass_fail_the_ray_marcher() {
    let eye = "ray_march/eye_rays.comp";
    for (fault, why) in [
        ([eye, "hit.depth = ray.time;", "hit.depth = 1.003 * ray.time;"], "pixel"),
        ([eye, "hit.quad = with_occlusion(hit.quad);", "{}"], "pixel"),
        (["ray_march/sun_rays.comp", "frame.sun, 1e30", "frame.sun, 1.0"], "is in the shadow"),
        ([eye, "times.x > times.y ||", "place.x < 8 ||"], "pixel"),
        (["ray_march/glass_rays.comp", "passed *=", "passed ="], "panes"),
    ] {
        assert_fails(Check::RayMarch, fault, why);
    }
}

#[test]
fn history_that_is_lost_misplaced_or_darkened_fails_the_final_picture() {
    for (right, wrong, why) in [
        ("if (ANTIALIAS)", "if (false)", "in a still picture"),
        ("kept = colour;", "kept = vec4(0.9 * colour.rgb, colour.a);", "in a still picture"),
        ("vec4(ray, 1.0 / depth)", "vec4(ray, 0.0)", "after a move"),
    ] {
        assert_fails(Check::FinalPicture, ["lighting/resolve.frag", right, wrong], why);
    }
}

#[test]
fn holes_in_a_fade_fail_the_final_picture() {
    let late = "(is_faded_out(uvec2(gl_FragCoord.xy)) || surface_window().y < FADE_FRAMES)";
    let fault = ["surfaces/surface.frag", "is_faded_out(uvec2(gl_FragCoord.xy))", late];
    assert_fails(Check::FinalPicture, fault, "during a fade");
}

#[test]
#[ignore = "needs a driver with mesh shaders"]
fn mesh_shaders_pass_and_fail_when_they_lose_a_quad_of_each_cluster() {
    let sound = finding(Check::MeshShader, None);
    assert!(sound.passed() && sound.compared > 5000, "{sound}");
    assert_fails(
        Check::MeshShader,
        [
            "mesh_shader/meshlet.mesh",
            "atomicOr(kept_bits, 1u << n)",
            "atomicOr(kept_bits, 1u << n & ~2u)",
        ],
        "pixel",
    );
}
