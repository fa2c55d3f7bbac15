//! Compares coarse pictures with a finer reference of the same view. Any feature that is several
//! pixels wide must appear, at about the right place and in about the right colour.

use std::sync::Arc;

use farfield_engine::{Engine, Error, LodMetric, Picture, View};
use farfield_storage::{
    BlockBox, Class, Fill, MaterialTable, Node, NodeKey, SourceError, Srgb, VoxelSource,
};
use glam::{UVec2, Vec3};

use crate::verifier::pixels;
use crate::{Check, Finding, Verifier, close_up};

/// The pixel target of the coarse pictures.
const CELL_PIXELS: f64 = 2.0;
/// A coarse pixel may show whatever the reference has within this many pixels.
const MARGIN_PIXELS: u32 = 3;
/// A coarse pixel's depth may lie this many cells outside the reference's range within the margin.
const DEPTH_CELLS: f64 = 3.0;
/// Colours are averaged over squares of this many pixels a side, and compared channel by channel.
const SQUARE_PIXELS: u32 = 12;
const COLOUR_TOLERANCE: f32 = 0.2;
const ERRORS_PER_10_000: u64 = 10;
/// A world that is no wider than this has a reference at full detail.
const WHOLE_BLOCKS: i64 = 1024;
/// Liquids are drawn in this marker colour, so that their pixels can be recognised.
const LIQUID: [u8; 3] = [0xff, 0x01, 0xfd];

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let mut settings = verifier.settings.clone();
    let is_small =
        verifier.source.bounds().is_some_and(|bounds| bounds.size().max_element() <= WHOLE_BLOCKS);
    // The reference is at least four times as fine as any picture that it judges.
    let (reference_pixels, shrinkings) =
        if is_small { (0.0, &[1, 2, 4][..]) } else { (CELL_PIXELS, &[4][..]) };
    let size = settings.size.map(|side| side.next_multiple_of(4));
    // From inside rock the camera sees seam caps, whose positions depend on where levels meet.
    let Some(camera) = close_up::out_of_rock(verifier, size) else {
        return Ok(Finding::skipped(Check::Levels, "the eye is deep in rock: raise --camera"));
    };
    (settings.view, settings.size, settings.lod_pixels) = (View::Albedo, size, reference_pixels);
    (settings.lod_metric, settings.hysteresis) = (LodMetric::Width, 0.0);
    let source = Arc::new(Marked::new(&verifier.source));
    let mut engine = Engine::new(&verifier.gpu, &verifier.pool, source, settings.clone())?;
    if engine.settle(&camera, |_| {})?.lod_pixels_achieved > reference_pixels {
        return Ok(Finding::skipped(
            Check::Levels,
            "the finer picture does not fit: raise --memory-budget",
        ));
    }
    let (reference, mut finding) = (engine.snapshot(&camera)?.0, Finding::new(Check::Levels));
    for &shrinking in shrinkings {
        (settings.size, settings.lod_pixels) = (size.map(|side| side / shrinking), CELL_PIXELS);
        engine.set_settings(settings.clone())?;
        engine.settle(&camera, |_| {})?;
        let (picture, stats) = engine.snapshot(&camera)?;
        if stats.levels.iter().any(|level| level.level > 0 && level.pixels > 0) {
            let cell_share = CELL_PIXELS / camera.focal_pixels(picture.size);
            let pair = Pair { picture: &picture, reference: &reference, shrinking };
            pair.compare(cell_share as f32, 0.8 * settings.distance_blocks as f32, &mut finding);
        }
    }
    finding.allowed = finding.compared * ERRORS_PER_10_000 / 10_000;
    Ok(finding.or_skipped("no coarse level is in view"))
}

struct Pair<'a> {
    picture: &'a Picture,
    reference: &'a Picture,
    /// The reference's width divided by the picture's.
    shrinking: u32,
}

/// The distances and colours in a rectangle of a picture, clipped to the picture.
fn within(
    picture: &Picture,
    [low, high]: [UVec2; 2],
) -> impl Iterator<Item = (f32, [u8; 3])> + Clone {
    let high = high.min(picture.size.into());
    let places =
        (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| y * picture.size[0] + x));
    places.map(|n| (picture.distances[n as usize], picture.colours[n as usize]))
}

