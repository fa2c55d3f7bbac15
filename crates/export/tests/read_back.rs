//! Exported files, read by another crate, enclose exactly the blocks of their world.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_engine::{CustomMesher, Gpu, GpuOptions, MesherChoice, Pool, Techniques};
use farfield_export::Model;
use farfield_mesher::{Algorithm, Mesh, MeshOptions, Mesher, Survey};
use farfield_storage::*;
use glam::{DVec3, I64Vec3, Vec3};

/// A staircase of 40 × 3 blocks of grass across a chunk border, and one red block.
fn staircase(corner: I64Vec3) -> Arc<dyn VoxelSource> {
    let (mut materials, mut world) = (MaterialTable::default(), WorldBuilder::default());
    let grass = Material::new("grass", Class::Opaque, Srgb::hex(0x509030)).textured("grass");
    let grass = materials.add(grass).unwrap();
    let red = materials.add(Material::new("red", Class::Opaque, Srgb::hex(0xff8000))).unwrap();
    for (x, z) in (0..40).flat_map(|x| (0..3).map(move |z| (x, z))) {
        (0..=x / 10).for_each(|y| world.set(BlockPos(corner + I64Vec3::new(x, y, z)), grass));
    }
    world.set(BlockPos(corner + I64Vec3::new(0, 1, 1)), red);
    Arc::new(world.finish(materials))
}

fn export(corner: I64Vec3, mesher: MesherChoice) -> Vec<u8> {
    export_world(staircase(corner), mesher)
}

fn export_world(world: Arc<dyn VoxelSource>, mesher: MesherChoice) -> Vec<u8> {
    let (pool, folder) =
        (Pool::new(Pool::default_threads()).unwrap(), tempfile::tempdir().unwrap());
    let model = Model::mesh_on_cpu(world, mesher, Techniques::default(), &pool, |_, _| {}).unwrap();
    let file = folder.path().join("stairs.glb");
    assert_eq!(model.write_glb(&file).unwrap(), file.metadata().unwrap().len());
    std::fs::read(file).unwrap()
}

#[test]
fn triangles_face_outwards_and_enclose_the_blocks_near_the_origin_and_far_from_it() {
    for corner in [I64Vec3::new(-17, -2, 5), I64Vec3::new(1_000_000_007, 3, -999_999_999)] {
        let file = gltf::Gltf::from_slice(&export(corner, MesherChoice::Greedy)).unwrap();
        let moved = Vec3::from(file.nodes().next().unwrap().transform().decomposed().0).as_dvec3();
        assert_eq!(moved == DVec3::ZERO, corner.x < 0);
        let (mut volume, mut low, mut high, mut darkest) = (0.0, DVec3::MAX, DVec3::MIN, 255);
        for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
            let read = primitive.reader(|_| file.blob.as_deref());
            let place = |at| Vec3::from(at).as_dvec3() + moved - corner.as_dvec3();
            let places = Vec::from_iter(read.read_positions().unwrap().map(place));
            let normals = Vec::from_iter(read.read_normals().unwrap().map(Vec3::from));
            let uvs =
                Vec::from_iter(read.read_tex_coords(0).unwrap().into_f32().map(glam::Vec2::from));
            let indices =
                Vec::from_iter(read.read_indices().unwrap().into_u32().map(|n| n as usize));
            for &[i, j, k] in indices.as_chunks().0 {
                let [a, b, c] = [places[i], places[j], places[k]];
                let across = (b - a).cross(c - a);
                assert_eq!(across.normalize(), normals[i].as_dvec3());
                assert_eq!(
                    f64::from((uvs[j] - uvs[i]).perp_dot(uvs[k] - uvs[i])),
                    -across.length()
                );
                volume += a.dot(across) / 6.0;
                (low, high) = (low.min(a).min(b).min(c), high.max(a).max(b).max(c));
            }
            darkest =
                read.read_colors(0).unwrap().into_rgb_u8().map(|c| c[0]).fold(darkest, u8::min);
        }
        assert!((volume - 301.0).abs() < 1e-6, "{volume}");
        assert_eq!((low, high), (DVec3::ZERO, DVec3::new(40.0, 4.0, 3.0)));
        assert!(darkest < 200);
    }
}

