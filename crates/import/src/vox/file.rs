//! Parsing a .vox file, strictly.
//!
//! `dot_vox` passes over chunks that it cannot parse, which renumbers all that follow, and it
//! drops the ids of nodes and layers. So the chunks are listed here first, and its result is
//! checked against that list.

use dot_vox::{DotVoxData, Layer, SceneNode};
use farfield_profile::zone;
use rustc_hash::FxHashMap;

use crate::ImportError;
use crate::request::{Request, counted};

/// The most chunks in a file, each of which may take a few hundred bytes once parsed.
const MAX_CHUNKS: usize = 1 << 20;

pub(super) struct VoxFile {
    pub(super) data: DotVoxData,
    /// The place in `data.scenes` of each node id.
    nodes: FxHashMap<u32, usize>,
    /// The place in `data.layers` of each layer id.
    layers: FxHashMap<u32, usize>,
    /// The palette indices that `MATT` chunks, the older form of materials, call glass.
    old_glass: Vec<u32>,
    /// The voxels that were dropped for having colour 0, which is empty space.
    colourless: u64,
}

impl VoxFile {
    pub(super) fn read(request: &mut Request) -> Result<Self, ImportError> {
        let _zone = zone!("parse vox");
        let path = request.path;
        let file_bytes = path.metadata().map_err(ImportError::io(path))?.len();
        request.check_memory(file_bytes.saturating_mul(3), "split the scene into several files")?;
        let bytes = std::fs::read(path).map_err(ImportError::io(path))?;
        if let Some(version) = word(&bytes, 1).filter(|version| !(150..=200).contains(version)) {
            return Err(request.unsupported(format!(
                "it is a .vox file of version {version}; save it as version 150 or 200"
            )));
        }
        let file = Self::parse(&bytes).map_err(|cause| request.damaged(cause))?;
        if file.colourless > 0 {
            let voxels = counted(file.colourless, "voxel");
            request.warnings.push(format!("left out {voxels} of colour 0, which is empty space"));
        }
        Ok(file)
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let chunks = list_chunks(bytes)?;
        let mut data = dot_vox::load_bytes(bytes).or(Err("its chunks cannot be parsed"))?;
        let contents = |tags: &[&[u8; 4]]| -> Vec<&[u8]> {
            chunks.iter().filter(|chunk| tags.contains(&chunk.tag)).map(|c| c.content).collect()
        };
        let (sizes, voxel_lists) = (contents(&[b"SIZE"]), contents(&[b"XYZI"]));
        let (nodes, layers) = (contents(&[b"nTRN", b"nGRP", b"nSHP"]), contents(&[b"LAYR"]));
        for (what, is_whole) in [
            ("model", sizes.len() == data.models.len() && voxel_lists.len() == sizes.len()),
            ("model's size", sizes.iter().all(|size| size.len() >= 12)),
            ("scene node", nodes.len() == data.scenes.len()),
            ("layer", layers.len() == data.layers.len()),
            ("material", contents(&[b"MATL"]).len() == data.materials.len()),
            ("palette", contents(&[b"RGBA"]).iter().all(|colours| colours.len() == 1024)),
        ] {
            if !is_whole {
                return Err(format!("a {what} is malformed"));
            }
        }

        let mut colourless = 0;
        for (model, list) in data.models.iter_mut().zip(voxel_lists) {
            let size = [model.size.x, model.size.y, model.size.z];
            if size.iter().any(|&side| side > 256) {
                return Err(format!("a model has the size {size:?}, and the format ends at 256"));
            }
            let records = list.get(4..).unwrap_or_default().as_chunks::<4>().0;
            if records.len() != model.voxels.len() {
                return Err("a model's count of voxels differs from their number".into());
            }
            if records.iter().any(|record| (0..3).any(|n| u32::from(record[n]) >= size[n])) {
                return Err(format!("a voxel lies outside its model, whose size is {size:?}"));
            }
            // The parser reads colour 0 as colour 1.
            let mut colours = records.iter().map(|record| record[3]);
            model.voxels.retain(|_| colours.next() != Some(0));
            colourless += (records.len() - model.voxels.len()) as u64;
        }

        let places = |chunks: &[&[u8]]| -> FxHashMap<u32, usize> {
            chunks.iter().enumerate().filter_map(|(n, chunk)| Some((word(chunk, 0)?, n))).collect()
        };
        let (nodes, layers) = (places(&nodes), places(&layers));
        if nodes.len() != data.scenes.len() {
            return Err("two scene nodes have the same id".into());
        }
        let old_glass = contents(&[b"MATT"]).into_iter().filter(|old| word(old, 1) == Some(2));
        let old_glass = old_glass.filter_map(|old| word(old, 0)).collect();
        Ok(Self { data, nodes, layers, old_glass, colourless })
    }

    pub(super) fn node(&self, id: u32) -> Option<&SceneNode> {
        self.nodes.get(&id).map(|&place| &self.data.scenes[place])
    }

    pub(super) fn layer(&self, id: u32) -> Option<&Layer> {
        self.layers.get(&id).map(|&place| &self.data.layers[place])
    }

    /// Whether the palette index, counted from 1, has a glass material.
    pub(super) fn is_glass(&self, index: u32) -> bool {
        match self.data.materials.iter().rfind(|material| material.id == index) {
            Some(material) => material.material_type() == Some("_glass"),
            None => self.old_glass.contains(&index),
        }
    }
}

struct RawChunk<'a> {
    tag: &'a [u8; 4],
    content: &'a [u8],
    children: &'a [u8],
}

/// The children of the `MAIN` chunk.
fn list_chunks(file: &[u8]) -> Result<Vec<RawChunk<'_>>, String> {
    let main = take_chunk(&mut file.get(8..).unwrap_or_default()).ok_or("it is cut short")?;
    if main.tag != b"MAIN" {
        return Err("it has no MAIN chunk".into());
    }
    let (mut rest, mut chunks) = (main.children, Vec::new());
    while !rest.is_empty() {
        let chunk = take_chunk(&mut rest).ok_or("a chunk runs past the end of the file")?;
        if !chunk.tag.iter().all(u8::is_ascii_graphic) || !chunk.children.is_empty() {
            return Err(format!("the chunk \"{}\" has a bad header", chunk.tag.escape_ascii()));
        } else if chunks.len() == MAX_CHUNKS {
            return Err(format!("it has more than {MAX_CHUNKS} chunks"));
        }
        chunks.push(chunk);
    }
    if chunks.is_empty() && file.len() > 20 + main.content.len() {
        return Err("its MAIN chunk claims to be empty, but data follows".into());
    }
    Ok(chunks)
}

fn take_chunk<'a>(bytes: &mut &'a [u8]) -> Option<RawChunk<'a>> {
    let header = bytes.split_off(..12)?;
    let content = bytes.split_off(..word(header, 1)? as usize)?;
    let children = bytes.split_off(..word(header, 2)? as usize)?;
    Some(RawChunk { tag: header.first_chunk()?, content, children })
}

/// The `n`th little-endian 32-bit word.
fn word(bytes: &[u8], n: usize) -> Option<u32> {
    bytes.as_chunks().0.get(n).copied().map(u32::from_le_bytes)
}
