//! `farfield play`
//!
//! `window` turns events into calls on a `session`, which holds the player, the world and its
//! `persistence`, and on a `screen`, which draws. The `overlay` lays out the `hud` and the `panel`, and the
//! `painter` draws them.

mod hud;
mod mouse;
mod overlay;
mod painter;
mod panel;
mod persistence;
mod record;
mod screen;
mod session;
mod shaders;
mod spawn;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use farfield_engine::guard::{Guard, Kind};
use farfield_engine::{Engine, Error, Gpu, GpuOptions, Playable, ViewOptions, is_save};
use farfield_gpu::PresentMode;
use farfield_storage::VoxelSource;
use serde_json::json;
use winit::event_loop::EventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

pub(crate) use self::painter::Painter;
use self::record::Recorder;
use self::session::Session;
use crate::args::{Flags, Shared, WORLD_HELP};
use crate::terminal::{Report, progress_bar, warn};

/// The longest that the window waits for the ground around the player.
const PRELOAD: Duration = Duration::from_secs(1);
/// Defaults on a software driver, which draws a million or two quads a second.
const SOFTWARE_SIZE: [u32; 2] = [800, 450];
const SOFTWARE_DISTANCE_BLOCKS: f64 = 16_384.0;
const SOFTWARE_SHADOW_BLOCKS: f64 = 48.0;
const SOFTWARE_LOD_PIXELS: f64 = 8.0;

#[derive(Clone, Copy, ValueEnum)]
enum Vsync {
    /// Wait for the display
    #[value(alias = "vsync")]
    Fifo,
    /// Never wait, and never tear
    Mailbox,
    /// Never wait, and tear
    Immediate,
}

#[derive(Args)]
#[command(after_help = format!(
    "{}.\nOn a software driver, the defaults are --size 800x450 --lod-pixels {SOFTWARE_LOD_PIXELS} \
     --shadow-distance {SOFTWARE_SHADOW_BLOCKS}, and --distance {SOFTWARE_DISTANCE_BLOCKS} in an endless world.", hud::CONTROLS.join(", ")
))]
pub(crate) struct Play {
    #[arg(help = format!("{WORLD_HELP} [default: the world of --save, else terrain]"))]
    world: Option<PathBuf>,
    /// Keep the edits and the player in this file, and go on from it if it exists
    #[arg(long, value_name = "FILE.farfield")]
    save: Option<PathBuf>,
    /// On exit, write the flight as a scenario for `farfield bench`
    #[arg(long, value_name = "FILE.toml")]
    record: Option<PathBuf>,
    /// Use the shaders in this copy of shaders/glsl, and reload them when they change
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
    /// When a frame replaces the one on screen
    #[arg(long, value_name = "MODE", default_value = "fifo")]
    present_mode: Vsync,
    #[command(flatten, next_help_heading = "View")]
    view: Flags<ViewOptions>,
    #[command(flatten)]
    shared: Shared,
}

impl Play {
    pub(crate) fn run(self) -> Result<Report, Error> {
        self.view.check()?;
        let (mut options, pool) = (self.view.clone(), self.shared.workers.pool()?);
        // A world that is a save is written back to.
        let save = self.save.clone().or(self.world.clone().filter(|world| is_save(world)));
        let recorder = self.check_outputs(&options, save.as_deref())?;
        let shaders = self.shaders.map(shaders::Watcher::start).transpose()?;
        let events = EventLoop::new().map_err(no_display)?;
        let mut device = GpuOptions::from(&*self.shared.device);
        device.windowed = true;
        device.on_wayland = events
            .display_handle()
            .is_ok_and(|it| matches!(it.as_raw(), RawDisplayHandle::Wayland(_)));
        let gpu = Gpu::new(&device)?;

        let bar = progress_bar("reading");
        let playable = Playable::open(
            self.world.as_deref(),
            self.save.as_deref(),
            &self.shared.world,
            &pool,
            &mut |done, total| bar.show(done, total),
        )?;
        drop(bar);
        playable.warnings.iter().for_each(warn);

        if gpu.adapter().is_software() {
            options.size.get_or_insert(SOFTWARE_SIZE);
            options.shadow_blocks.get_or_insert(SOFTWARE_SHADOW_BLOCKS);
            options.lod_pixels.get_or_insert(SOFTWARE_LOD_PIXELS);
            if playable.world.bounds().is_none() {
                options.distance_blocks.get_or_insert(SOFTWARE_DISTANCE_BLOCKS);
            }
        }
        let (camera, settings) = options.resolve(&playable.world, gpu.adapter())?;
        settings.warnings(playable.world.materials()).iter().for_each(warn);
        let engine = Engine::new(&gpu, &pool, Arc::new(playable.world.clone()), settings)?;
        let mut session =
            Session::new(playable, engine, &options, &camera, save.clone(), recorder)?;
        session.shaders = shaders;
        session.engine.preload(&session.camera(), PRELOAD)?;

        let mode = match self.present_mode {
            Vsync::Fifo => PresentMode::Fifo,
            Vsync::Mailbox => PresentMode::Mailbox,
            Vsync::Immediate => PresentMode::Immediate,
        };
        let played = window::run(events, &gpu, mode, &mut session);
        let report = Report::listing(json!({
            "position": session.game.player.feet().to_array(),
            "forward": session.game.pose().forward.to_array(),
            "edits": session.blocks_changed,
            "frames": played.as_ref().ok(),
        }));
        if save.is_none() && session.blocks_changed > 0 {
            warn("the edits were not kept: --save keeps them");
        }
        let kept = session.persistence.finish(played.is_err());
        if let (Err(error), Err(_)) = (&played, &kept) {
            warn(error);
        }
        kept.and(played)?;
        gpu.check_validation()?;
        Ok(report)
    }

    /// Finds now, and not after the game, a file that must not or cannot be written. Gives the
    /// recorder, if one was asked for.
    fn check_outputs(
        &self,
        view: &ViewOptions,
        save: Option<&Path>,
    ) -> Result<Option<Recorder>, Error> {
        let mut guard = Guard::default();
        guard.inputs(view.files().chain(&self.shared.world.colour_map));
        if let Some(world) = &self.world {
            guard.world(world);
        }
        match save {
            // One that exists is resumed or refused, and never replaced.
            Some(save) if save.exists() => guard.world(save),
            Some(save) => guard.output(save, Kind::SAVE)?,
            None => &mut guard,
        };
        let Some(file) = &self.record else { return Ok(None) };
        guard.output(file, Kind::RECORDING)?;
        // A save knows its own world and options, and has the edits.
        let options = if save.is_some() { &[][..] } else { &self.shared.world.typed };
        let world = save.or(self.world.as_deref()).unwrap_or("terrain".as_ref());
        Recorder::new(file.clone(), world, options).map(Some)
    }
}

fn no_display(cause: winit::error::EventLoopError) -> Error {
    // The start of the message is a place in winit's source.
    let cause = cause.to_string();
    let cause = cause.split_once(": ").map_or(&*cause, |(_, cause)| cause).trim_end_matches('.');
    Error::Window(format!(
        "play needs a display, and cannot open one: {cause}. `farfield render` and `farfield bench` \
         work without"
    ))
}
