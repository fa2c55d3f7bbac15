//! `--record`: writes the player's flight as a benchmark scenario.

use std::path::{Path, PathBuf};
use std::time::Duration;

use farfield_engine::{Camera, Settings};
use farfield_lab::{Options, Recording};
use farfield_options::OptionSet;

use crate::Error;

pub(super) struct FlightRecorder {
    file: PathBuf,
    /// The world and its options.
    options: Options,
    recording: Recording,
    /// The latest settings and camera.
    view: Option<(Settings, Camera)>,
}

impl FlightRecorder {
    pub(super) fn new(
        file: PathBuf,
        world: &Path,
        typed: &[(&str, String)],
    ) -> Result<Self, Error> {
        let mut options = Options::default();
        typed.iter().try_for_each(|(name, text)| options.set(name, text)).map_err(Error::Usage)?;
        options.set("world", &world.to_string_lossy()).map_err(Error::Usage)?;
        Ok(Self { file, options, recording: Recording::default(), view: None })
    }

    pub(super) fn push(&mut self, elapsed: Duration, camera: Camera, settings: &Settings) {
        self.recording.push(elapsed, camera);
        self.view = Some((settings.clone(), camera));
    }

    /// Writes the scenario, with the settings that the game ended with.
    pub(super) fn save(mut self) -> Result<(), Error> {
        let view = self.view.map(|(settings, camera)| settings.options(&camera));
        for (name, value) in view.unwrap_or_default().entries() {
            self.options.set(name, &value).map_err(Error::Usage)?;
        }
        Ok(self.recording.save(&self.file, &self.options)?)
    }
}
