//! NumPy arrays of blocks. The file is read twice, a plane at a time: once for its materials, and
//! once for its chunks.

mod npy;

use std::sync::Arc;

use farfield_profile::zone;
use farfield_storage::{
    Cells, Chunk, Class, EDGE, Material, MaterialId, MaterialTable, NodeKey, Srgb,
};
use glam::{IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use self::npy::Kind;
pub(crate) use self::npy::{Array, Header};
use super::colour::{Palette, of_shares};
use crate::input::Input;
use crate::parts::Reader;
use crate::request::{Request, counted};
use crate::{ImportError, Parts};

const PLAIN: Srgb = Srgb::hex(0xb4b0a8);
/// An element's memory while a slab of 32 planes is read.
const PLANE_ELEMENT_BYTES: u64 = 2 * EDGE as u64 + 24;

/// Gives the material of an element's bits, or `None` for a value that the first pass did not meet.
type Lookup = Box<dyn Fn(u64) -> Option<MaterialId>>;

/// An array as planes along the index that varies slowest in the file.
struct Planes {
    array: Array,
    /// The number of planes, of rows in a plane, and of elements in a row.
    size: [usize; 3],
}

impl Planes {
    /// The bits of each element of a plane. A colour's four bytes are joined, with red lowest.
    fn read(&mut self, input: Input<'_>, plane: usize) -> Result<Vec<u64>, ImportError> {
        let (count, header) = (self.size[1] * self.size[2], &self.array.header);
        if header.shape.len() == 3 {
            return self.array.elements(input, plane * count, count);
        } else if !header.is_fortran {
            let bytes = self.array.elements(input, 4 * plane * count, 4 * count)?;
            return Ok(bytes
                .as_chunks()
                .0
                .iter()
                .map(|[r, g, b, a]| r | g << 8 | b << 16 | a << 24)
                .collect());
        }
        let mut colours = vec![0; count];
        for channel in 0..4 {
            let bytes =
                self.array.elements(input, (channel * self.size[0] + plane) * count, count)?;
            colours
                .iter_mut()
                .zip(bytes)
                .for_each(|(colour, byte)| *colour |= byte << (8 * channel));
        }
        Ok(colours)
    }

    /// Gives `take` the bits and the length of each run of equal elements, until it fails.
    fn for_each_run(
        &mut self,
        input: Input<'_>,
        mut take: impl FnMut(u64, usize) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        (0..self.size[0]).try_for_each(|plane| {
            self.read(input, plane)?
                .chunk_by(|a, b| a == b)
                .try_for_each(|run| take(run[0], run.len()))
        })
    }
}

struct Volume {
    planes: Planes,
    materials: Arc<MaterialTable>,
    lookup: Lookup,
}

pub(crate) fn parts(mut request: Request) -> Result<Parts, ImportError> {
    let (_zone, header) = (zone!("read array"), Header::read(request.input)?);
    let size = if header.is_fortran { [2, 1, 0] } else { [0, 1, 2] }.map(|axis| header.shape[axis]);
    request.check_memory((size[1] * size[2]) as u64 * PLANE_ELEMENT_BYTES, "save a part of it")?;
    if header.kind != Kind::Float && request.options.threshold.is_some() {
        request.warnings.push("--threshold has no effect on an array that is not of floats".into());
    }
    let mut planes = Planes { array: Array::open(request.input)?, size };
    let (materials, lookup) = match header.kind {
        Kind::Float => by_threshold(&mut request, &mut planes, header)?,
        _ if header.shape.len() == 4 => by_colour(request.input, &mut planes)?,
        _ => by_value(request.input, &mut planes, &header)?,
    };
    Ok(Parts::new(request, Volume { planes, materials: materials.into(), lookup }))
}

fn by_threshold(
    request: &mut Request,
    planes: &mut Planes,
    header: Header,
) -> Result<(MaterialTable, Lookup), ImportError> {
    let (mut least, mut most, mut nans) = (f64::MAX, f64::MIN, 0);
    planes.for_each_run(request.input, |bits, count| {
        match header.number(bits) {
            value if value.is_finite() => (least, most) = (least.min(value), most.max(value)),
            value if value.is_nan() => nans += count as u64,
            _ => {}
        }
        Ok(())
    })?;
    request.warnings.extend((nans > 0).then(|| format!("took {} for air", counted(nans, "NaN"))));
    let threshold = request.options.threshold.unwrap_or_else(|| {
        let middle = if least >= 0.0 && most <= 1.0 { 0.5 } else { least / 2.0 + most / 2.0 };
        request.warnings.push(format!(
            "took values of at least {middle} for blocks; give --threshold to choose"
        ));
        middle
    });
    // The threshold is rounded as the elements were, so that a stored 0.7 is at least 0.7.
    let threshold = match header.element_bytes {
        2 => half::f16::from_f64(threshold).into(),
        4 => f64::from(threshold as f32),
        _ => threshold,
    };
    let mut materials = MaterialTable::default();
    let id = materials.add(Material::new("block", Class::Opaque, PLAIN)).expect("one fits");
    Ok((
        materials,
        Box::new(move |bits| {
            Some(if header.number(bits) >= threshold { id } else { MaterialId::AIR })
        }),
    ))
}

fn by_colour(
    input: Input<'_>,
    planes: &mut Planes,
) -> Result<(MaterialTable, Lookup), ImportError> {
    let colour =
        |bits: u64| (bits >> 24 != 0).then(|| Srgb([0, 8, 16].map(|shift| (bits >> shift) as u8)));
    let mut palette = Palette::default();
    planes.for_each_run(input, |bits, _| {
        colour(bits).into_iter().for_each(|colour| palette.add(colour));
        Ok(())
    })?;
    let (materials, material) = palette.finish();
    Ok((materials, Box::new(move |bits| colour(bits).map_or(Some(MaterialId::AIR), &material))))
}

fn by_value(
    input: Input<'_>,
    planes: &mut Planes,
    header: &Header,
) -> Result<(MaterialTable, Lookup), ImportError> {
    let mut values = FxHashSet::from_iter([0]);
    planes.for_each_run(input, |bits, _| match values.insert(bits) && values.len() > 1 << 16 {
        true => Err(input.too_large(
            "it has more than 65,535 different values, and each is a material; save fewer",
        )),
        false => Ok(()),
    })?;
    let mut values = Vec::from_iter(values.into_iter().filter(|bits| *bits != 0));
    values.sort_unstable_by_key(|bits| header.integer(*bits));
    let (mut materials, mut ids) =
        (MaterialTable::default(), FxHashMap::from_iter([(0, MaterialId::AIR)]));
    for bits in values {
        let value = header.integer(bits);
        let material = Material::new(format!("value {value}"), Class::Opaque, colour_of(value));
        ids.insert(bits, materials.add(material).expect("they were counted"));
    }
    Ok((materials, Box::new(move |bits| ids.get(&bits).copied())))
}

/// The colour of a label. Steps of the golden angle give near values distant hues.
fn colour_of(value: i128) -> Srgb {
    let hue = (value % (1 << 16)) as f32 * 2.399_963;
    let shares =
        Vec3::from([0.0, 2.094, 4.189].map(|phase: f32| 0.58 + 0.27 * (hue + phase).cos()));
    if value == 1 { PLAIN } else { of_shares(shares) }
}

impl Reader for Volume {
    /// A tile is a slab of 32 planes.
    fn tiles(&self) -> u64 {
        self.planes.size[0].div_ceil(EDGE) as u64
    }

    fn read(
        &mut self,
        request: &Request,
        done: u64,
    ) -> Result<(u64, Vec<(NodeKey, Chunk)>), ImportError> {
        let ([planes, rows, columns], is_fortran) =
            (self.planes.size, self.planes.array.header.is_fortran);
        // Swaps between [plane, row, column] and [x, y, z].
        let turn = move |[a, b, c]: [usize; 3]| if is_fortran { [c, b, a] } else { [a, b, c] };
        let key = move |at| NodeKey::new(0, IVec3::from(turn(at).map(|n| n as i32)));
        let places = (0..rows.div_ceil(EDGE)).flat_map(|row| {
            (0..columns.div_ceil(EDGE)).map(move |column| [done as usize, row, column])
        });
        let places = Vec::from_iter(places.filter(|at| request.options.wants(key(*at).blocks())));
        let mut slab = Vec::new();
        for plane in (done as usize * EDGE..planes).take(if places.is_empty() { 0 } else { EDGE }) {
            for run in self.planes.read(request.input, plane)?.chunk_by(|a, b| a == b) {
                let id = (self.lookup)(run[0])
                    .ok_or_else(|| ImportError::Changed(request.path.into()))?;
                slab.resize(slab.len() + run.len(), id);
            }
        }
        let materials = Arc::clone(&self.materials);
        let chunks = request.map(places, move |at| {
            let cells = Cells::from_fn(|cell| {
                let [plane, row, column] = turn(cell.xyz());
                let (row, column) = (at[1] * EDGE + row, at[2] * EDGE + column);
                let id = slab.get((plane * rows + row) * columns + column);
                id.filter(|_| row < rows && column < columns).copied().unwrap_or_default()
            });
            (key(at), Chunk::pack(&cells, &materials, 0))
        })?;
        Ok((1, chunks.into_iter().filter(|(_, chunk)| *chunk != Chunk::AIR).collect()))
    }

    fn materials(&self) -> &MaterialTable {
        &self.materials
    }
}
