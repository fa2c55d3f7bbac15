//! The reference picture of a view: a supersampled, finely detailed picture that does not depend on
//! a run's techniques. Reports call it the truth. It is ray-marched, so it shares neither culling nor
//! shadow maps with the rasteriser that it judges.

use std::collections::BTreeMap;
use std::path::Path;

use farfield_engine::output::{write_npy, write_png};
use farfield_engine::{Camera, DrawMode, Engine, Error, Picture, Technique, ViewOptions};
use farfield_options::{OptionSet, tags};
use farfield_profile::zone;
use farfield_storage::BlockBox;

use crate::options::is_tagged;
use crate::pictures::{read_npy, read_png};
use crate::quality::{Quality, flip_ground};
use crate::setup::Setup;
use crate::storm::EditStorm;

const SAMPLES: u32 = 16;

/// The reference for a run's picture.
pub(crate) struct Reference {
    pub(crate) picture: Picture,
    pub(crate) lod_pixels: f64,
    pub(crate) lod_pixels_achieved: f64,
    /// The error of a reference with cells twice as wide, against this one.
    pub(crate) flip: f64,
    /// The PNG's path within the results' folder. The depths are beside it, as `.npy`.
    pub(crate) file: String,
    /// A hash of everything that the picture depends on.
    pub(crate) hash: String,
}

/// What a reference shows: the view from a camera, after some edits.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) camera: Camera,
    pub(crate) edits: &'a [Vec<BlockBox>],
}

/// Draws a run's references, or reads those that earlier runs have drawn.
pub(crate) struct References<'a> {
    setup: &'a Setup,
    lod_pixels: f64,
    folder: &'a Path,
    earlier: &'a [Quality],
    /// The files that this run has drawn, by their hashes.
    pub(crate) drawn: BTreeMap<String, String>,
    studio: Option<Studio>,
}

/// The engine that draws references, which is made when the first is needed.
struct Studio {
    setup: Setup,
    engine: Engine,
    storm: Option<EditStorm>,
    /// How many frames' edits the engine's world has.
    edited_frames: usize,
}

impl<'a> References<'a> {
    pub(crate) fn new(
        setup: &'a Setup,
        lod_pixels: f64,
        folder: &'a Path,
        earlier: &'a [Quality],
    ) -> Self {
        Self { setup, lod_pixels, folder, earlier, drawn: BTreeMap::new(), studio: None }
    }

    /// The reference for the run's `picture`. A new one is written to `file`.
    pub(crate) fn of_picture(
        &mut self,
        picture: &Picture,
        subject: Subject<'_>,
        file: String,
    ) -> Result<Reference, Error> {
        let (lod_pixels, hash) = (self.lod_pixels, self.hash(subject)?);
        let reuse = |kept: &Quality| {
            let file =
                kept.reference.clone().filter(|_| kept.reference_hash.as_ref() == Some(&hash))?;
            let (picture, flip) = (self.read(&file, picture)?, kept.reference_flip?);
            let (lod_pixels_achieved, hash) = (kept.reference_lod_pixels_achieved, hash.clone());
            Some(Reference { picture, lod_pixels, lod_pixels_achieved, flip, file, hash })
        };
        if let Some(reference) = self.earlier.iter().find_map(reuse) {
            return Ok(reference);
        }
        let coarser_pixels = (2.0 * lod_pixels).min(*farfield_options::text::LOD_PIXELS.end());
        let coarser = (lod_pixels > 0.0).then(|| self.draw(subject, coarser_pixels)).transpose()?;
        let (picture, lod_pixels_achieved) = self.draw(subject, lod_pixels)?;
        let flip = coarser.map_or(0.0, |(coarser, _)| flip_ground(&coarser, &picture));
        self.keep(&picture, &hash, &file)?;
        Ok(Reference { picture, lod_pixels, lod_pixels_achieved, flip, file, hash })
    }

