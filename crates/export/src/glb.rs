//! The .glb container: a header, the JSON, and one buffer that is written as it is made.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use farfield_content::Error;
use farfield_files::write_whole;
use farfield_mesher::Quad;
use farfield_profile::zone;
use farfield_storage::{BlockBox, NodeKey};
use glam::{I64Vec3, IVec3};
use serde_json::{Value, json};

use crate::Model;
use crate::geometry::{self, ATTRIBUTE_BYTES};

impl Model {
    /// Writes the model as a .glb file, and returns the file's size.
    pub fn write_glb(&self, path: &Path) -> Result<u64, Error> {
        let (_zone, mut bytes) = (zone!("write glTF"), 0);
        write_whole(path, |file| write(self, file).map(|n| bytes = n))?;
        Ok(bytes)
    }
}

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const NEAREST: u32 = 9728;
const NEAREST_MIPMAP_LINEAR: u32 = 9986;
/// Whole numbers are exact in `f32` up to here.
const EXACT_BLOCKS: i64 = 1 << 24;

#[derive(Default)]
struct Tables {
    views: Vec<Value>,
    accessors: Vec<Value>,
    buffer_bytes: usize,
}

impl Tables {
    /// Adds a buffer view of the next `bytes` of the buffer, and returns its index.
    fn view(&mut self, bytes: usize, mut view: Value) -> usize {
        view["buffer"] = 0.into();
        (view["byteOffset"], view["byteLength"]) = (self.buffer_bytes.into(), bytes.into());
        self.buffer_bytes += bytes.next_multiple_of(4);
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(&mut self, accessor: Value) -> Value {
        self.accessors.push(accessor);
        (self.accessors.len() - 1).into()
    }
}

/// The origin of a chunk's vertex positions. It is zero while `f32` can hold the world's
/// coordinates exactly. A world further out gets one shifted origin, and a world too wide for that
/// gets an origin for each tile of 2²⁴ blocks.
fn origin(bounds: BlockBox, chunk: IVec3) -> I64Vec3 {
    let holds = |origin: &I64Vec3| {
        (bounds.min.0 - origin).abs().max((bounds.max.0 - origin).abs()).max_element()
            <= EXACT_BLOCKS
    };
    [I64Vec3::ZERO, bounds.min.0 / 1024 * 1024].into_iter().find(holds).unwrap_or_else(|| {
        let tile = NodeKey::new(0, chunk).origin().0.div_euclid(I64Vec3::splat(EXACT_BLOCKS));
        // Use the tile's corner nearest to zero, so that the eight tiles around zero are not
        // shifted.
        tile.map(|index| index + i64::from(index < 0)) * EXACT_BLOCKS
    })
}

/// One material's quads, in runs that share an origin. Each becomes a primitive.
fn runs(
    bounds: BlockBox,
    quads: &[(IVec3, Quad)],
) -> impl Iterator<Item = (I64Vec3, &[(IVec3, Quad)])> {
    let runs = quads.chunk_by(move |a, b| a.0 == b.0 || origin(bounds, a.0) == origin(bounds, b.0));
    runs.map(move |run| (origin(bounds, run[0].0), run))
}

/// Writes the file's contents, and returns their size.
fn write(model: &Model, file: &mut dyn Write) -> io::Result<u64> {
    let bounds = model.source.bounds().unwrap_or_default();
    let (json, pictures, buffer_bytes) = describe(model, bounds)?;
    let mut json = serde_json::to_vec(&json)?;
    json.resize(json.len().next_multiple_of(4), b' ');

    let total = 28 + json.len() + buffer_bytes;
    let word = |n: usize| u32::try_from(n).map(u32::to_le_bytes).map_err(io::Error::other);
    file.write_all([*b"glTF", word(2)?, word(total)?, word(json.len())?, *b"JSON"].as_flattened())?;
    file.write_all(&json)?;
    file.write_all([word(buffer_bytes)?, *b"BIN\0"].as_flattened())?;
    let mut bytes = Vec::new();
    for (quads, mut picture) in model.parts.values().zip(pictures) {
        for (origin, quads) in runs(bounds, quads) {
            for &(node, quad) in quads {
                bytes.clear();
                geometry::vertices(node, quad, origin, model.has_ao, &mut bytes);
                file.write_all(&bytes)?;
            }
            for (n, &(_, quad)) in (0_u32..).zip(quads) {
                let indices =
                    geometry::triangles(quad).map(|corner| (4 * n + corner).to_le_bytes());
                file.write_all(indices.as_flattened())?;
            }
        }
        picture.resize(picture.len().next_multiple_of(4), 0);
        file.write_all(&picture)?;
    }
    Ok(total as u64)
}

/// Builds the glTF JSON. Also returns each part's PNG (empty if it has none), and the buffer's
/// size.
fn describe(model: &Model, bounds: BlockBox) -> io::Result<(Value, Vec<Vec<u8>>, usize)> {
    let attributes = [
        ("POSITION", "VEC3", FLOAT),
        ("NORMAL", "VEC3", FLOAT),
        ("TEXCOORD_0", "VEC2", FLOAT),
        ("COLOR_0", "VEC4", UNSIGNED_BYTE),
    ];
    let attributes = &attributes[..3 + usize::from(model.has_ao)];
    let offset = |attribute: usize| ATTRIBUTE_BYTES[..attribute].iter().sum::<usize>();
    let (mut tables, stride) = (Tables::default(), offset(attributes.len()));
    let (mut materials, mut images, mut pictures) = (vec![], vec![], vec![]);
    let mut primitives = BTreeMap::<_, Vec<_>>::new();
    for (surface, quads) in &model.parts {
        for (origin, quads) in runs(bounds, quads) {
            let mut primitive = json!({ "material": materials.len() });
            let (count, layout) =
                (4 * quads.len(), json!({ "byteStride": stride, "target": ARRAY_BUFFER }));
            let view = tables.view(count * stride, layout);
            for (n, &(name, shape, kind)) in attributes.iter().enumerate() {
                let mut accessor = json!({
                    "bufferView": view, "byteOffset": offset(n), "count": count,
                    "type": shape, "componentType": kind, "normalized": kind == UNSIGNED_BYTE,
                });
                if name == "POSITION" {
                    let corners =
                        quads.iter().flat_map(|&(node, quad)| geometry::corners(node, quad));
                    let widen = |[min, max]: [I64Vec3; 2], at| [min.min(at), max.max(at)];
                    let ends = corners.fold([I64Vec3::MAX, I64Vec3::MIN], widen);
                    let [min, max] = ends.map(|end| json!((end - origin).as_vec3().to_array()));
                    (accessor["min"], accessor["max"]) = (min, max);
                }
                primitive["attributes"][name] = tables.accessor(accessor);
            }
            let view = tables.view(24 * quads.len(), json!({ "target": ELEMENT_ARRAY_BUFFER }));
            primitive["indices"] = tables.accessor(json!({
                "bufferView": view, "count": 6 * quads.len(), "type": "SCALAR", "componentType": UNSIGNED_INT,
            }));
            primitives.entry(origin.to_array()).or_default().push(primitive);
        }
        let (material, png) =
            surface.describe(model.source.materials(), &model.atlas, images.len())?;
        if let Some(png) = &png {
            let view = tables.view(png.len(), json!({}));
            images.push(json!({ "bufferView": view, "mimeType": "image/png" }));
        }
        materials.push(material);
        pictures.push(png.unwrap_or_default());
    }
    let (mut nodes, mut meshes) = (vec![], vec![]);
    for (origin, primitives) in primitives {
        let mut node = json!({ "name": "world", "mesh": meshes.len() });
        if origin != [0; 3] {
            node["translation"] = json!(origin);
        }
        nodes.push(node);
        meshes.push(json!({ "name": "world", "primitives": primitives }));
    }
    let mut json = json!({
        "asset": { "version": "2.0", "generator": concat!("farfield ", env!("CARGO_PKG_VERSION")) },
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter(0..nodes.len()) }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "accessors": tables.accessors,
        "bufferViews": tables.views,
        "buffers": [{ "byteLength": tables.buffer_bytes }],
    });
    // glTF allows no empty list.
    if !images.is_empty() {
        json["samplers"] = json!([{ "magFilter": NEAREST, "minFilter": NEAREST_MIPMAP_LINEAR }]);
        json["textures"] =
            (0..images.len()).map(|n| json!({ "sampler": 0, "source": n })).collect();
        json["images"] = images.into();
    }
    Ok((json, pictures, tables.buffer_bytes))
}
