//! The mesh formats, their materials, and their faults.

use base64::Engine;
use farfield_import::{ImportError, Imported, Up};
use farfield_storage::Class;
use serde_json::{Value, json};

use crate::common::scenes::{cuboid, obj};
use crate::common::{assert_refused, assert_warns, open, open_bytes, png};
use crate::{at, cells, is_near, size};

fn floats(values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    values.into_iter().flat_map(|value| (value as f32).to_le_bytes()).collect()
}

fn data_uri(bytes: &[u8]) -> String {
    format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(bytes)
    )
}

/// A glTF of one mesh, whose texture coordinates are its x and y.
fn gltf(corners: &[[f64; 3]]) -> Value {
    let (bytes, count) = (floats(corners.iter().flatten().copied()), corners.len());
    let accessor = |shape| json!({ "bufferView": 0, "componentType": 5126, "count": count, "type": shape, "min": [0, 0, 0], "max": [9, 9, 9] });
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{}],
        "accessors": [accessor("VEC3"), accessor("VEC2")],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len(), "byteStride": 12 }],
        "buffers": [{ "byteLength": bytes.len(), "uri": data_uri(&bytes) }],
    })
}

fn texture(texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let texels = Vec::from_iter((0..64 * 64).flat_map(|n| texel(n % 64, n / 64)));
    png([64, 64], (png::ColorType::Rgba, png::BitDepth::Eight), &[], &texels)
}

/// A unit square in x and y, with a texture.
fn square(texel: impl Fn(u32, u32) -> [u8; 4]) -> Value {
    let mut file = gltf(
        &[[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]].map(|[x, y]| [x.into(), y.into(), 0.0]),
    );
    (file["images"], file["textures"]) =
        (json!([{ "uri": data_uri(&texture(texel)) }]), json!([{ "source": 0 }]));
    file["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorTexture": { "index": 0 } });
    file
}

fn open_gltf(file: &Value, resolution: u32) -> Result<Imported, ImportError> {
    open_bytes("a.gltf", file.to_string().as_bytes(), &at(resolution))
}

/// A box of 4 × 2 × 1, in each format and in some of its odd forms.
pub(crate) fn of_every_format() -> Vec<(&'static str, Vec<u8>)> {
    let triangles = cuboid([1.0; 3], [5.0, 3.0, 2.0]);
    let corners = triangles.concat();
    let lines = |start: &str, corners: &[[f64; 3]]| {
        String::from_iter(corners.iter().map(|[x, y, z]| format!("{start}{x} {y} {z}\n")))
    };
    let solid = |triangle: &[[f64; 3]; 3]| {
        format!(
            "solid\nfacet normal 0 0 0\nouter loop\n{}endloop\nendfacet\nendsolid\n",
            lines("vertex ", triangle)
        )
    };
    let facets =
        triangles.iter().flat_map(|it| [vec![0; 12], floats(it.concat()), vec![0; 2]].concat());
    let ply = |form| {
        format!(
            "ply\nformat {form} 1.0\nelement vertex 36\nproperty float x\nproperty float y\nproperty float z\nelement face 12\nproperty list uchar uchar vertex_indices\nend_header\n"
        )
    };
    let faces = (0..12_u8).map(|n| [3, 3 * n, 3 * n + 1, 3 * n + 2]);
    let text_faces =
        String::from_iter(faces.clone().map(|[n, a, b, c]| format!("{n} {a} {b} {c}\n")));
    vec![
        ("a.obj", obj(&triangles).into()),
        (
            "A.OBJ",
            format!("\u{feff}{}", obj(&triangles).replace('\n', " # note\r\n").replace(' ', "\t"))
                .into(),
        ),
        ("a.gltf", gltf(&corners).to_string().into()),
        ("a.stl", String::from_iter(triangles.iter().map(solid)).into()),
        (
            "b.stl",
            [format!("{:80}", "solid but binary\n").into(), vec![12, 0, 0, 0], facets.collect()]
                .concat(),
        ),
        ("a.ply", (ply("ascii") + &lines("", &corners) + &text_faces).into()),
        (
            "b.ply",
            [
                ply("binary_little_endian").into(),
                floats(corners.concat()),
                faces.flatten().collect(),
            ]
            .concat(),
        ),
    ]
}

#[test]
fn every_format_gives_the_same_box() {
    for (name, bytes) in of_every_format() {
        let mut options = at(16);
        let world = open_bytes(name, &bytes, &options).unwrap();
        assert_eq!(
            size(&world),
            if name.ends_with("stl") { [16, 4, 8] } else { [16, 8, 4] },
            "{name}"
        );
        assert_eq!(
            (cells(&world, 0).len(), world.warnings.len()),
            (16 * 8 * 4 - 14 * 6 * 2, 0),
            "{name}"
        );
        options.up = Some(Up::Z);
        assert_eq!(size(&open_bytes(name, &bytes, &options).unwrap()), [16, 4, 8], "{name}");
    }
}

#[test]
fn a_concave_face_keeps_its_outline() {
    let text = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\nl 1 3 2\n";
    let world = open_bytes("a.obj", text.as_bytes(), &at(20)).unwrap();
    assert_eq!(cells(&world, 0).len(), 300);
    assert_warns(&world, &["1 element", "lines"]);
}

