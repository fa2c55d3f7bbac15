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

mod defaults;
mod edits;
mod engine;
mod error;
#[doc(hidden)]
pub mod guard;
mod immersion;
mod import;
mod loader;
mod memory;
mod meshing;
mod options;
pub mod output;
mod parcel;
mod playable;
mod raycast;
mod recipe;
mod settings;
mod stamp;
mod stats;
#[doc(hidden)]
pub mod text;
mod workshop;
mod world;

pub use engine::Engine;
pub use error::Error;
pub use farfield_gpu::{Adapter, Gpu, GpuOptions, PassTime};
pub use farfield_import::Dimension;
pub use farfield_jobs::Pool;
pub use farfield_renderer::{Camera, DrawMode, Funnel, Picture, View};
pub use import::{Import, ImportReport, ImportStage};
pub use meshing::{CustomMesher, MesherChoice, MesherId};
pub use options::{OptionHelp, ViewOptions};
pub use playable::Playable;
pub use raycast::{Crossing, Hit, RayCaster};
#[doc(hidden)]
pub use recipe::is_save;
pub use settings::{Settings, Technique, Techniques};
pub use stats::{FrameStats, Residency};
pub use world::{World, WorldOptions};
