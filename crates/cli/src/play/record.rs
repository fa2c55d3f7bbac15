//! `--record`: the flight, as a scenario.

use std::path::PathBuf;
use std::time::Duration;

use farfield_engine::{Camera, Error};
use farfield_lab::{Options, Recording};

use super::Play;
use super::session::Session;

pub(super) struct Recorder {
    file: PathBuf,
    /// The world and its options.
    options: Options,
    recording: Recording,
    elapsed: Duration,
}

impl Recorder {
    /// `None` unless a recording was asked for. A file that cannot be written is found now, and
    /// not after the flight.
    pub(super) fn new(play: &Play) -> Result<Option<Self>, Error> {
        let Some(file) = play.record.clone() else { return Ok(None) };
        if file.exists() || play.save.as_ref() == Some(&file) {
            return Err(Error::Usage(format!(
                "{} is in use: record to a new file",
                file.display()
            )));
        }
        let probe = std::fs::File::create_new(&file).and_then(|_| std::fs::remove_file(&file));
        probe.map_err(|cause| Error::Write { path: file.clone(), cause })?;
        // A save knows its own world, and has the edits.
        let mut options = play.world_args.options.clone();
        let world = play.save.as_ref().or(play.world.as_ref());
        let world = world.map_or("terrain".into(), |world| world.to_string_lossy());
        options.set("world", &world).map_err(Error::Usage)?;
        Ok(Some(Self { file, options, recording: Recording::default(), elapsed: Duration::ZERO }))
    }

    pub(super) fn advance(&mut self, time: Duration, camera: Camera) {
        self.elapsed += time;
        self.recording.push(self.elapsed, camera);
    }

    /// Writes the scenario, with the settings that the game ended with.
    pub(super) fn save(mut self, session: &Session) -> Result<(), Error> {
        for (name, value) in session.engine.settings().options(&session.camera()).entries() {
            self.options.set(name, &value).map_err(Error::Usage)?;
        }
        Ok(self.recording.save(&self.file, &self.options)?)
    }
}
