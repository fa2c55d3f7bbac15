//! The player, the world that they edit, and its save.

use std::sync::Arc;
use std::time::{Duration, Instant};

use farfield_engine::{Camera, Engine, Error, Playable, ViewOptions};
use farfield_game::{EditRequest, Game, Pick};
use farfield_storage::{BlockPos, MaterialId};
use farfield_world::{Autosave, BlockReader, Edited, SavedPlayer};
use winit::event::MouseButton;

use super::record::Recorder;
use super::spawn;
use crate::terminal::warn;

/// How long an edit, and a mere move, may go unsaved.
const EDIT_PATIENCE: Duration = Duration::from_secs(1);
const MOVE_PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Session {
    pub(super) game: Game,
    pub(super) engine: Engine,
    pub(super) world: Edited,
    pub(super) blocks_changed: u64,
    /// Why the last save failed, until one succeeds.
    pub(super) save_failure: Option<String>,
    pub(super) recorder: Option<Recorder>,
    reader: BlockReader,
    fov_degrees: f64,
    played: Duration,
    autosave: Option<Autosave>,
    /// When a save was last asked for, and of which version of the world and which player.
    last_save: (Instant, u64, Option<SavedPlayer>),
}

impl Session {
    pub(super) fn new(
        playable: Playable,
        engine: Engine,
        options: &ViewOptions,
        view: &Camera,
    ) -> Result<Self, Error> {
        let (world, mut reader) = (playable.world, BlockReader::default());
        Ok(Self {
            game: spawn::start(&world, &mut reader, playable.player, options, view)?,
            engine,
            blocks_changed: 0,
            save_failure: None,
            recorder: None,
            reader,
            fov_degrees: view.fov_degrees,
            played: Duration::ZERO,
            autosave: playable.save.map(Autosave::start).transpose().map_err(Error::Threads)?,
            last_save: (Instant::now(), world.version(), playable.player),
            world,
        })
    }

    pub(super) fn camera(&self) -> Camera {
        let pose = self.game.pose();
        Camera { eye: pose.eye, forward: pose.forward, fov_degrees: self.fov_degrees }
    }

    pub(super) fn target(&mut self) -> Option<Pick> {
        self.game.target(&mut |block| self.reader.class(&self.world, block))
    }

    pub(super) fn advance(&mut self, time: Duration) {
        self.game.advance(time.as_secs_f64(), &mut |block| self.reader.class(&self.world, block));
        let camera = self.camera();
        self.recorder.iter_mut().for_each(|recorder| recorder.advance(time, camera));
        self.played += time;
        self.engine.set_clock(self.played.as_secs_f64());
        self.save_if_due();
    }

    pub(super) fn click(&mut self, button: MouseButton) {
        let request = self.game.click(button, &mut |block| self.reader.class(&self.world, block));
        match request {
            Some(EditRequest::Break(block)) => {
                let material = self.reader.material(&self.world, block);
                self.engine.shatter(block, material);
                self.set_block(block, MaterialId::AIR);
            }
            Some(EditRequest::Place(block)) => {
                self.set_block(block, self.world.building_blocks()[self.game.slot]);
            }
            None => {}
        }
    }

    fn set_block(&mut self, block: BlockPos, material: MaterialId) {
        let changed = self.world.set_block(block, material);
        self.blocks_changed += changed.blocks;
        self.engine.set_source(Arc::new(self.world.clone()), changed.bounds);
    }

    fn saved_player(&self) -> SavedPlayer {
        SavedPlayer {
            feet: self.game.player.feet().into(),
            forward: self.game.pose().forward.into(),
            flying: self.game.player.flying,
            slot: self.game.slot,
        }
    }

    fn save_if_due(&mut self) {
        let Some(autosave) = &self.autosave else { return };
        if let Some(outcome) = autosave.outcome() {
            let failure = outcome.err().map(|error| error.to_string());
            failure.iter().filter(|_| failure != self.save_failure).for_each(warn);
            self.save_failure = failure;
        }
        let ((when, version, old), player) = (self.last_save, self.saved_player());
        let has_edits = version != self.world.version() || self.save_failure.is_some();
        if (has_edits && when.elapsed() >= EDIT_PATIENCE)
            || (old != Some(player) && when.elapsed() >= MOVE_PATIENCE)
        {
            autosave.request(&self.world, player);
            self.last_save = (Instant::now(), self.world.version(), Some(player));
        }
    }

    /// Saves for the last time, and says whether there is a save.
    pub(super) fn finish(&mut self) -> Result<bool, Error> {
        let (player, has_save) = (self.saved_player(), self.autosave.is_some());
        match self.autosave.take() {
            Some(autosave) => autosave.finish(&self.world, player)?,
            None if self.blocks_changed > 0 => warn("the edits were not kept: --save keeps them"),
            None => {}
        }
        Ok(has_save)
    }
}

impl Drop for Session {
    /// Even a panic does not cost the last edits.
    fn drop(&mut self) {
        if self.autosave.is_some() {
            self.finish().map(drop).unwrap_or_else(warn);
        }
    }
}