#[test]
fn nodes_compose_and_instances_repeat() {
    let mut file = gltf(&cuboid([0.0; 3], [1.0; 3]).concat());
    file["nodes"] = json!([
        { "children": [1, 2], "scale": [2, 1, 1] },
        { "mesh": 0 },
        { "mesh": 0, "translation": [4, 2, 0], "scale": [-1, 1, 1] },
    ]);
    let blocks = Vec::from_iter(cells(&open_gltf(&file, 8).unwrap(), 0).into_keys());
    assert_eq!(blocks, [[0, 0, 0], [1, 0, 0], [6, 2, 0], [7, 2, 0]]);
    file["nodes"] = json!([{ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } } }]);
    assert_eq!(cells(&open_gltf(&file, 4).unwrap(), 0).len(), 64);
}

#[test]
fn colours_are_means_in_linear_light_at_every_level() {
    let plain = open_gltf(&square(|_, _| [200, 17, 99, 0]), 64).unwrap();
    let checked = open_gltf(&square(|x, y| [255 * ((x + y) % 2) as u8; 4]), 16).unwrap();
    // Stripes of two materials, each a block wide.
    let stripe = |n: i32| {
        format!(
            "usemtl {}\nv {n} 0 0\nv {1} 0 0\nv {1} 64 0\nv {n} 64 0\nf -4 -3 -2 -1\n",
            n % 2,
            n + 1
        )
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a b.mtl"), "newmtl 0\nKd 0\nnewmtl 1\nKd 1 1 1\n").unwrap();
    std::fs::write(
        folder.path().join("a.obj"),
        "mtllib a b.mtl\n".to_owned() + &String::from_iter((0..64).map(stripe)),
    )
    .unwrap();
    let striped = open(&folder.path().join("a.obj"), &at(64)).unwrap();
    for (world, levels, wanted) in
        [(plain, 0..5, [200, 17, 99]), (checked, 0..3, [188; 3]), (striped, 1..5, [188; 3])]
    {
        for found in levels.map(|level| cells(&world, level)) {
            assert!(
                !found.is_empty() && found.values().all(|it| is_near(it.0, wanted)),
                "{found:?}"
            );
        }
    }
}

#[test]
fn textures_are_transformed_masks_cut_holes_and_blends_are_glass() {
    let mut file =
        square(|x, y| [if y < 32 { 255 } else { 0 }, 0, 0, if x < 16 { 255 } else { 0 }]);
    let is_red =
        |file: &Value, block: [i64; 3]| cells(&open_gltf(file, 32).unwrap(), 0)[&block].0[0] > 128;
    assert!(is_red(&file, [3, 3, 0]) && !is_red(&file, [3, 20, 0]));
    for (mode, class) in [("MASK", Class::Opaque), ("BLEND", Class::Glass)] {
        file["materials"][0]["alphaMode"] = mode.into();
        for level in 0..3 {
            let found = cells(&open_gltf(&file, 32).unwrap(), level);
            assert_eq!(found.len(), (8 * 32) >> (2 * level));
            assert!(found.values().all(|it| it.1 == class));
        }
    }
    // A quarter turn takes (u, v) to (v, −u).
    file["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": {
        "index": 0, "extensions": { "KHR_texture_transform": { "rotation": std::f64::consts::FRAC_PI_2 } },
    } } });
    assert!(!is_red(&file, [3, 3, 0]) && is_red(&file, [20, 3, 0]));
}

#[test]
fn faults_are_named() {
    let changed = |key: &str, value: Value| {
        let mut file = square(|_, _| [9; 4]);
        file[key] = value;
        open_gltf(&file, 8)
    };
    assert_warns(
        &changed("images", json!([{ "uri": "lost.png" }])).unwrap(),
        &["lost.png", "missing"],
    );
    assert_refused(
        changed("buffers", json!([{ "uri": "lost.bin", "byteLength": 72 }])),
        &["lost.bin", "missing"],
    );
    assert_refused(
        changed("images", json!([{ "uri": "https://example.invalid/a.png" }])),
        &["fetches nothing"],
    );
    assert_refused(
        changed("extensionsRequired", json!(["KHR_draco_mesh_compression"])),
        &["KHR_draco"],
    );
    assert_refused(changed("nodes", json!([{ "mesh": 0, "children": [0] }])), &["cycle"]);

    let with = |more: &str| {
        open_bytes("a.obj", (obj(&cuboid([0.0; 3], [1.0; 3])) + more).as_bytes(), &at(8))
    };
    assert_warns(&with("v nan 0 0\nf 1 2 -1\n").unwrap(), &["1 triangle", "NaN"]);
    assert_warns(&with("f 1 2 2\n").unwrap(), &["1 triangle", "degenerate"]);
    assert_warns(&with("v 0 -1e6 0\nf 2 3 -1\n").unwrap(), &["stray", "y = -1000000"]);
    assert_warns(&with("mtllib lost.mtl\n").unwrap(), &["lost.mtl", "missing"]);
    assert_refused(with("f 1 2 99\n"), &["a.obj", "damaged"]);
    let huge = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 99999999\nproperty list uchar int vertex_indices\nend_header\n";
    assert_refused(open_bytes("a.ply", huge.as_bytes(), &at(8)), &["too large", "limit"]);
}
