//! `farfield play`
//!
//! `launch` opens the window and a GPU for it. `window` passes events to `session`, which holds the
//! player and the world, and to `screen`, which draws. `persistence` writes the save. `overlay`
//! lays out the `hud`, the `panel` and its `controls` with egui, and `painter` draws them.

mod controls;
mod hud;
mod launch;
mod mouse;
mod overlay;
mod painter;
mod panel;
mod persistence;
mod record;
mod scale;
mod screen;
mod session;
mod shaders;
mod spawn;
mod window;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use farfield_content::{Playable, is_save};
use farfield_engine::{Engine, Gpu, GpuOptions, Pool, ViewOptions, World};
use farfield_files::{Guard, Kind};
use farfield_gpu::PresentMode;
use farfield_storage::VoxelSource;
use serde_json::json;
use winit::event_loop::EventLoop;

use self::launch::Ended;
pub(crate) use self::painter::Painter;
use self::record::FlightRecorder;
use self::session::Session;
use crate::Error;
use crate::args::{Flags, Shared, WORLD_HELP};
use crate::extension::warn_if_misnamed;
use crate::terminal::{Report, progress_bar, warn};

/// The longest that the window waits for the ground around the player.
const PRELOAD: Duration = Duration::from_secs(1);
/// Cheaper defaults for a software driver, which draws only one or two million quads a second.
const SOFTWARE_SIZE: [u32; 2] = [800, 450];
const SOFTWARE_DISTANCE_BLOCKS: f64 = 16_384.0;
const SOFTWARE_SHADOW_BLOCKS: f64 = 48.0;
const SOFTWARE_LOD_PIXELS: f64 = 8.0;

#[derive(Clone, Copy, ValueEnum)]
enum Vsync {
    /// Wait for the display (vsync)
    #[value(alias = "vsync")]
    Fifo,
    /// Never wait, and never tear
    Mailbox,
    /// Never wait, and allow tearing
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
    /// Save the edits and the player in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE.farfield")]
    save: Option<PathBuf>,
    /// On exit, write the flight as a scenario for `farfield bench`
    #[arg(long, value_name = "FILE.toml")]
    record: Option<PathBuf>,
    /// The swapchain's present mode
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
        let pool = self.shared.workers.pool()?;
        // If the world is itself a save, edits are written back to it.
        let save = self.save.clone().or(self.world.clone().filter(|world| is_save(world)));
        let recorder = self.check_outputs(&self.view, save.as_deref())?;
        let shaders = self.shared.shaders.folder()?.map(shaders::Watcher::start).transpose()?;
        let events = EventLoop::new().map_err(no_display)?;
        let mode = match self.present_mode {
            Vsync::Fifo => PresentMode::Fifo,
            Vsync::Mailbox => PresentMode::Mailbox,
            Vsync::Immediate => PresentMode::Immediate,
        };
        let device = GpuOptions::from(&*self.shared.device);
        let Ended { gpu, session, frames: played } = launch::run(events, &device, mode, |gpu| {
            let mut session = self.load(gpu, &pool, save.clone(), recorder)?;
            session.shaders = shaders;
            Ok(session)
        })?;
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

    /// Opens the world, and streams in the ground around the player.
    fn load(
        &self,
        gpu: &Arc<Gpu>,
        pool: &Pool,
        save: Option<PathBuf>,
        recorder: Option<FlightRecorder>,
    ) -> Result<Session, Error> {
        let bar = progress_bar("reading");
        let playable = Playable::open(
            self.world.as_deref(),
            self.save.as_deref(),
            &self.shared.world,
            pool,
            &mut |done, total| bar.show(done, total),
        )?;
        drop(bar);
        playable.warnings.iter().for_each(warn);

        let mut options = self.view.clone();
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
        let engine = Engine::new(gpu, pool, Arc::new(playable.world.clone()), settings)?;
        let mut session = Session::new(playable, engine, &options, &camera, save, recorder)?;
        session.engine.preload(&session.camera(), PRELOAD)?;
        Ok(session)
    }

    /// Checks before the game starts that its outputs can be written and replace no input. Returns
    /// the recorder, if `--record` was given.
    fn check_outputs(
        &self,
        view: &ViewOptions,
        save: Option<&Path>,
    ) -> Result<Option<FlightRecorder>, Error> {
        let mut guard = Guard::default();
        guard.inputs(view.files().chain(&self.shared.world.colour_map));
        if let Some(world) = &self.world {
            guard.world(World::files(world, &self.shared.world));
        }
        match save {
            // An existing save is resumed or refused, and never replaced.
            Some(save) if save.exists() => guard.world(World::files(save, &self.shared.world)),
            Some(save) => guard.output(save, Kind::SAVE)?,
            None => &mut guard,
        };
        let Some(file) = &self.record else { return Ok(None) };
        guard.output(file, Kind::RECORDING)?;
        warn_if_misnamed(file, "a scenario in TOML", "toml");
        // The recording names the save if there is one, because that holds the world's options and
        // the edits.
        let options = if save.is_some() { &[][..] } else { &self.shared.world.typed };
        let world = save.or(self.world.as_deref()).unwrap_or("terrain".as_ref());
        FlightRecorder::new(file.clone(), world, options).map(Some)
    }
}

fn no_display(cause: winit::error::EventLoopError) -> Error {
    // winit's message starts with a location in its own source, which is cut off here.
    let cause = cause.to_string();
    let cause = cause.split_once(": ").map_or(&*cause, |(_, cause)| cause).trim_end_matches('.');
    Error::Window(format!(
        "play needs a display, and cannot open one: {cause}. `farfield render` and `farfield bench` \
         work without"
    ))
}
