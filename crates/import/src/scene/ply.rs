//! PLY files as a stream of records, on top of `ply-rs-bw`. A file with faces is a mesh, and any
//! other is a point cloud.

use std::fs::File;
use std::io::{BufReader, ErrorKind};

use glam::{DVec3, Vec2, Vec3};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{Header, Property, PropertyAccess, PropertyAccessResult};

use crate::input::Input;
use crate::{ImportError, text};

const BATCH_RECORDS: usize = 1 << 14;

/// A vertex or a face, with the properties that farfield uses.
#[derive(Default)]
pub(super) struct Record {
    pub(super) position: DVec3,
    pub(super) uv: Vec2,
    /// sRGB, on the file's own scale.
    pub(super) colour: Option<Vec3>,
    pub(super) class: u8,
    /// A face's vertices. An index that is negative leaves this empty.
    pub(super) corners: Vec<u32>,
    /// A face's texture coordinates: two for each corner.
    pub(super) corner_uvs: Vec<f32>,
}

impl PropertyAccess for Record {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = match property {
            Property::Double(number) => number,
            Property::Int(number) => number.into(),
            Property::UInt(number) => number.into(),
            _ => property.to_f32_lossy().unwrap_or_default().into(),
        };
        match (name, property) {
            ("x", _) => self.position.x = number,
            ("y", _) => self.position.y = number,
            ("z", _) => self.position.z = number,
            ("s" | "u" | "texture_u", _) => self.uv.x = number as f32,
            ("t" | "v" | "texture_v", _) => self.uv.y = number as f32,
            ("red" | "r" | "diffuse_red", _) => {
                self.colour.get_or_insert_default().x = number as f32
            }
            ("green" | "g" | "diffuse_green", _) => {
                self.colour.get_or_insert_default().y = number as f32
            }
            ("blue" | "b" | "diffuse_blue", _) => {
                self.colour.get_or_insert_default().z = number as f32
            }
            ("class" | "classification" | "scalar_Classification", _) => self.class = number as u8,
            ("vertex_indices" | "vertex_index", list) => {
                self.corners = list.to_u32_list().unwrap_or_default()
            }
            ("texcoord", Property::ListFloat(list)) => self.corner_uvs = list,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub(crate) struct Ply<'a> {
    input: Input<'a>,
    reader: Reader<BufReader<File>>,
    header: Header,
}

fn refusal(input: Input<'_>, error: ParseError) -> ImportError {
    match error.kind() {
        ErrorKind::UnexpectedEof => input.damaged("it is cut short"),
        _ => input
            .damaged(error.to_string().lines().next().unwrap_or_default().trim_end_matches('.')),
    }
}

impl<'a> Ply<'a> {
    pub(crate) fn open(input: Input<'a>) -> Result<Self, ImportError> {
        let mut reader = Reader::new(text::open(input)?);
        let header =
            Parser::<Record>::new().read_header(&mut reader).map_err(|why| refusal(input, why))?;
        let has = |name: &str| {
            header.elements.get("vertex").is_some_and(|it| it.properties.contains_key(name))
        };
        if !["x", "y", "z"].into_iter().all(has) {
            return Err(input.unsupported("it has no vertices with x, y and z"));
        } else if header.elements.contains_key("tristrips") {
            return Err(
                input.unsupported("its faces are triangle strips; export it with plain faces")
            );
        }
        Ok(Self { input, reader, header })
    }

    /// How many records of an element, such as `vertex` or `face`, the header promises.
    pub(crate) fn count(&self, element: &str) -> u64 {
        self.header.elements.get(element).map_or(0, |element| element.count as u64)
    }

    /// The names of the textures, which are given in comments.
    pub(super) fn textures(&self) -> Vec<String> {
        let name =
            |comment: &String| Some(comment.trim().strip_prefix("TextureFile ")?.trim().into());
        self.header.comments.iter().filter_map(name).collect()
    }

    /// Gives `take` each record, with the name of its element.
    pub(super) fn read(
        mut self,
        mut take: impl FnMut(&str, Record) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        let parser = Parser::<Record>::new();
        for element in self.header.elements.values().filter(|it| !it.properties.is_empty()) {
            let mut batch = element.clone();
            for done in (0..element.count).step_by(BATCH_RECORDS) {
                batch.count = BATCH_RECORDS.min(element.count - done);
                let records =
                    parser.read_payload_for_element(&mut self.reader, &batch, &self.header);
                for record in records.map_err(|why| refusal(self.input, why))? {
                    take(&element.name, record)?;
                }
            }
        }
        Ok(())
    }
}
