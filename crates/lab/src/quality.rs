//! How far a picture is from a finer one of the same view.

use farfield_engine::Picture;
use serde::{Deserialize, Serialize};

use crate::statistics::{Percentiles, mean, share};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
}

impl Quality {
    pub(crate) fn of(picture: &Picture, reference: &Picture, [asked, achieved]: [f64; 2]) -> Self {
        let depths = || picture.distances.iter().zip(&reference.distances);
        let both = depths().filter(|(a, b)| a.is_finite() && b.is_finite());
        let errors = Vec::from_iter(both.map(|(a, b)| f64::from((a - b).abs() / b)));
        let channels = picture.colours.as_flattened().iter().zip(reference.colours.as_flattened());
        let pixel_rmse = mean(channels.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2))).sqrt();
        Self {
            reference_lod_pixels: asked,
            reference_lod_pixels_achieved: achieved,
            depth_error_mean: mean(errors.iter().copied()),
            depth_error_p99: Percentiles::of(errors).map_or(0.0, |errors| errors.p99),
            silhouette_error_share: share(depths().map(|(a, b)| a.is_finite() != b.is_finite())),
            pixel_rmse,
            psnr_db: (pixel_rmse > 0.0).then(|| 20.0 * (255.0 / pixel_rmse).log10()),
        }
    }
}