    /// The reference for one `frame` of the run. A new one is written to `file`.
    pub(crate) fn of_frame(
        &mut self,
        frame: &Picture,
        subject: Subject<'_>,
        file: &str,
    ) -> Result<Picture, Error> {
        let hash = self.hash(subject)?;
        let earlier = self.earlier.iter().map(|quality| &quality.reference_files);
        let read = |files: &BTreeMap<_, String>| self.read(files.get(&hash)?, frame);
        if let Some(picture) = earlier.chain([&self.drawn]).find_map(read) {
            return Ok(picture);
        }
        let picture = self.draw(subject, self.lod_pixels)?.0;
        self.keep(&picture, &hash, file).map(|()| picture)
    }

    /// The reference's view options: the run's scene and look, ray-marched, with smoothing and visibility off, with
    /// no hysteresis, and with every other option at its default.
    fn view(&self, camera: &Camera, lod_pixels: f64) -> Result<ViewOptions, Error> {
        let mut view = ViewOptions::default();
        for (name, text) in self.setup.settings.options(camera).entries() {
            if is_tagged(name, tags::SCENE) || is_tagged(name, tags::LOOK) {
                view.set(name, &text).map_err(Error::Usage)?;
            }
        }
        (view.lod_pixels, view.hysteresis) = (Some(lod_pixels), Some(0.0));
        view.draw = Some(DrawMode::RayMarch);
        view.off = Some([Technique::Smoothing, Technique::Visibility].into_iter().collect());
        Ok(view)
    }

    fn hash(&self, Subject { camera, edits }: Subject<'_>) -> Result<String, Error> {
        let view = self.view(&camera, self.lod_pixels)?;
        let inputs = format!("{:?}", (view.entries(), self.setup.identity(), edits));
        Ok(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(inputs.as_bytes())))
    }

    /// Reads a reference back, unless it is missing or is not of the size of `like`.
    fn read(&self, file: &str, like: &Picture) -> Option<Picture> {
        let (path, mut picture) = (self.folder.join(file), like.clone());
        (picture.size, picture.colours) = read_png(&path).ok()?;
        picture.distances = read_npy(&path.with_extension("npy")).ok()?;
        (picture.size == like.size && picture.distances.len() == like.distances.len())
            .then_some(picture)
    }

    fn keep(&mut self, picture: &Picture, hash: &str, file: &str) -> Result<(), Error> {
        let path = self.folder.join(file);
        let folder = path.parent().unwrap_or(self.folder);
        std::fs::create_dir_all(folder).map_err(farfield_files::OutputError::at(folder))?;
        write_png(&path, picture)?;
        write_npy(&path.with_extension("npy"), picture)?;
        self.drawn.insert(hash.into(), file.into());
        Ok(())
    }

    /// Draws a reference, and returns it with the pixel target that it reached.
    fn draw(
        &mut self,
        Subject { camera, edits }: Subject<'_>,
        lod_pixels: f64,
    ) -> Result<(Picture, f64), Error> {
        let (_zone, view) = (zone!("reference picture"), self.view(&camera, lod_pixels)?);
        let resolve =
            |setup: &Setup| view.resolve(&*setup.source, setup.gpu.adapter()).map(|it| it.1);
        // Edits cannot be taken back, so an earlier frame needs a new engine.
        let studio = match self.studio.take().filter(|studio| studio.edited_frames <= edits.len()) {
            Some(studio) => self.studio.insert(studio),
            None => {
                let setup = self.setup.for_reference()?;
                let (engine, storm) = setup.engine(resolve(&setup)?)?;
                self.studio.insert(Studio { setup, engine, storm, edited_frames: 0 })
            }
        };
        let mut settings = studio.engine.settings().clone();
        settings.lod_pixels = lod_pixels;
        studio.engine.set_settings(settings)?;
        let cubes = edits[std::mem::replace(&mut studio.edited_frames, edits.len())..].concat();
        studio.storm.as_mut().map(|storm| storm.apply(&cubes, &mut studio.engine)).transpose()?;
        let lod_pixels_achieved = studio.engine.settle(&camera, |_| {})?.lod_pixels_achieved;
        let picture = studio.engine.sampled_picture(&camera, SAMPLES)?.0;
        studio.setup.gpu.check_validation()?;
        Ok((picture, lod_pixels_achieved))
    }
}
