//! The player, the world that they edit, and its save.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use farfield_content::Playable;
use farfield_engine::{Camera, Engine, ViewOptions};
use farfield_game::{EditRequest, Game, Pick};
use farfield_options::Parser;
use farfield_options::text::POINT;
use farfield_storage::{BlockPos, MaterialId};
use farfield_world::{BlockReader, Edited, SavedPlayer};
use winit::event::MouseButton;

use super::persistence::Persistence;
use super::record::FlightRecorder;
use super::shaders::Watcher;
use super::spawn;
use crate::Error;

pub(super) struct Session {
    pub(super) game: Game,
    pub(super) engine: Engine,
    pub(super) world: Edited,
    pub(super) blocks_changed: u64,
    pub(super) persistence: Persistence,
    pub(super) shaders: Option<Watcher>,
    pub(super) fov_degrees: f64,
    /// Whether the render scale follows the window's size, as it does until the user sets one.
    pub(super) chooses_scale: bool,
    reader: BlockReader,
    played: Duration,
}

impl Session {
    pub(super) fn new(
        playable: Playable,
        engine: Engine,
        options: &ViewOptions,
        view: &Camera,
        save_path: Option<PathBuf>,
        recorder: Option<FlightRecorder>,
    ) -> Result<Self, Error> {
        let (world, mut reader) = (playable.world, BlockReader::default());
        let game = spawn::start(&world, &mut reader, playable.player, options, view)?;
        let save = playable.save.zip(save_path);
        Ok(Self {
            persistence: Persistence::start(save, recorder, &world, saved_player(&game))?,
            game,
            engine,
            blocks_changed: 0,
            shaders: None,
            reader,
            fov_degrees: view.fov_degrees,
            chooses_scale: options.render_scale.is_none(),
            played: Duration::ZERO,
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
        self.played += time;
        self.persistence
            .record(|recorder| recorder.push(self.played, camera, self.engine.settings()));
        self.engine.set_clock(self.played.as_secs_f64());
        self.persistence.update(&self.world, saved_player(&self.game));
    }

    /// Flies the player to a place that the user has typed.
    pub(super) fn go_to(&mut self, text: &str) -> Result<(), String> {
        let feet = POINT.parse(text).map_err(|why| format!("cannot go to \"{text}\": {why}"))?;
        if !self.game.teleport(feet, &mut |block| self.reader.class(&self.world, block)) {
            return Err(format!("there is no room to stand at or above {text}"));
        }
        self.game.player.flying = true;
        Ok(())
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
                self.set_block(block, self.world.building_blocks()[self.game.hotbar_slot]);
            }
            None => {}
        }
    }

    fn set_block(&mut self, block: BlockPos, material: MaterialId) {
        let changed = self.world.set_block(block, material);
        self.blocks_changed += changed.blocks;
        self.engine.set_source(Arc::new(self.world.clone()), changed.bounds);
        self.persistence.update(&self.world, saved_player(&self.game));
    }
}

fn saved_player(game: &Game) -> SavedPlayer {
    SavedPlayer {
        feet: game.player.feet().into(),
        forward: game.pose().forward.into(),
        flying: game.player.flying,
        slot: game.hotbar_slot,
    }
}
