//! The points of a LAS, LAZ, PLY or text file, as a stream.

use glam::{DVec3, U16Vec3, Vec3};

use crate::ImportError;
use crate::folder::has_extension;
use crate::format::Format;
use crate::input::Input;
use crate::point_rows::{Row, for_each_point};
use crate::scene::guarded;
use crate::scene::ply::Ply;
use crate::text::number;

const MAX_POINTS: u64 = 1 << 31;
const BATCH_POINTS: u64 = 1 << 14;

pub(super) struct Point {
    pub(super) position: DVec3,
    /// sRGB on the file's own scale, or zero if the file has no colours.
    pub(super) colour: Vec3,
    /// The ASPRS class, or zero.
    pub(super) class: u8,
}

pub(super) type Take<'a> = &'a mut dyn FnMut(Point) -> Result<(), ImportError>;

/// Gives `take` every point. Returns a warning, if the meaning of some columns was guessed.
pub(super) fn for_each(
    input: Input<'_>,
    format: Format,
    take: Take<'_>,
) -> Result<Option<String>, ImportError> {
    guarded(input, || match format {
        Format::Las => las(input, take).map(|()| None),
        Format::PlyPoints => ply(input, take).map(|()| None),
        _ => text(input, take),
    })
}

fn check_count(input: Input<'_>, count: u64) -> Result<(), ImportError> {
    let cause =
        || format!("it has {count} points, over the limit of {MAX_POINTS}; thin it, or split it");
    if count > MAX_POINTS { Err(input.too_large(cause())) } else { Ok(()) }
}

fn las(input: Input<'_>, take: Take<'_>) -> Result<(), ImportError> {
    let failed = |error| match error {
        las::Error::Io(error) => input.unreadable(error),
        error => input.damaged(error.to_string()),
    };
    let mut reader = las::Reader::new(input.open()?).map_err(failed)?;
    check_count(input, reader.header().number_of_points())?;
    let mut batch = las::PointDataBuilder::new().for_header(reader.header()).build();
    let count = BATCH_POINTS.min((1 << 24) / batch.record_len().max(1) as u64);
    while reader.fill_points(count, &mut batch).map_err(failed)? > 0 {
        let mut colours = batch.rgb();
        for (((x, y), z), class) in
            batch.x().zip(batch.y()).zip(batch.z()).zip(batch.classification())
        {
            let colour =
                U16Vec3::from(colours.as_mut().and_then(Iterator::next).unwrap_or_default());
            take(Point { position: DVec3::new(x, y, z), colour: colour.as_vec3(), class })?;
        }
    }
    Ok(())
}

fn ply(input: Input<'_>, take: Take<'_>) -> Result<(), ImportError> {
    let ply = Ply::open(input)?;
    check_count(input, ply.count("vertex"))?;
    ply.read(|element, it| match element {
        "vertex" => take(Point {
            position: it.position,
            colour: it.colour.unwrap_or_default(),
            class: it.class,
        }),
        _ => Ok(()),
    })
}

/// The columns of a text that hold more than the position.
#[derive(Clone, Copy)]
struct Columns {
    colour: Option<[usize; 3]>,
    class: Option<usize>,
}

impl Columns {
    /// Finds the columns by the header. Without a header, colours follow the position. In seven
    /// columns they follow an intensity too, as they do in Leica's PTS.
    fn of(row: &Row) -> Self {
        let named =
            |names: &[&str]| row.names.iter().position(|name| names.contains(&name.as_str()));
        let colour = match [["r", "red", "rf"], ["g", "green", "gf"], ["b", "blue", "bf"]]
            .map(|it| named(&it))
        {
            [Some(red), Some(green), Some(blue)] => Some([red, green, blue]),
            _ if !row.names.is_empty() || row.fields.len() < 6 => None,
            _ if row.fields.len() == 7 => Some([4, 5, 6]),
            _ => Some([3, 4, 5]),
        };
        Self { colour, class: named(&["class", "classification"]) }
    }
}

fn text(input: Input<'_>, take: Take<'_>) -> Result<Option<String>, ImportError> {
    let (mut columns, mut warning, mut count) = (None, None, 0);
    for_each_point(input, |position, row| {
        let Columns { colour, class } = *columns.get_or_insert_with(|| {
            let columns = Columns::of(row);
            let is_guess = row.names.is_empty()
                && row.fields.len() > 6
                && !has_extension(input.path, &["pts"]);
            warning = columns.colour.filter(|_| is_guess).map(|[red, _, blue]| {
                format!(
                    "took columns {} to {} for colours; a header such as \"x y z r g b\" would say",
                    red + 1,
                    blue + 1
                )
            });
            columns
        });
        if let Some(gap) = row.gap(colour.into_iter().flatten().chain(class).max().unwrap_or(0)) {
            return Err(input.damaged(format!("column {} of line {} is empty", gap + 1, row.line)));
        }
        let value = |column: usize| {
            let fault = || {
                input.damaged(format!("line {} has no number in column {}", row.line, column + 1))
            };
            row.fields
                .get(column)
                .and_then(|field| number(field))
                .map(|it| it as f32)
                .ok_or_else(fault)
        };
        let colour = match colour {
            Some([red, green, blue]) => Vec3::new(value(red)?, value(green)?, value(blue)?),
            None => Vec3::ZERO,
        };
        count += 1;
        check_count(input, count)?;
        take(Point {
            position: position.into(),
            colour,
            class: class.map_or(Ok(0.0), value)? as u8,
        })?;
        Ok(true)
    })?;
    Ok(warning)
}
