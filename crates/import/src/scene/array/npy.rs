//! NumPy's `.npy` format, alone or as the one member of an `.npz`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use crate::ImportError;
use crate::archive::{Archive, Member};
use crate::input::Input;

const MAX_HEADER_BYTES: u64 = 1 << 16;
const MAX_SIDE: u64 = 1 << 20;
const MAX_ELEMENTS: u64 = 1 << 36;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Booleans too.
    Unsigned,
    Signed,
    Float,
}

/// What an array's header says.
#[derive(Clone)]
pub(crate) struct Header {
    pub(crate) shape: Vec<usize>,
    /// Whether the first index varies fastest.
    pub(super) is_fortran: bool,
    pub(super) kind: Kind,
    pub(super) element_bytes: usize,
    is_big_endian: bool,
    start_bytes: u64,
}

/// The archive and its one array, if the file is an `.npz`.
fn member(input: Input<'_>) -> Result<Option<(Archive<'_>, Member)>, ImportError> {
    if !Archive::is_signed(input)? {
        return Ok(None);
    }
    let mut archive = Archive::open(input)?;
    let members = archive.members()?;
    let [member] = &members[..] else {
        let names = Vec::from_iter(
            members.iter().map(|it| it.name.with_extension("").display().to_string()),
        );
        return Err(input.unsupported(format!(
            "it holds {} arrays ({}); save one of them alone",
            names.len(),
            names.join(", ")
        )));
    };
    Ok(Some((archive, member.clone())))
}

impl Header {
    pub(crate) fn read(input: Input<'_>) -> Result<Self, ImportError> {
        let mut start = Vec::new();
        let length = match member(input)? {
            Some((mut archive, member)) => {
                start = archive.start_of(&member, MAX_HEADER_BYTES)?;
                member.bytes
            }
            None => {
                input
                    .open()?
                    .take(MAX_HEADER_BYTES)
                    .read_to_end(&mut start)
                    .map_err(ImportError::io(input.path))?;
                input.path.metadata().map_err(ImportError::io(input.path))?.len()
            }
        };
        let bad = || input.damaged("it does not start with the header of a NumPy array");
        let (text, start_bytes) = dictionary(&start).ok_or_else(bad)?;
        let value = |key: &str, end: char| Some(text.split_once(key)?.1.split_once(end)?.0);
        let sides = value("'shape':(", ')').ok_or_else(bad)?.split_terminator(',');
        let sides = sides
            .map(|side| side.trim_end_matches('L').parse().ok())
            .collect::<Option<Vec<u64>>>()
            .ok_or_else(bad)?;
        let descr = value("'descr':'", '\'').unwrap_or("records");
        let (kind, element_bytes) = match descr.trim_start_matches(['<', '>', '|', '=']).as_bytes()
        {
            [b'b' | b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Unsigned, size - b'0'),
            [b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Signed, size - b'0'),
            [b'f', size @ (b'2' | b'4' | b'8')] => (Kind::Float, size - b'0'),
            _ => {
                return Err(input.unsupported(format!(
                    "its dtype is {descr}; save booleans, integers or floats"
                )));
            }
        };
        let elements = sides.iter().fold(1_u64, |count, side| count.saturating_mul(*side));
        if !matches!(
            (&sides[..], kind, element_bytes),
            ([_, _] | [_, _, _], ..) | ([_, _, _, 4], Kind::Unsigned, 1)
        ) || elements == 0
        {
            return Err(input.unsupported(format!(
                "it has the shape {sides:?} and the dtype {descr}; give heights as [z, x], blocks as [x, y, z], or colours as [x, y, z, 4] of uint8"
            )));
        } else if elements > MAX_ELEMENTS || sides.iter().any(|side| *side > MAX_SIDE) {
            return Err(input.too_large(format!(
                "its shape is {sides:?}, and the limits are {MAX_SIDE} a side and {MAX_ELEMENTS} in all; save a part of it"
            )));
        } else if length < start_bytes + elements * u64::from(element_bytes) {
            return Err(input.damaged("it is cut short"));
        }
        Ok(Self {
            shape: sides.into_iter().map(|side| side as usize).collect(),
            is_fortran: text.contains("'fortran_order':True"),
            kind,
            element_bytes: element_bytes.into(),
            is_big_endian: descr.starts_with('>'),
            start_bytes,
        })
    }

    /// The integer that an element's bits stand for.
    pub(super) fn integer(&self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.element_bytes;
        if self.kind == Kind::Signed {
            ((bits << unused) as i64 >> unused).into()
        } else {
            bits.into()
        }
    }

    /// The number that an element's bits stand for.
    pub(crate) fn number(&self, bits: u64) -> f64 {
        match (self.kind, self.element_bytes) {
            (Kind::Float, 2) => half::f16::from_bits(bits as u16).into(),
            (Kind::Float, 4) => f32::from_bits(bits as u32).into(),
            (Kind::Float, _) => f64::from_bits(bits),
            _ => self.integer(bits) as f64,
        }
    }
}

/// The header's Python dictionary without its spaces, and the offset of the data.
fn dictionary(start: &[u8]) -> Option<(String, u64)> {
    let (offset, length) = match *start.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0])),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d])),
        _ => return None,
    };
    let text = String::from_utf8_lossy(start[offset..].get(..length as usize)?);
    Some((text.replace(' ', "").replace('"', "'"), offset as u64 + u64::from(length)))
}

/// An array that is open for reading.
pub(crate) struct Array {
    pub(crate) header: Header,
    /// The `.npy` itself, or a temporary copy of the member of an `.npz`.
    file: File,
}

impl Array {
    pub(crate) fn open(input: Input<'_>) -> Result<Self, ImportError> {
        let header = Header::read(input)?;
        let Some((mut archive, member)) = member(input)? else {
            return Ok(Self { header, file: input.open()?.into_inner() });
        };
        let mut file = tempfile::tempfile().map_err(ImportError::temporary(input.path))?;
        archive.unpack(&member, &mut file)?;
        Ok(Self { header, file })
    }

    /// The bits of `count` elements, from the one at `first` in the order of the file.
    pub(crate) fn elements(
        &mut self,
        input: Input<'_>,
        first: usize,
        count: usize,
    ) -> Result<Vec<u64>, ImportError> {
        let Header { element_bytes, is_big_endian, start_bytes, .. } = self.header;
        let (mut bytes, start) =
            (vec![0; count * element_bytes], start_bytes + (first * element_bytes) as u64);
        let read =
            self.file.seek(SeekFrom::Start(start)).and_then(|_| self.file.read_exact(&mut bytes));
        read.map_err(|why| input.unreadable(why))?;
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = |it: &[u8]| {
            if is_big_endian { it.iter().fold(0, append) } else { it.iter().rfold(0, append) }
        };
        Ok(bytes.chunks_exact(element_bytes).map(bits).collect())
    }

    /// The bits of the elements of a two-dimensional array, row by row.
    pub(crate) fn rows(&mut self, input: Input<'_>) -> Result<Vec<u64>, ImportError> {
        let (rows, columns) = (self.header.shape[0], self.header.shape[1]);
        input.check_memory(
            16 * (rows * columns) as u64,
            "save a part of it, or convert it to a GeoTIFF",
        )?;
        let all = self.elements(input, 0, rows * columns)?;
        let transposed = || (0..all.len()).map(|n| all[n % columns * rows + n / columns]).collect();
        Ok(if self.header.is_fortran { transposed() } else { all })
    }
}
