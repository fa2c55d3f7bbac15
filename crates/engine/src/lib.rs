//! Wires a world, the workers, the streamer and the renderer into frames.
//!
//! A [`Viewport`] opens a world and takes a picture of it:
//!
//! ```no_run
//! use farfield_engine::{Viewport, ViewportOptions, output::write_png};
//!
//! let mut viewport = Viewport::open("terrain", &ViewportOptions::default())?;
//! write_png("terrain.png".as_ref(), &viewport.picture()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Its [`Engine`] gives control over each frame.
#![forbid(unsafe_code)]

mod collector;
mod counters;
mod defaults;
mod drawing;
mod edits;
mod engine;
mod error;
mod feedback;
mod immersion;
mod levels;
mod loader;
mod machine;
mod options;
pub mod output;
mod overview;
mod rehearsal;
mod settings;
mod settle;
mod shaders;
mod stats;
mod stills;
mod streaming;
mod thumbnails;
mod viewport;

pub use counters::{COUNTERS, Counter, Unit};
pub use engine::Engine;
pub use error::Error;
pub use farfield_content::{CustomWorld, Error as ContentError, World, WorldOptions};
pub use farfield_gpu::{Adapter, Feature, Gpu, GpuOptions, PassTime};
pub use farfield_import::Dimension;
pub use farfield_jobs::Pool;
pub use farfield_mesher::{CustomMesher, MesherChoice};
pub use farfield_options::Param;
pub use farfield_renderer::{CullStats, DrawMode, Picture, View};
pub use farfield_storage::{CustomDownsample, Downsample};
pub use farfield_stream::{CustomMetric, LodMetric, NodeView};
pub use farfield_view::{Camera, Technique, Techniques};
pub use glam;
pub use levels::LevelStats;
pub use machine::{DeviceOptions, WorkerOptions};
pub use options::{Settings, ViewOptions};
pub use shaders::{BUILTIN_SHADERS, ShaderFolder, ShaderOptions};
pub use stats::{FrameStats, Residency};
pub use viewport::{Viewport, ViewportOptions};
