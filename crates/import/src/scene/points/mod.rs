//! Point clouds. The file is read twice: once for its box, and once to fill the blocks. No point is
//! kept, so memory follows the blocks.

mod read;

use std::sync::Arc;

use farfield_profile::zone;
use farfield_storage::{BlockPos, Cells, Chunk, MaterialId, MaterialTable, NodeKey, Srgb};
use glam::{UVec3, Vec3};
use rustc_hash::FxHashMap;

use self::read::Point;
use super::colour::{Palette, full_scale, of_shares, to_light, to_srgb};
use super::fit::{Extent, Fit, is_usable};
use super::morton;
use crate::folder::has_extension;
use crate::format::Format;
use crate::parts::Reader;
use crate::request::{Request, USE_REGION, counted};
use crate::{ImportError, Parts};

/// The bits of a block's Morton code that lie within its chunk.
const CHUNK_BITS: u32 = 15;
const CHUNKS_PER_PART: usize = 256;
/// A block's memory while the points are read, with the spare room of its growing hash table.
const BLOCK_BYTES: u64 = 88;
const POINTS_PER_CHECK: u64 = 1 << 14;
/// A closed surface has about 4 times as many blocks as cells of level 1, and dust about as many.
const DUST_RATIO: f64 = 2.0;
const CLOSED_RATIO: f64 = 3.0;
/// Colours by height, from the lowest to the highest, and the number of steps between them all.
const HEIGHT_COLOURS: [u32; 5] = [0x2f5d8a, 0x3f8f6b, 0xa8bd5c, 0xc99a5b, 0xf2eee6];
const HEIGHT_STEPS: f32 = 32.0;

/// Where the blocks' colours come from.
#[derive(Clone, Copy)]
enum Colouring {
    /// The points' own, in which this value is full brightness.
    Own(f32),
    Class,
    Height,
}

impl Colouring {
    /// `height` is the point's, as a share of the cloud's.
    fn light(self, point: &Point, height: f32) -> Vec3 {
        let hex = |rgb| to_light(Srgb::hex(rgb));
        match self {
            Self::Own(full) => to_light(of_shares(point.colour / full)),
            Self::Class => hex(match point.class {
                2 => 0x9c8461,            // ground
                3 => 0x8fb35a,            // low vegetation
                4 => 0x5f9645,            // medium vegetation
                5 => 0x38702f,            // high vegetation
                6 => 0xc0604a,            // building
                7 | 18 => 0xd040c0,       // noise
                9 => 0x3f76b0,            // water
                10 | 11 | 17 => 0x55565a, // rail, road and bridge
                13..=16 => 0xe0c040,      // wires and towers
                _ => 0xa8a8a8,
            }),
            Self::Height => {
                let along = (height * HEIGHT_STEPS).round() / HEIGHT_STEPS * 4.0;
                let below = (along as usize).min(3);
                hex(HEIGHT_COLOURS[below])
                    .lerp(hex(HEIGHT_COLOURS[below + 1]), along - below as f32)
            }
        }
    }
}

struct Cloud {
    /// Each block's Morton code and material, in order.
    blocks: Vec<(u64, MaterialId)>,
    /// Where each chunk's blocks start, and where the last one's end.
    starts: Vec<usize>,
    materials: MaterialTable,
}

pub(crate) fn parts(mut request: Request, format: Format) -> Result<Parts, ImportError> {
    let _zone = zone!("read points");
    if has_extension(request.path, &["xyz"]) && request.options.up.is_none() {
        let warning = "its points are not a regular grid, so they are a point cloud with Y up; for a survey, give --up z";
        request.warnings.push(warning.into());
    }
    let (extent, colouring) = survey(&mut request, format)?;
    let count = extent.count;
    let fit = extent.fit(&mut request, format);
    let mut colours = bin(&mut request, format, &fit, colouring, count)?;
    colours.sort_unstable_by_key(|(code, _)| *code);
    let mut palette = Palette::default();
    colours.iter().for_each(|(_, colour)| palette.add(*colour));
    let (materials, material) = palette.finish();
    let blocks =
        colours.into_iter().map(|(code, colour)| (code, material(colour).expect("it was added")));
    let blocks = Vec::from_iter(blocks);
    request.warnings.extend(dust_warning(&blocks, fit.resolution));
    let is_start = |&n: &usize| {
        n == 0 || n == blocks.len() || (blocks[n - 1].0 ^ blocks[n].0) >> CHUNK_BITS != 0
    };
    let starts = (0..=blocks.len()).filter(is_start).collect();
    Ok(Parts::new(request, Arc::new(Cloud { blocks, starts, materials })))
}

