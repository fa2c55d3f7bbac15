//! How far a picture is from the truth of its view.

use std::path::Path;

use farfield_engine::output::write_png;
use farfield_engine::{Error, Picture};
use farfield_profile::zone;
use nv_flip::{FlipImageFloat, FlipImageRgb8};
use serde::{Deserialize, Serialize};

use crate::flicker::FlickerShare;
use crate::statistics::{Percentiles, mean, share};
use crate::truth::Truth;

/// A 4K screen that is 0.7 m wide, seen from as far. It is FLIP's own default.
const PIXELS_PER_DEGREE: f32 = nv_flip::DEFAULT_PIXELS_PER_DEGREE;

/// The fields that may be `None` are those that release fdd6234 did not write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quality {
    pub(crate) reference_lod_pixels: f64,
    pub(crate) reference_lod_pixels_achieved: f64,
    /// |distance − reference| / reference, where both show a surface.
    pub(crate) depth_error_mean: f64,
    pub(crate) depth_error_p99: f64,
    /// The pixels where only one of the two shows a surface.
    pub(crate) silhouette_error_share: f64,
    /// Over all channels, in sRGB steps from 0 to 255.
    pub(crate) pixel_rmse: f64,
    /// `None` if the colours are the same.
    pub(crate) psnr_db: Option<f64>,
    pub(crate) flip: Option<f64>,
    /// Over the pixels where either picture shows a surface.
    pub(crate) flip_ground: Option<f64>,
    /// The same of a moving path's last frame as it was drawn, if the truth is of that view.
    pub(crate) flip_ground_in_motion: Option<f64>,
    pub(crate) flicker_share: Option<FlickerShare>,
    pub(crate) reference: Option<String>,
    /// Runs with the same hash have the same truth.
    pub(crate) reference_hash: Option<String>,
    pub(crate) error_map: Option<String>,
}

fn flip_map(picture: &Picture, reference: &Picture) -> FlipImageFloat {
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
    /// Also writes the map of its FLIP, as `error_map` in `folder`.
    pub(crate) fn of(
        picture: &Picture,
        truth: Truth,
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
            flicker_share: None,
            reference: Some(truth.file),
            reference_hash: Some(truth.hash),
            error_map: Some(error_map),
        })
    }

    /// Says so unless the reference is full detail, or has cells half as wide as the run's.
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
