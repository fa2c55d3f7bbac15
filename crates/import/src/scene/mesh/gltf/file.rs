//! A glTF or GLB file: its checked document, its buffers, and the numbers in its accessors.

use std::io::Read;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec4;
use gltf::accessor::{DataType, Dimensions, Item, Iter};
use gltf::json::Root;
use gltf::{Accessor, Document, Glb, buffer};
use percent_encoding::percent_decode_str;

use crate::ImportError;
use crate::input::Input;
use crate::scene::mesh::soup::{SIMPLIFY, named_file, read_whole};
use crate::scene::mesh::texture::Origin;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// How the names of the extensions start that are read, or that change neither shape nor base colour.
const KNOWN_EXTENSIONS: [&str; 5] =
    [INSTANCING, "KHR_mesh_quantization", "KHR_texture_transform", "KHR_materials_", "KHR_lights_"];

pub(super) struct File<'a> {
    pub(super) input: Input<'a>,
    pub(super) document: Document,
    buffers: Vec<Vec<u8>>,
}

/// The JSON, and the binary chunk of a GLB.
fn parse(input: Input<'_>) -> Result<(Root, Option<Vec<u8>>), ImportError> {
    let bytes = read_whole(input, 2)?;
    let json = |text: &[u8]| {
        let root = Root::from_slice(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text));
        root.map_err(|why| input.damaged(format!("it is not glTF 2.0 ({why})")))
    };
    if !bytes.starts_with(b"glTF") {
        return Ok((json(&bytes)?, None));
    }
    let glb = Glb::from_slice(&bytes).map_err(|why| input.damaged(why.to_string()))?;
    Ok((json(&glb.json)?, glb.bin.map(Into::into)))
}

/// What a URI stands for: data in the URI itself, or a file.
pub(super) fn resolve(input: Input<'_>, uri: &str) -> Result<Origin, ImportError> {
    let Some(data) = uri.strip_prefix("data:") else {
        return named_file(input, &percent_decode_str(uri).decode_utf8_lossy()).map(Origin::File);
    };
    let bytes = data.split_once(";base64,").and_then(|(_, text)| STANDARD.decode(text).ok());
    bytes.map(Origin::Embedded).ok_or_else(|| input.damaged("a data URI is not base64"))
}

pub(in crate::scene::mesh) fn side_files(input: Input<'_>) -> Result<Vec<PathBuf>, ImportError> {
    let root = parse(input)?.0;
    let uris = root.buffers.iter().map(|it| &it.uri).chain(root.images.iter().map(|it| &it.uri));
    let file = |uri: &String| match resolve(input, uri) {
        Ok(Origin::File(path)) => Some(path),
        _ => None,
    };
    Ok(uris.flatten().filter_map(file).collect())
}

