//! Pictures that are read back: one frame, an antialiased still, or the mean of many samples.

use farfield_profile::zone;
use farfield_renderer::{Picture, Sampling};
use farfield_storage::Srgb;
use farfield_view::Camera;
use glam::Vec3;

use crate::drawing::Shot;
use crate::{Engine, Error, FrameStats, Technique};

const CENTRES: Sampling = Sampling::Single([0.0; 2]);

impl Engine {
    /// Draws one frame through the pixels' centres, with no antialiasing and no fade, and reads it
    /// back. The statistics of earlier frames that have not been taken are dropped.
    pub fn snapshot(&mut self, camera: &Camera) -> Result<(Picture, FrameStats), Error> {
        self.capture(camera, CENTRES)
    }

    /// A [`Self::snapshot`] through the points that lie `offset_pixels` from the pixels' centres.
    pub fn offset_snapshot(
        &mut self,
        camera: &Camera,
        offset_pixels: [f64; 2],
    ) -> Result<Picture, Error> {
        Ok(self.capture(camera, Sampling::Single(offset_pixels))?.0)
    }

    /// The picture from a still camera, antialiased unless that is off. The counts are those of
    /// its last frame. The distances, and the pixels of each level, are those of the pixels' centres.
    pub fn picture(&mut self, camera: &Camera) -> Result<(Picture, FrameStats), Error> {
        self.prime(camera)?;
        if !self.settings().shades_with(Technique::Antialiasing) {
            return self.snapshot(camera);
        }
        self.drawing.renderer.forget_history();
        let (centres, first) = self.capture(camera, Sampling::Temporal)?;
        for _ in 2..self.drawing.renderer.still_frames() {
            self.draw_still(camera, Sampling::Temporal, true)?;
        }
        let (mut picture, mut stats) = self.capture(camera, Sampling::Temporal)?;
        picture.distances = centres.distances;
        stats
            .levels
            .iter_mut()
            .zip(first.levels)
            .for_each(|(last, first)| last.pixels = first.pixels);
        Ok((picture, stats))
    }

    /// Fills the history of temporal antialiasing afresh, if that is on. The next frame is then
    /// converged, and its jitter does not depend on how many frames came before.
    pub fn fill_history(&mut self, camera: &Camera) -> Result<(), Error> {
        self.drawing.renderer.forget_history();
        let frames = if self.settings().shades_with(Technique::Antialiasing) {
            self.drawing.renderer.still_frames()
        } else {
            0
        };
        (0..frames).try_for_each(|_| self.draw_still(camera, Sampling::Temporal, true))
    }

    /// Draws one frame, because occlusion culling and the shadow cache start from the previous one.
    fn prime(&mut self, camera: &Camera) -> Result<(), Error> {
        let settings = self.settings();
        let keeps_shadows =
            settings.shades_with(Technique::Shadows) && settings.uses(Technique::ShadowCache);
        if keeps_shadows || settings.uses(Technique::Occlusion) {
            self.draw_still(camera, CENTRES, keeps_shadows)?;
        }
        Ok(())
    }

    fn draw_still(
        &mut self,
        camera: &Camera,
        sampling: Sampling,
        has_shadows: bool,
    ) -> Result<(), Error> {
        self.frame(camera, Shot { has_shadows, ..Shot::still(sampling) }, |_, _| Ok(()))
    }

    fn capture(
        &mut self,
        camera: &Camera,
        sampling: Sampling,
    ) -> Result<(Picture, FrameStats), Error> {
        let shot = Shot { counts_pixels: true, ..Shot::still(sampling) };
        let capture =
            self.frame(camera, shot, |recorder, renderer| renderer.capture(recorder, *camera))?;
        self.flush()?;
        let stats = self.collector.finished.drain(..).next_back().expect("a frame was just drawn");
        let _zone = zone!("unpack picture");
        Ok((capture.picture(), stats))
    }

    /// Reads back the last frame as it was drawn, if there is one. The distances are those of the
    /// pixels' centres, with nothing fading.
    pub fn last_picture(&mut self) -> Result<Option<Picture>, Error> {
        let Some(camera) = self.drawing.last_camera else { return Ok(None) };
        self.flush()?;
        let mut recorder = self.frames.begin()?;
        let settings = &self.settings;
        if settings.shades_with(Technique::Antialiasing) || settings.shades_with(Technique::Fade) {
            self.drawing.draw(
                &mut recorder,
                &mut self.streaming,
                settings,
                &camera,
                Shot::depths(),
            )?;
        }
        let capture = self.drawing.renderer.capture(&mut recorder, camera);
        recorder.submit()?;
        self.flush()?;
        Ok(Some(capture?.picture()))
    }

    /// A [`Self::picture`] whose colours are the mean, in linear light, of `samples` pictures. The
    /// distances and the counts stay those of each pixel's centre.
    pub fn sampled_picture(
        &mut self,
        camera: &Camera,
        samples: u32,
    ) -> Result<(Picture, FrameStats), Error> {
        let _zone = zone!("sampled picture");
        if samples < 2 {
            return self.picture(camera);
        }
        self.prime(camera)?;
        let (mut picture, stats) = self.snapshot(camera)?;
        let mut sums = vec![Vec3::ZERO; picture.colours.len()];
        for offset in offsets(samples) {
            let sample = self.capture(camera, Sampling::Single(offset))?.0;
            for (sum, colour) in sums.iter_mut().zip(sample.colours) {
                *sum += Vec3::from(Srgb(colour).to_linear());
            }
        }
        for (colour, sum) in picture.colours.iter_mut().zip(sums) {
            *colour =
                sum.to_array().map(|sum| (255.0 * to_srgb(sum / samples as f32)).round() as u8);
        }
        Ok((picture, stats))
    }
}

/// Sample offsets from a pixel's centre, in an N-rooks lattice: one sample in each of `count` columns
/// and rows. Their mean is the centre, and a vertical or horizontal edge is resolved in `count` steps.
fn offsets(count: u32) -> impl Iterator<Item = [f64; 2]> {
    let nearest_pair = |step: u32| {
        let wrapped = |n: u32| n.min(count - n).pow(2);
        let is_in_a_row = |n: u32| (n * step).is_multiple_of(count);
        let apart =
            |n: u32| if is_in_a_row(n) { 0 } else { wrapped(n) + wrapped(n * step % count) };
        (1..count).map(apart).min()
    };
    let step = (1..count).max_by_key(|&step| nearest_pair(step)).unwrap_or(1);
    let centred = move |n: u32| (f64::from(n) + 0.5) / f64::from(count) - 0.5;
    (0..count).map(move |n| [centred(n), centred(n * step % count)])
}

fn to_srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_count_of_samples_has_one_in_each_row_and_column() {
        for (count, axis) in (1..=256).flat_map(|count| [(count, 0), (count, 1)]) {
            let place = |offset: [f64; 2]| ((offset[axis] + 0.5) * f64::from(count)) as u32;
            let mut places = Vec::from_iter(offsets(count).map(place));
            places.sort();
            assert!(places.into_iter().eq(0..count), "{count}");
        }
    }
}
