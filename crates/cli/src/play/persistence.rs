//! Writes a game's save and its recording.
//!
//! When the display is lost, Xlib exits the process from inside whichever call notices. So the
//! state to be written is kept in a static, where an `atexit` handler can reach it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use farfield_world::{Autosave, Edited, SaveFile, SavedPlayer};

use super::record::FlightRecorder;
use crate::Error;
use crate::terminal::{say, warn};

/// The longest that an edit, and a move of the player, may go unsaved.
const EDIT_SAVE_DELAY: Duration = Duration::from_secs(1);
const MOVE_SAVE_DELAY: Duration = Duration::from_secs(10);

static STATE: Mutex<Option<State>> = Mutex::new(None);
/// The save's path. It changes if another file replaces the save during the game.
static SAVE_PATH: Mutex<Option<PathBuf>> = Mutex::new(None);

struct State {
    world: Edited,
    player: SavedPlayer,
    autosave: Option<Autosave>,
    recorder: Option<FlightRecorder>,
    /// The time of the last save request, and the world version and the player that it saved.
    last_save: (Instant, u64, SavedPlayer),
    /// Why the last save failed, until one succeeds.
    failure: Option<String>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes the save and the recording however the game ends, even by a panic.
pub(super) struct Persistence(());

impl Persistence {
    #[expect(unsafe_code)]
    pub(super) fn start(
        save: Option<(SaveFile, PathBuf)>,
        recorder: Option<FlightRecorder>,
        world: &Edited,
        player: SavedPlayer,
    ) -> Result<Self, Error> {
        let (file, path) = save.unzip();
        let autosave =
            file.map(|file| Autosave::start(file.rewriting_if_displaced(note_rewritten)));
        let autosave = autosave.transpose().map_err(farfield_engine::Error::Threads)?;
        let (last_save, world) = ((Instant::now(), world.version(), player), world.clone());
        *lock(&SAVE_PATH) = path;
        *lock(&STATE) = Some(State { world, player, autosave, recorder, last_save, failure: None });
        // SAFETY: the handler takes no arguments, and is part of this program.
        unsafe { libc::atexit(finish_at_exit) };
        Ok(Self(()))
    }

    /// Records the current world and player, and starts a background save if one is due.
    pub(super) fn update(&self, world: &Edited, player: SavedPlayer) {
        let mut state = lock(&STATE);
        let Some(state) = state.as_mut() else { return };
        (state.world, state.player) = (world.clone(), player);
        let Some(autosave) = &state.autosave else { return };
        if let Some(outcome) = autosave.outcome() {
            let failure = outcome.err().map(|error| error.to_string());
            failure.iter().filter(|_| failure != state.failure).for_each(warn);
            state.failure = failure;
        }
        let (when, version, old) = state.last_save;
        let has_edits = version != world.version() || state.failure.is_some();
        if (has_edits && when.elapsed() >= EDIT_SAVE_DELAY)
            || (old != player && when.elapsed() >= MOVE_SAVE_DELAY)
        {
            autosave.request(world, player);
            state.last_save = (Instant::now(), world.version(), player);
        }
    }

    /// Calls `record` with the recorder, if there is one.
    pub(super) fn record(&self, record: impl FnOnce(&mut FlightRecorder)) {
        lock(&STATE).as_mut().and_then(|state| state.recorder.as_mut()).map(record);
    }

    /// Why the last save failed, until one succeeds.
    pub(super) fn failure(&self) -> Option<String> {
        lock(&STATE).as_ref()?.failure.clone()
    }

    /// Writes the save and the recording for the last time. If the game ended in a failure
    /// (`after_failure`), this also tells the user where the edits are saved.
    pub(super) fn finish(&self, after_failure: bool) -> Result<(), Error> {
        finish(after_failure)
    }
}

impl Drop for Persistence {
    fn drop(&mut self) {
        finish(true).unwrap_or_else(warn);
    }
}

fn finish(after_failure: bool) -> Result<(), Error> {
    let Some(state) = lock(&STATE).take() else { return Ok(()) };
    let saved = state.autosave.map_or(Ok(()), |save| save.finish(&state.world, state.player));
    let recorded = state.recorder.map_or(Ok(()), FlightRecorder::save);
    match (&saved, &recorded, &*lock(&SAVE_PATH)) {
        (Ok(()), _, Some(path)) if after_failure => {
            say(format!("the edits are saved in {}", path.display()))
        }
        (Err(_), Err(error), _) => warn(error),
        _ => {}
    }
    saved.map_err(Error::from).and(recorded)
}

extern "C" fn finish_at_exit() {
    if lock(&STATE).is_some() {
        say("error: the display was lost");
        finish(true).unwrap_or_else(warn);
    }
}

fn note_rewritten(old: &Path, new: &Path) {
    warn(format_args!(
        "{} was moved, deleted or replaced during the game. The world and all its edits are now \
         saved in a new {}",
        old.display(),
        new.display()
    ));
    *lock(&SAVE_PATH) = Some(new.into());
}