#[test]
fn blocks_too_far_apart_for_one_origin_keep_their_exact_corners() {
    let blocks = [
        [-1_000_000_007, 5, 999_999_999],
        [-16_777_217, 0, 0],
        [-3, 2, 1],
        [7, 7, 7],
        [16_777_215, 0, 0],
        [1_073_741_821, -1_073_741_823, 33_554_433],
    ];
    let (mut materials, mut world) = (MaterialTable::default(), WorldBuilder::default());
    let grass = Material::new("grass", Class::Opaque, Srgb::hex(0x509030)).textured("grass");
    let (grass, mut wanted) = (materials.add(grass).unwrap(), BTreeSet::new());
    for [x, y, z] in blocks {
        world.set(BlockPos::new(x, y, z), grass);
        wanted.extend((0..8).map(|n| [x + (n & 1), y + (n >> 1 & 1), z + (n >> 2)]));
    }
    let bytes = export_world(Arc::new(world.finish(materials)), MesherChoice::Greedy);
    let (file, mut found) = (gltf::Gltf::from_slice(&bytes).unwrap(), BTreeSet::new());
    for node in file.default_scene().unwrap().nodes() {
        let moved = Vec3::from(node.transform().decomposed().0).as_i64vec3();
        for primitive in node.mesh().unwrap().primitives() {
            let places = primitive.reader(|_| file.blob.as_deref()).read_positions().unwrap();
            found.extend(places.map(|at| (Vec3::from(at).as_i64vec3() + moved).to_array()));
        }
    }
    assert_eq!((found, file.images().len()), (wanted, 3));
}

#[test]
fn materials_have_their_tiles_or_their_linear_colour() {
    let file = gltf::Gltf::from_slice(&export(I64Vec3::ZERO, MesherChoice::Greedy)).unwrap();
    assert_eq!((file.materials().len(), file.images().len()), (4, 3));
    let red = file.materials().find(|material| material.name() == Some("red")).unwrap();
    let colour = glam::Vec4::from(red.pbr_metallic_roughness().base_color_factor());
    assert!(colour.abs_diff_eq([1.0, 0.2159, 0.0, 1.0].into(), 1e-4), "{colour}");
}

/// Each exposed face as a quad of its own. It passes its options on, as a wrapper would.
struct Unmerged;

impl CustomMesher for Unmerged {
    fn name(&self) -> &'static str {
        "unmerged"
    }

    fn mesh(&self, node: &Node, mut options: MeshOptions) -> Mesh {
        assert_eq!(options.algorithm, Algorithm::Greedy);
        options.algorithm = Algorithm::Culled;
        let mut mesh = Mesh::default();
        Mesher::default().mesh(node, options, &mut mesh);
        mesh
    }
}

#[test]
fn surveys_and_exports_use_the_mesher_that_they_are_given_with_or_without_a_gpu() {
    let (pool, mut device) = (Pool::new(Pool::default_threads()).unwrap(), GpuOptions::default());
    device.validate = true;
    let gpu = Gpu::new(&device).unwrap();
    let (world, off) = (staircase(I64Vec3::ZERO), Techniques::default());
    let keys = Vec::from_iter(occupied_nodes(&*world, world.bounds().unwrap()));
    let greedy = Survey::run(&world, &keys, MeshOptions::default(), &pool, |_| {}).unwrap();
    assert!(greedy.quads < greedy.faces);
    for mesher in [MesherChoice::register(&Unmerged), MesherChoice::Culled] {
        let options = mesher.options(off);
        let quads = [
            Survey::run(&world, &keys, options, &pool, |_| {}).unwrap().quads,
            farfield_mesher_compute::survey(&gpu, &world, &keys, options, &pool, |_| {})
                .unwrap()
                .quads,
            Model::mesh_on_cpu(world.clone(), mesher, off, &pool, |_, _| {}).unwrap().quads()
                as u64,
        ];
        assert_eq!(quads, [greedy.faces; 3], "{mesher:?}");
    }
    gpu.check_validation().unwrap();
}
