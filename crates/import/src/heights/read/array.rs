//! A NumPy array of two dimensions as a heightmap, indexed [z, x].

use glam::IVec2;

use super::header::{Converter, Header};
use super::{Raster, Rows, Samples};
use crate::ImportError;
use crate::heights::grid::{VOID, steps};
use crate::input::Input;
use crate::request::counted;
use crate::scene::array::{self, Array};

pub(super) fn describe(input: Input<'_>) -> Result<Raster, ImportError> {
    let shape = array::Header::read(input)?.shape;
    let size = IVec2::new(shape[1] as i32, shape[0] as i32);
    let read = Box::new(move |input: Input<'_>, converter: &mut Converter, rows: Rows<'_>| {
        let mut array = Array::open(input)?;
        if array.header.shape != shape {
            return Err(ImportError::Changed(input.path.into()));
        }
        let (mut negative, mut voids) = (0, 0);
        for (row, elements) in array.rows(input)?.chunks(shape[1]).enumerate() {
            let heights = elements.iter().map(|bits| match steps(array.header.number(*bits)) {
                VOID => {
                    voids += 1;
                    VOID
                }
                height => {
                    negative += u64::from(height < 0);
                    height.max(0)
                }
            });
            rows(row, &Vec::from_iter(heights))?;
        }
        for (count, fate) in
            [(negative, "below 0 as 0"), (voids, "of NaN or beyond 4 million as no data")]
        {
            converter
                .warnings
                .extend((count > 0).then(|| format!("took {} {fate}", counted(count, "height"))));
        }
        Ok(())
    });
    Ok(Raster { size, samples: Samples::Grey, header: Header::default(), values: None, read })
}