/// The first pass, which finds the points' extent and what can colour them.
fn survey(request: &mut Request, format: Format) -> Result<(Extent, Colouring), ImportError> {
    let (mut extent, mut unusable) = (Extent::new(), 0);
    let (mut darkest, mut brightest, mut has_classes) = (0.0_f32, 0.0_f32, false);
    let guess = read::for_each(request.input, format, &mut |point| {
        if is_usable(point.position) {
            extent.add(point.position)
        } else {
            unusable += 1
        }
        (darkest, brightest) =
            (darkest.min(point.colour.min_element()), brightest.max(point.colour.max_element()));
        // Classes 0 and 1 both mean unclassified.
        has_classes |= point.class > 1;
        Ok(())
    })?;
    if extent.count == 0 {
        return Err(request.unsupported("it has no points with a finite x, y and z"));
    } else if unusable > 0 {
        request.warnings.push(format!(
            "left out {} with a NaN or an infinite coordinate",
            counted(unusable, "point")
        ));
    }
    let ignored = "ignored the columns of colours, which have negative values and may be normals";
    request.warnings.extend(if darkest < 0.0 { Some(ignored.into()) } else { guess });
    let colouring = match () {
        () if darkest >= 0.0 && brightest > 0.0 => Colouring::Own(full_scale(brightest)),
        () if has_classes => Colouring::Class,
        () => Colouring::Height,
    };
    Ok((extent, colouring))
}

/// The second pass, which gives the Morton code of each block that holds points, and their mean colour.
fn bin(
    request: &mut Request,
    format: Format,
    fit: &Fit,
    colouring: Colouring,
    count: u64,
) -> Result<Vec<(u64, Srgb)>, ImportError> {
    let (input, options, advice) =
        (request.input, request.options, format!("lower --resolution, or {USE_REGION}"));
    let (mut means, mut done) = (FxHashMap::<u64, (Vec3, u32)>::default(), 0_u64);
    read::for_each(input, format, &mut |point| {
        if !is_usable(point.position) {
            return Ok(());
        } else if done.is_multiple_of(POINTS_PER_CHECK) {
            (request.progress)(done.min(count), count);
            input.check_memory((means.len() as u64 + POINTS_PER_CHECK) * BLOCK_BYTES, &advice)?;
        }
        done += 1;
        let place = fit.place(point.position);
        let block = place.as_uvec3().min(UVec3::splat(fit.resolution - 1));
        if options.wants(BlockPos(block.as_i64vec3()).locate(0).0.blocks()) {
            let light =
                colouring.light(&point, (f64::from(block.y) / fit.size_blocks.y.max(1.0)) as f32);
            let (mean, count) = means.entry(morton::encode(block)).or_default();
            *count += 1;
            *mean += (light - *mean) / *count as f32;
        }
        Ok(())
    })?;
    if done != count {
        return Err(ImportError::Changed(input.path.into()));
    }
    Ok(means.into_iter().map(|(code, (mean, _))| (code, to_srgb(mean))).collect())
}

/// Warns if the blocks lie apart, though they would form a surface at a lower resolution.
fn dust_warning(blocks: &[(u64, MaterialId)], resolution: u32) -> Option<String> {
    // Two consecutive blocks are in different cells up to the level of their highest differing bit.
    let mut cells = [1.0; 22];
    for [a, b] in blocks.array_windows() {
        cells[..=(a.0 ^ b.0).ilog2() as usize / 3].iter_mut().for_each(|count| *count += 1.0);
    }
    let closed = cells
        .array_windows()
        .position(|[fine, coarse]| fine / coarse >= CLOSED_RATIO && *coarse > 8.0)?;
    (cells[0] / cells[1] < DUST_RATIO).then(|| {
        format!(
            "at {resolution} blocks the points fall apart into dust, which vanishes at a distance; --resolution {} would close the gaps",
            resolution >> closed
        )
    })
}

impl Reader for Arc<Cloud> {
    fn tiles(&self) -> u64 {
        self.starts.len() as u64 - 1
    }

    fn read(
        &mut self,
        request: &Request,
        done: u64,
    ) -> Result<(u64, Vec<(NodeKey, Chunk)>), ImportError> {
        let (cloud, tiles) =
            (Arc::clone(self), (done as usize..self.starts.len() - 1).take(CHUNKS_PER_PART));
        let chunks = request.map(tiles, move |tile| {
            let locate = |code| BlockPos(morton::decode(code).as_i64vec3()).locate(0);
            let (blocks, mut cells) =
                (&cloud.blocks[cloud.starts[tile]..cloud.starts[tile + 1]], Cells::default());
            blocks.iter().for_each(|&(code, material)| cells[locate(code).1] = material);
            (locate(blocks[0].0).0, Chunk::pack(&cells, &cloud.materials, 0))
        })?;
        Ok((chunks.len() as u64, chunks))
    }

    fn materials(&self) -> &MaterialTable {
        &self.materials
    }
}
