//! Reading: the files of a world, what each says of itself, and its rows of heights on demand.

mod array;
mod ascii;
mod band;
mod files;
mod geokeys;
mod geotiff;
mod header;
mod hgt;
mod picture;
mod side;
mod system;
mod version_1;
mod xyz;

use glam::IVec2;
use rustc_hash::FxHashSet;

use self::files::Entry;
pub(crate) use self::files::{files, has_heights_by_name, walk};
pub(super) use self::geotiff::{colours, frame_of_picture};
use self::header::{Converter, Header};
pub(super) use self::header::{Frame, Values};
pub use self::picture::tile_address;
pub use self::side::side_files;
pub(crate) use self::xyz::is_point_cloud;
use crate::folder::has_extension;
use crate::format::Format;
use crate::input::Input;
use crate::request::{Request, counted};
use crate::{Encoding, ImportError, Location};

/// How much of what a world's files say is heeded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    All,
    /// A save has recorded the rest, so side files are not needed.
    HeightsOnly,
    /// What landscape version 1 heeded.
    Version1,
}

/// What a grid's values are stored as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Samples {
    /// Shades of grey, which have no unit.
    Grey,
    Bytes,
    Wide,
}

/// Takes a row's number and its heights in steps. Rows come in order, from either end.
pub(super) type Rows<'a> = &'a mut dyn FnMut(usize, &[i32]) -> Result<(), ImportError>;
type Reader = dyn Fn(Input<'_>, &mut Converter, Rows<'_>) -> Result<(), ImportError> + Send;

/// What the reader of a format gives, before any heights are read.
struct Raster {
    size: IVec2,
    samples: Samples,
    header: Header,
    /// In place of the header's.
    values: Option<Values>,
    read: Box<Reader>,
}

/// A raster, or the refusal of a file that turns out not to hold heights. A folder does without those.
type Found<T> = Result<Result<T, ImportError>, ImportError>;

/// One file of heights.
pub(super) struct Grid {
    /// Its path within the world, with `/` between the parts. An archive counts as a folder.
    pub(super) label: String,
    /// Columns and rows.
    pub(super) size: IVec2,
    pub(super) samples: Samples,
    pub(super) frame: Option<Frame>,
    pub(super) values: Values,
    pub(super) warnings: Vec<String>,
    entry: Entry,
    memory_limit_bytes: u64,
    read: Box<Reader>,
}

impl Grid {
    /// Gives every row as it is stored, and returns more warnings.
    pub(super) fn read(&self, values: Values, rows: Rows<'_>) -> Result<Vec<String>, ImportError> {
        let input = Input { path: &self.entry.path, memory_limit_bytes: self.memory_limit_bytes };
        let mut converter = Converter { values, marks: Vec::new(), warnings: Vec::new() };
        (self.read)(input, &mut converter, rows).map_err(|error| self.entry.blame(error))?;
        let undeclared = |mark: &f64| {
            let mark =
                if mark.abs() < 1e9 { mark.to_string() } else { format!("{:e}", *mark as f32) };
            format!(
                "{} does not declare {mark} as its mark of no data, but it is taken as one",
                self.label
            )
        };
        Ok(converter.marks.iter().map(undeclared).chain(converter.warnings).collect())
    }
}

/// Every grid, in the order of their names. A warning names each file that is not used.
pub(super) fn grids(request: &mut Request, scope: Scope) -> Result<Vec<Grid>, ImportError> {
    let (entries, mut unused) = files::list(request, scope)?;
    let rasters = entries.iter().filter(|_| !unused.is_empty());
    let sides = FxHashSet::from_iter(rasters.flat_map(|entry| side::files_beside(&entry.beside)));
    unused.retain(|entry| !sides.contains(&entry.path));
    let mut unused = Vec::from_iter(unused.iter().map(|entry| entry.label(request.path)));

    let (memory_limit_bytes, options) = (request.memory_limit_bytes, request.options.clone());
    let (world, original) = (request.path.to_owned(), request.original_path.to_owned());
    let found = request.map(entries, move |entry| {
        let location = Location { original_path: &original, ..Location::from(&world) };
        let address = tile_address(location, &entry.name, &options);
        let (input, label) = (Input { path: &entry.path, memory_limit_bytes }, entry.label(&world));
        let grid = describe(input, &entry, &label, options.encoding, address, scope);
        let blame = |error| entry.blame(error);
        grid.map(|grid| grid.map_err(|error| (label, blame(error)))).map_err(blame)
    })?;
    let (mut grids, mut refusal) = (Vec::new(), None);
    for one in found {
        match one? {
            Ok(grid) => grids.push(grid),
            Err((label, error)) => {
                unused.push(label);
                refusal.get_or_insert(error);
            }
        }
    }
    if grids.is_empty() {
        return Err(refusal.unwrap_or_else(|| request.unsupported("it holds no elevation models")));
    } else if scope == Scope::All && !unused.is_empty() {
        unused.sort();
        let (count, names) = (counted(unused.len() as u64, "file"), unused.join(", "));
        request
            .warnings
            .push(format!("left out {count} that farfield takes no heights from: {names}"));
    }
    let is_unsized = |grid: &&Grid| grid.frame.is_none() && grid.samples != Samples::Grey;
    let is_told = scope == Scope::All && request.options.cell_size.is_none();
    request.warnings.extend(grids.iter().find(is_unsized).filter(|_| is_told).map(|grid| {
        format!(
            "{} does not say how wide its cells are, so each is one block: give --cell-size",
            grid.label
        )
    }));
    Ok(grids)
}

/// `address` is the file's zoom, column and row, if it is a map tile.
fn describe(
    input: Input<'_>,
    entry: &Entry,
    label: &str,
    encoding: Option<Encoding>,
    address: Option<[u32; 3]>,
    scope: Scope,
) -> Found<Grid> {
    let is = |extension| has_extension(&entry.beside, &[extension]);
    let format = if is("hgt") { Format::Tiles } else { Format::of_file(input)? };
    let found = match format {
        Format::Png => Ok(picture::describe(input, encoding, address)?),
        Format::Array => Ok(array::describe(input)?),
        Format::Tiff => geotiff::describe(input, &entry.beside, encoding, scope)?,
        _ if is("hgt") => Ok(hgt::describe(input, entry, scope)?),
        _ if is("xyz") => xyz::describe(input)?,
        _ => ascii::describe(input)?,
    };
    let Raster { size, samples, mut header, values, read } = match found {
        Ok(raster) => raster,
        Err(refusal) => return Ok(Err(refusal)),
    };
    if scope == Scope::All && samples != Samples::Grey && address.is_none() && !is("hgt") {
        side::read(Input { path: &entry.beside, ..input }, &mut header)?;
    }
    Ok(Ok(Grid {
        label: label.into(),
        size,
        samples,
        frame: header.frame(size).map_err(|cause| input.unsupported(cause))?,
        values: values.unwrap_or_else(|| header.values()),
        warnings: header.warnings.iter().map(|rest| format!("{label} {rest}")).collect(),
        entry: entry.clone(),
        memory_limit_bytes: input.memory_limit_bytes,
        read,
    }))
}
