//! The error of a picture against the reference picture of its view.

use std::collections::BTreeMap;
use std::path::Path;

use farfield_engine::output::write_png;
use farfield_engine::{Error, Picture};
use farfield_profile::zone;
use nv_flip::{FlipImageFloat, FlipImageRgb8};
use serde::{Deserialize, Serialize};

use crate::flicker::FlickerShare;
use crate::reference::Reference;
use crate::statistics::{Percentiles, mean, share};

/// FLIP's default viewing condition: a 4K screen 0.7 m wide, seen from 0.7 m.
const PIXELS_PER_DEGREE: f32 = nv_flip::DEFAULT_PIXELS_PER_DEGREE;

/// How a reference was drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ReferenceKind {
    /// With quads and shadow maps, as in all results that do not name their kind.
    #[default]
    Rasterised,
    /// With rays from the eye and rays to the sun.
    RayMarched,
}

/// The errors of one picture. Most optional fields are optional because older results lack them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quality {
    #[serde(default)]
    pub(crate) reference_kind: ReferenceKind,
    pub(crate) reference_lod_pixels: f64,
    pub(crate) reference_lod_pixels_achieved: f64,
    /// The mean of |distance − reference| / reference, where both pictures show a surface.
    pub(crate) depth_error_mean: f64,
    pub(crate) depth_error_p99: f64,
    /// The share of pixels where only one of the two pictures shows a surface.
    pub(crate) silhouette_error_share: f64,
    /// The root mean square error over all channels, in sRGB steps from 0 to 255.
    pub(crate) pixel_rmse: f64,
    /// The peak signal-to-noise ratio, or `None` if the colours are identical.
    pub(crate) psnr_db: Option<f64>,
    pub(crate) flip: Option<f64>,
    /// The mean FLIP over the pixels where either picture shows a surface.
    pub(crate) flip_ground: Option<f64>,
    /// `flip_ground` of the last frame as it was drawn in motion, if the path ends at the
    /// reference's camera.
    pub(crate) flip_ground_in_motion: Option<f64>,
    /// The mean `flip_ground` of the frames that `--quality-every` chose.
    pub(crate) flip_ground_over_frames: Option<f64>,
    /// `flip_ground` of a reference with cells twice as wide, against the reference.
    pub(crate) reference_flip: Option<f64>,
    /// Every reference that the run drew, by the hash of its inputs.
    #[serde(default)]
    pub(crate) reference_files: BTreeMap<String, String>,
    pub(crate) flicker_share: Option<FlickerShare>,
    pub(crate) reference: Option<String>,
    /// A hash of the reference picture's inputs. Runs with the same hash share one reference.
    pub(crate) reference_hash: Option<String>,
    pub(crate) error_map: Option<String>,
}

fn flip_map(picture: &Picture, reference: &Picture) -> FlipImageFloat {
    let _zone = zone!("FLIP");
    let image = |picture: &Picture| {
        FlipImageRgb8::with_data(picture.size[0], picture.size[1], picture.colours.as_flattened())
    };
    nv_flip::flip(image(reference), image(picture), PIXELS_PER_DEGREE)
}

fn ground_mean(flips: &[f64], picture: &Picture, reference: &Picture) -> f64 {
    let depths = picture.distances.iter().zip(&reference.distances);
    mean(
        flips
            .iter()
            .zip(depths)
            .filter(|(_, (a, b))| a.is_finite() || b.is_finite())
            .map(|(flip, _)| *flip),
    )
}

/// The mean FLIP over the pixels where either picture shows a surface.
pub(crate) fn flip_ground(picture: &Picture, reference: &Picture) -> f64 {
    let flips = Vec::from_iter(flip_map(picture, reference).to_vec().into_iter().map(f64::from));
    ground_mean(&flips, picture, reference)
}

impl Quality {
    /// Measures `picture` against the reference, and writes its FLIP map to `error_map` in
    /// `folder`.
    pub(crate) fn of(
        picture: &Picture,
        truth: Reference,
        folder: &Path,
        error_map: String,
    ) -> Result<Self, Error> {
        let (_zone, reference) = (zone!("quality"), &truth.picture);
        let map = flip_map(picture, reference);
        let mut shown = picture.clone();
        shown.colours = map.apply_color_lut(&nv_flip::magma_lut()).to_vec().as_chunks().0.into();
        write_png(&folder.join(&error_map), &shown)?;

        let depths = || picture.distances.iter().zip(&reference.distances);
        let flips = Vec::from_iter(map.to_vec().into_iter().map(f64::from));
        let both = depths().filter(|(a, b)| a.is_finite() && b.is_finite());
        let errors = Vec::from_iter(both.map(|(a, b)| f64::from((a - b).abs() / b)));
        let channels = picture.colours.as_flattened().iter().zip(reference.colours.as_flattened());
        let pixel_rmse = mean(channels.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2))).sqrt();
        Ok(Self {
            reference_kind: ReferenceKind::RayMarched,
            reference_lod_pixels: truth.lod_pixels,
            reference_lod_pixels_achieved: truth.lod_pixels_achieved,
            depth_error_mean: mean(errors.iter().copied()),
            depth_error_p99: Percentiles::of(errors).map_or(0.0, |errors| errors.p99),
            silhouette_error_share: share(depths().map(|(a, b)| a.is_finite() != b.is_finite())),
            pixel_rmse,
            psnr_db: (pixel_rmse > 0.0).then(|| 20.0 * (255.0 / pixel_rmse).log10()),
            flip: Some(mean(flips.iter().copied())),
            flip_ground: Some(ground_mean(&flips, picture, reference)),
            flip_ground_in_motion: None,
            flip_ground_over_frames: None,
            reference_flip: Some(truth.flip),
            reference_files: BTreeMap::new(),
            flicker_share: None,
            reference: Some(truth.file),
            reference_hash: Some(truth.hash),
            error_map: Some(error_map),
        })
    }

    /// Warns if the reference's own error is over half of the error that was measured against it.
    pub(crate) fn uncertainty_warning(&self) -> Option<String> {
        let (own, measured) = self.reference_flip.zip(self.flip_ground)?;
        (own > measured / 2.0).then(|| {
            format!(
                "the reference for quality is uncertain: it is {own:.3} FLIP from one with cells twice as \
                 wide, which is over half of the {measured:.3} measured. Lower --quality"
            )
        })
    }

    /// Warns unless the reference has full detail, or cells at most about half as wide as the
    /// run's.
    pub(crate) fn coarseness_warning(&self, run_cell_pixels: f64) -> Option<String> {
        let reached = self.reference_lod_pixels_achieved;
        let remedy = match reached > self.reference_lod_pixels {
            true => "memory ran short, so lower --size or --distance",
            false => "lower --quality",
        };
        (reached > 0.55 * run_cell_pixels).then(|| {
            format!(
                "the reference for quality is too coarse to judge by, with cells of {reached:.2} \
                 pixels against the run's {run_cell_pixels:.2}: {remedy}"
            )
        })
    }
}
