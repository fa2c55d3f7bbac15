//! Parses a .vox file strictly.
//!
//! `dot_vox` skips RIFF chunks that it cannot parse, which renumbers all that follow, and it drops
//! the ids of nodes and layers. So the RIFF chunks are listed here first, and the result of
//! `dot_vox` is checked against that list.

use dot_vox::{DotVoxData, Layer, SceneNode};
use farfield_profile::zone;
use rustc_hash::FxHashMap;

use super::riff::{list_chunks, model_size, standardise, word};
use crate::ImportError;
use crate::error::Fault;
use crate::request::{Request, counted};

/// A blended material that lets this much light through is glass.
const GLASS_TRANSPARENCY: f32 = 0.25;

pub(super) struct VoxFile {
    pub(super) data: DotVoxData,
    /// Maps each scene node's id to its index in `data.scenes`.
    nodes: FxHashMap<u32, usize>,
    /// Maps each layer's id to its index in `data.layers`.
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
        let standard = standardise(&bytes, request.memory_limit_bytes / 3);
        drop(bytes);
        let file = standard.and_then(|bytes| Self::parse(&bytes));
        let file = file.map_err(|fault| request.refuse(fault))?;
        if file.colourless > 0 {
            let voxels = counted(file.colourless, "voxel");
            request.warnings.push(format!("left out {voxels} of colour 0, which is empty space"));
        }
        Ok(file)
    }

    fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let chunks = list_chunks(bytes)?;
        let mut data = dot_vox::load_bytes(bytes).or(Err("its chunks cannot be parsed"))?;
        let contents = |tags: &[&[u8; 4]]| -> Vec<&[u8]> {
            chunks.iter().filter(|chunk| tags.contains(&chunk.tag)).map(|c| c.content).collect()
        };
        let (sizes, voxel_lists) = (contents(&[b"SIZE"]), contents(&[b"XYZI"]));
        let (nodes, layers) = (contents(&[b"nTRN", b"nGRP", b"nSHP"]), contents(&[b"LAYR"]));
        let sizes = sizes.into_iter().map(model_size).collect::<Result<Vec<_>, _>>()?;
        for (what, is_whole) in [
            ("model", sizes.len() == data.models.len() && voxel_lists.len() == sizes.len()),
            ("scene node", nodes.len() == data.scenes.len()),
            ("layer", layers.len() == data.layers.len()),
            ("material", contents(&[b"MATL"]).len() == data.materials.len()),
            ("palette", contents(&[b"RGBA"]).iter().all(|colours| colours.len() == 1024)),
        ] {
            if !is_whole {
                return Err(format!("a {what} is malformed").into());
            }
        }

        let mut colourless = 0;
        for ((model, list), size) in data.models.iter_mut().zip(voxel_lists).zip(sizes) {
            let records = list.get(4..).unwrap_or_default().as_chunks::<4>().0;
            if records.len() != model.voxels.len() {
                return Err("a model's count of voxels differs from their number".into());
            }
            if records.iter().any(|record| (0..3).any(|n| u32::from(record[n]) >= size[n])) {
                return Err(
                    format!("a voxel lies outside its model, whose size is {size:?}").into()
                );
            }
            // `dot_vox` reads colour 0 as colour 1, so use the raw records to drop those voxels.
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
            Some(material) if material.material_type() == Some("_blend") => {
                let transparency = material.transparency().or_else(|| material.opacity());
                transparency.is_some_and(|share| share >= GLASS_TRANSPARENCY)
            }
            Some(material) => material.material_type() == Some("_glass"),
            None => self.old_glass.contains(&index),
        }
    }
}
