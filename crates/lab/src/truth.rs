//! The truth of a view: what its blocks would look like, whatever techniques a run uses.

use std::path::Path;

use farfield_engine::output::{write_npy, write_png};
use farfield_engine::{Camera, Error, Picture, Technique, ViewOptions};
use farfield_options::tags;
use farfield_profile::zone;

use crate::options::is_tagged;
use crate::pictures::{read_npy, read_png};
use crate::quality::Quality;
use crate::script::Script;
use crate::stage::Stage;

const SAMPLES: u32 = 16;

pub(crate) struct Truth {
    pub(crate) picture: Picture,
    pub(crate) lod_pixels: f64,
    pub(crate) lod_pixels_achieved: f64,
    /// Its PNG, within the results' folder. Its depths lie beside that, as `.npy`.
    pub(crate) file: String,
    /// Of all that it depends on.
    pub(crate) hash: String,
}

/// Where a truth is kept, and those that earlier runs have left there.
pub(crate) struct Shelf<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) file: String,
    pub(crate) earlier: &'a [Quality],
}

impl Truth {
    /// The truth of `picture`, which is the script's own.
    pub(crate) fn of(
        picture: &Picture,
        stage: &Stage,
        script: &Script,
        lod_pixels: f64,
        Shelf { folder, file, earlier }: Shelf<'_>,
    ) -> Result<Self, Error> {
        let (_zone, camera) = (zone!("reference picture"), script.picture_camera());
        let view = options(stage, &camera, lod_pixels)?;
        let inputs = format!("{:?}", (view.entries(), &stage.identity(), &script.edits));
        let hash = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(inputs.as_bytes()));

        let reuse = |kept: &Quality| {
            let file =
                kept.reference.clone().filter(|_| kept.reference_hash.as_ref() == Some(&hash))?;
            let (path, mut truth) = (folder.join(&file), picture.clone());
            (truth.size, truth.colours) = read_png(&path).ok()?;
            truth.distances = read_npy(&path.with_extension("npy")).ok()?;
            let fits =
                truth.size == picture.size && truth.distances.len() == picture.distances.len();
            fits.then_some((truth, kept.reference_lod_pixels_achieved, file))
        };
        if let Some((picture, lod_pixels_achieved, file)) = earlier.iter().find_map(reuse) {
            return Ok(Self { picture, lod_pixels, lod_pixels_achieved, file, hash });
        }
        let stage = stage.with_default_rule()?;
        let (mut engine, storm) =
            stage.engine(view.resolve(&*stage.source, stage.gpu.adapter())?.1)?;
        storm.map(|mut storm| storm.apply(&script.edits.concat(), &mut engine)).transpose()?;
        let lod_pixels_achieved = engine.settle(&camera, |_| {})?.lod_pixels_achieved;
        let picture = engine.sampled_picture(&camera, SAMPLES)?.0;
        write_png(&folder.join(&file), &picture)?;
        write_npy(&folder.join(&file).with_extension("npy"), &picture)?;
        Ok(Self { picture, lod_pixels, lod_pixels_achieved, file, hash })
    }
}

/// The run's scene and look, with plain faces, and every other option at its default.
fn options(stage: &Stage, camera: &Camera, lod_pixels: f64) -> Result<ViewOptions, Error> {
    let mut view = ViewOptions::default();
    for (name, text) in stage.settings.options(camera).entries() {
        if is_tagged(name, tags::SCENE) || is_tagged(name, tags::LOOK) {
            view.set(name, &text).map_err(Error::Usage)?;
        }
    }
    (view.lod_pixels, view.off) =
        (Some(lod_pixels), Some([Technique::Smoothing].into_iter().collect()));
    Ok(view)
}