impl<'a> File<'a> {
    pub(super) fn open(input: Input<'a>) -> Result<Self, ImportError> {
        let (mut root, mut chunk) = parse(input)?;
        root.extensions_required
            .retain(|name| !KNOWN_EXTENSIONS.iter().any(|it| name.starts_with(it)));
        if !root.extensions_required.is_empty() {
            return Err(input.unsupported(format!(
                "it needs {}, which farfield cannot read; export it without that",
                root.extensions_required.join(" and ")
            )));
        }
        // The crate's validation indexes with these before it has checked them.
        let mut attributes =
            root.meshes.iter().flat_map(|it| &it.primitives).flat_map(|it| it.attributes.values());
        if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
            return Err(input.damaged("a mesh names an accessor that is not there"));
        } else if root.images.iter().any(|it| {
            if it.buffer_view.is_some() { it.mime_type.is_none() } else { it.uri.is_none() }
        }) {
            return Err(input.damaged("an image has no URI or no type"));
        }
        let document = Document::from_json(root).map_err(|why| {
            input.damaged(String::from_iter(
                why.to_string().trim_end_matches(['.', ';']).chars().take(300),
            ))
        })?;
        let total =
            document.buffers().fold(0_u64, |sum, it| sum.saturating_add(it.length() as u64));
        input.check_memory(total, SIMPLIFY)?;
        let read = |buffer: buffer::Buffer| {
            let mut name = format!("buffer {}", buffer.index());
            let origin = match buffer.source() {
                buffer::Source::Bin => Origin::Embedded(chunk.take().unwrap_or_default()),
                buffer::Source::Uri(uri) => resolve(input, uri)?,
            };
            let bytes = match origin {
                Origin::Embedded(bytes) => bytes,
                Origin::File(path) if !path.exists() => {
                    return Err(input.unsupported(format!(
                        "its buffer {} is missing; put it there",
                        path.display()
                    )));
                }
                Origin::File(path) => {
                    let mut file =
                        Input { path: &path, ..input }.open()?.take(buffer.length() as u64);
                    let mut bytes = Vec::new();
                    file.read_to_end(&mut bytes).map_err(ImportError::io(&path))?;
                    name = path.display().to_string();
                    bytes
                }
            };
            let is_whole = bytes.len() >= buffer.length();
            is_whole.then_some(bytes).ok_or_else(|| input.damaged(format!("{name} is cut short")))
        };
        let buffers = document.buffers().map(read).collect::<Result<_, _>>()?;
        Ok(Self { input, document, buffers })
    }

    pub(super) fn view(&self, view: &buffer::View) -> Result<&[u8], ImportError> {
        let bytes = self.buffers[view.buffer().index()]
            .get(view.offset()..)
            .and_then(|it| it.get(..view.length()));
        bytes.ok_or_else(|| {
            self.input.damaged(format!("buffer view {} is outside its buffer", view.index()))
        })
    }

    fn items<T: Item, U>(
        &self,
        accessor: &Accessor,
        convert: impl Fn(T) -> U,
    ) -> Result<Vec<U>, ImportError> {
        let (count, size) = (accessor.count(), size_of::<T>());
        self.input.check_memory((count as u64).saturating_mul(size_of::<U>() as u64), SIMPLIFY)?;
        let is_sound = count > 0
            && size == accessor.size()
            && accessor.view().and_then(|view| view.stride()).is_none_or(|stride| stride >= size)
            && accessor.sparse().is_none_or(|sparse| (1..=count).contains(&sparse.count()));
        let buffer = |buffer: buffer::Buffer| Some(&self.buffers[buffer.index()][..]);
        let items = is_sound.then(|| Iter::<T>::new(accessor.clone(), buffer)).flatten();
        let items = items.map(|items| Vec::from_iter(items.take(count).map(convert)));
        items.filter(|items| items.len() == count).ok_or_else(|| self.bad(accessor))
    }

    fn bad(&self, accessor: &Accessor) -> ImportError {
        self.input
            .damaged(format!("accessor {} does not fit its buffer or its use", accessor.index()))
    }

    pub(super) fn indices(&self, accessor: &Accessor) -> Result<Vec<u32>, ImportError> {
        match accessor.data_type() {
            DataType::U8 => self.items(accessor, |index: u8| index.into()),
            DataType::U16 => self.items(accessor, |index: u16| index.into()),
            DataType::U32 => self.items(accessor, |index: u32| index),
            _ => Err(self.bad(accessor)),
        }
    }

    /// An accessor's vectors, padded with ones. There must be `count` of them.
    pub(super) fn vectors(
        &self,
        accessor: &Accessor,
        count: usize,
    ) -> Result<Vec<Vec4>, ImportError> {
        match accessor.data_type() {
            _ if accessor.count() != count => Err(self.bad(accessor)),
            DataType::I8 => self.vectors_of::<i8>(accessor, 127.0),
            DataType::U8 => self.vectors_of::<u8>(accessor, 255.0),
            DataType::I16 => self.vectors_of::<i16>(accessor, 32_767.0),
            DataType::U16 => self.vectors_of::<u16>(accessor, 65_535.0),
            DataType::F32 => self.vectors_of::<f32>(accessor, 1.0),
            DataType::U32 => Err(self.bad(accessor)),
        }
    }

    /// `full` is the value that stands for 1, if the accessor is normalised.
    fn vectors_of<T: Item + Copy + Into<f32>>(
        &self,
        accessor: &Accessor,
        full: f32,
    ) -> Result<Vec<Vec4>, ImportError> {
        let full = if accessor.normalized() { full } else { 1.0 };
        let vector = |parts: &[T]| {
            Vec4::from_array(std::array::from_fn(|n| {
                parts.get(n).map_or(1.0, |it| (*it).into() / full)
            }))
        };
        match accessor.dimensions() {
            Dimensions::Vec2 => self.items(accessor, |parts: [T; 2]| vector(&parts)),
            Dimensions::Vec3 => self.items(accessor, |parts: [T; 3]| vector(&parts)),
            Dimensions::Vec4 => self.items(accessor, |parts: [T; 4]| vector(&parts)),
            _ => Err(self.bad(accessor)),
        }
    }
}
