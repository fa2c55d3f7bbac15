//! Pictures from a camera that holds still: one frame, an antialiased one, or the mean of many.

use farfield_profile::zone;
use farfield_renderer::{Camera, Picture, Purpose, STILL_FRAMES};
use farfield_storage::Srgb;
use glam::Vec3;

use crate::engine::Work;
use crate::{Engine, Error, FrameStats, Technique};

const CENTRES: Purpose = Purpose::Single([0.0; 2]);

impl Engine {
    /// Draws one frame through the pixels' centres, with no antialiasing and no fade, and reads it
    /// back. Frames not yet taken are dropped.
    pub fn snapshot(&mut self, camera: &Camera) -> Result<(Picture, FrameStats), Error> {
        self.capture(camera, CENTRES)
    }

    /// What a camera that holds still shows, antialiased unless that is off. Its distances and its
    /// counts are those of a frame through the pixels' centres.
    pub fn picture(&mut self, camera: &Camera) -> Result<(Picture, FrameStats), Error> {
        self.prime(camera)?;
        if !self.settings().shades_with(Technique::Antialiasing) {
            return self.snapshot(camera);
        }
        self.renderer.forget_history();
        let (mut picture, stats) = self.capture(camera, Purpose::Antialiased)?;
        for _ in 2..STILL_FRAMES {
            self.draw_still(camera, Purpose::Antialiased, true)?;
        }
        picture.colours = self.capture(camera, Purpose::Antialiased)?.0.colours;
        Ok((picture, stats))
    }

    /// Draws what antialiasing needs to have seen, if it is on, for the next frame to be whole.
    #[doc(hidden)]
    pub fn fill_history(&mut self, camera: &Camera) -> Result<(), Error> {
        let frames =
            if self.settings().shades_with(Technique::Antialiasing) { STILL_FRAMES } else { 0 };
        (0..frames).try_for_each(|_| self.draw_still(camera, Purpose::Antialiased, true))
    }

    /// Occlusion culling and kept shadows start from the frame before, so this draws one.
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
        purpose: Purpose,
        has_shadows: bool,
    ) -> Result<(), Error> {
        let work = Work::Still { purpose, has_shadows, is_captured: false };
        self.submit(camera, work, |_, _| Ok(())).map(drop)
    }

    /// A [`Self::picture`] whose colours are the mean, in linear light, of `samples` pictures. Its
    /// distances and its counts stay those of each pixel's centre.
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
            let sample = self.capture(camera, Purpose::Single(offset))?.0;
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

/// Points from a pixel's centre: a lattice with one in each of `count` columns and rows, so that
/// their mean is the centre, and an upright or a level edge is resolved in `count` steps.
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
