//! Readers that turn MagicaVoxel scenes, Minecraft Java worlds, heightmaps and elevation models into
//! voxel sources.
//!
//! [`open`] picks the reader. It never writes to what it reads, and it prints nothing: whatever
//! was left out or guessed is in [`Imported::warnings`].
//!
//! ```no_run
//! use farfield_import::{ImportOptions, open};
//! use farfield_jobs::Pool;
//!
//! let pool = Pool::new(Pool::default_threads())?;
//! let mut options = ImportOptions::default();
//! options.cell_size = 80.0;
//! let world = open("mountains.png".as_ref(), &options, &pool, &mut |_done, _total| {})?;
//! println!("{:?}", world.source.bounds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod anvil;
mod archive;
mod elevation;
mod error;
mod folder;
mod format;
mod heightmap;
mod input;
mod memory;
mod noise;
mod open;
mod options;
mod parts;
mod pixels;
mod request;
mod voids;
mod vox;

pub use error::ImportError;
pub use open::{Imported, open};
#[doc(hidden)]
pub use open::{landscape_files, open_in_parts};
pub use options::{Dimension, Encoding, ImportOptions};
#[doc(hidden)]
pub use parts::{Bookmark, Parts};
