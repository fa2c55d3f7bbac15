//! Wires a world, the workers, the streamer and the renderer into frames.
//!
//! ```no_run
//! use farfield_engine::{Engine, Gpu, GpuOptions, Pool, ViewOptions, World, WorldOptions};
//!
//! let pool = Pool::new(Pool::default_threads())?;
//! let world = World::open("terrain".as_ref(), &WorldOptions::default(), &pool, &mut |_, _| {})?;
//! let gpu = Gpu::new(&GpuOptions::default())?;
//! let (camera, settings) = ViewOptions::default().resolve(&*world.source, gpu.adapter())?;
//!
//! let mut engine = Engine::new(&gpu, &pool, world.source, settings)?;
//! engine.settle(&camera, |_| {})?;
//! let (picture, _stats) = engine.picture(&camera)?;
//! farfield_engine::output::write_png("terrain.png".as_ref(), &picture)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod build;
mod builder;
mod counters;
mod defaults;
mod edits;
mod engine;
mod immersion;
mod levels;
mod loader;
mod machine;
mod memory;
mod options;
pub mod output;
mod settings;
mod stage;
mod stats;
mod stills;

pub use counters::{COUNTERS, Counter, Unit};
pub use engine::Engine;
pub use farfield_content::{
    Crossing, CustomMesher, CustomWorld, Error, Hit, Import, ImportReport, ImportStage,
    MesherChoice, MesherId, Playable, RayCaster, Technique, Techniques, World, WorldOptions,
};
#[doc(hidden)]
pub use farfield_content::{guard, is_save};
pub use farfield_gpu::{Adapter, Feature, Gpu, GpuOptions, PassTime};
pub use farfield_import::Dimension;
pub use farfield_jobs::Pool;
pub use farfield_options::OptionHelp;
pub use farfield_renderer::{Camera, DrawMode, Funnel, Picture, View};
pub use farfield_storage::{CustomDownsample, Downsample};
pub use farfield_stream::{CustomMetric, LodMetric, MetricId, NodeView};
pub use glam;
pub use levels::LevelStats;
#[doc(hidden)]
pub use machine::{DeviceOptions, Lacks, WorkerOptions};
pub use options::{Settings, ViewOptions};
pub use stats::{FrameStats, Residency};
