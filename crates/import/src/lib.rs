//! Readers that turn MagicaVoxel scenes, Minecraft Java worlds, heightmaps, elevation models,
//! meshes, point clouds and NumPy arrays into voxel sources.
//!
//! [`open`] picks the reader. It never writes to what it reads, and it prints nothing: whatever
//! was left out or guessed is in [`Imported::warnings`].
//!
//! ```no_run
//! use farfield_import::{WorldOptions, open};
//! use farfield_jobs::Pool;
//!
//! let pool = Pool::new(Pool::default_threads())?;
//! let mut options = WorldOptions::default();
//! options.cell_size = Some(80.0);
//! let world = open("mountains.png", &options, &pool, &mut |_done, _total| {})?;
//! println!("{:?}", world.source.bounds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod anvil;
mod archive;
mod error;
mod folder;
mod format;
mod heights;
mod input;
mod memory;
mod open;
mod options;
mod parts;
mod pixels;
mod point_rows;
mod request;
mod scene;
mod text;
mod vox;

pub use error::ImportError;
pub use heights::{Placement, Reading, side_files, tile_address};
pub use open::{Imported, Location, landscape_files, open, open_in_parts};
pub use options::{Dimension, Encoding, Up, WorldOptions};
pub use parts::{Bookmark, Parts};
pub use scene::scene_files;
