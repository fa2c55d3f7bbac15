//! Saving on a thread of its own.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use super::{SaveError, SaveFile, SavedPlayer};
use crate::Edited;

/// Writes snapshots in the background. When they come faster than the disk takes them, it skips
/// to the newest, which holds every edit of those before.
pub struct Autosave {
    snapshots: Sender<(Edited, SavedPlayer)>,
    outcomes: Receiver<Result<(), SaveError>>,
    thread: JoinHandle<SaveFile>,
}

impl Autosave {
    /// Starts the thread.
    pub fn start(mut file: SaveFile) -> std::io::Result<Self> {
        let ((snapshots, inbox), (outbox, outcomes)) = (channel(), channel());
        let thread = std::thread::Builder::new().name("autosave".into()).spawn(move || {
            while let Ok(first) = inbox.recv() {
                let (world, player) = inbox.try_iter().last().unwrap_or(first);
                // The receiver is gone once the game has been dropped, which is harmless.
                let _ = outbox.send(file.save(&world, Some(player)));
            }
            file
        })?;
        Ok(Self { snapshots, outcomes, thread })
    }

    /// Asks for a save, and returns at once.
    pub fn request(&self, world: &Edited, player: SavedPlayer) {
        // The thread ends early only by a panic, which `finish` passes on.
        let _ = self.snapshots.send((world.clone(), player));
    }

    /// The result of the newest save since the last call. The edits of a failed save go into the
    /// next.
    pub fn outcome(&self) -> Option<Result<(), SaveError>> {
        self.outcomes.try_iter().last()
    }

    /// Saves for the last time, and waits until that is on the disk.
    pub fn finish(self, world: &Edited, player: SavedPlayer) -> Result<(), SaveError> {
        drop(self.snapshots);
        let mut file = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        file.save(world, Some(player))
    }
}