impl Pair<'_> {
    /// Counts the mismatches. `cell_share` is a cell's width divided by its distance. Pixels beyond
    /// `reach_blocks` are not judged, since their nodes may be out of range.
    fn compare(&self, cell_share: f32, reach_blocks: f32, finding: &mut Finding) {
        let [width, height] = self.picture.size;
        for (pixel, (&got, &colour)) in
            pixels(self.picture.size).zip(self.picture.distances.iter().zip(&self.picture.colours))
        {
            let at = UVec2::from(pixel);
            let corners = [at.saturating_sub(UVec2::splat(MARGIN_PIXELS)), at + MARGIN_PIXELS + 1];
            let around = within(self.reference, corners.map(|corner| corner * self.shrinking));
            let [nearest, farthest] =
                around.clone().fold([f32::INFINITY, 0.0_f32], |[near, far], (blocks, _)| {
                    [near.min(blocks), far.max(blocks)]
                });
            // Skip the picture's border, where the margin reaches outside the reference.
            let is_inside =
                at.min_element() >= MARGIN_PIXELS && corners[1].cmple([width, height].into()).all();
            if !is_inside || (nearest.min(got) > reach_blocks && colour != LIQUID) {
                continue;
            }
            let slack = 1.0 + DEPTH_CELLS as f32 * cell_share;
            let fault = match (around.clone().all(|(_, own)| own == LIQUID), colour == LIQUID) {
                (true, false) if nearest < reach_blocks => {
                    Some("is dry in the midst of water".into())
                }
                // Skip the depth of liquid pixels, because a coarse bed is not at the true bed's
                // depth.
                (true, _) | (_, true) => None,
                _ if got.min(reach_blocks) > slack * farthest => {
                    Some(format!("sees past a surface at {farthest:.0}, to {got:.0}"))
                }
                _ if slack * got < nearest.min(reach_blocks) => Some(format!(
                    "shows a surface at {got:.0}, where the nearest is at {nearest:.0}"
                )),
                _ => self.colour_fault(at / SQUARE_PIXELS * SQUARE_PIXELS, reach_blocks),
            };
            finding
                .count(fault.map(|fault| format!("pixel {pixel:?} of {width}x{height} {fault}")));
        }
    }

    /// Compares the mean colours of the square at `corner`, if it is all dry ground in both
    /// pictures.
    fn colour_fault(&self, corner: UVec2, reach_blocks: f32) -> Option<String> {
        let mean = |picture, scale: u32| {
            let square =
                within(picture, [corner, corner + SQUARE_PIXELS].map(|corner| corner * scale));
            let light = |(blocks, colour): (f32, [u8; 3])| {
                (blocks < reach_blocks && colour != LIQUID)
                    .then(|| Vec3::from(Srgb(colour).to_linear()))
            };
            Some(square.map(light).sum::<Option<Vec3>>()? / (SQUARE_PIXELS * scale).pow(2) as f32)
        };
        let (got, right) = (mean(self.picture, 1)?, mean(self.reference, self.shrinking)?);
        (!got.abs_diff_eq(right, COLOUR_TOLERANCE))
            .then(|| format!("is among colours of {got:.2}, for {right:.2}"))
    }
}

/// A world whose liquids all have one flat colour.
struct Marked {
    source: Arc<dyn VoxelSource>,
    materials: MaterialTable,
}

impl Marked {
    fn new(source: &Arc<dyn VoxelSource>) -> Self {
        let mut materials = MaterialTable::default();
        for (id, material) in source.materials().iter() {
            let mut material = material.clone();
            if material.class == Class::Liquid {
                // The material is renamed so that no texture list matches it.
                (material.name, material.colour, material.texture) =
                    (format!("marked liquid {}", id.0), Srgb(LIQUID), None);
            }
            materials.add(material).expect("there are as many as before");
        }
        Self { source: Arc::clone(source), materials }
    }
}

impl VoxelSource for Marked {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        self.source.bounds()
    }

    fn fill(&self, key: NodeKey) -> Fill {
        self.source.fill(key)
    }

    fn node(&self, key: NodeKey) -> Node {
        self.source.node(key)
    }

    fn check(&self) -> Result<(), SourceError> {
        self.source.check()
    }

    fn resident_bytes(&self) -> usize {
        self.source.resident_bytes()
    }
}
