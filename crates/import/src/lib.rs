//! Readers that turn MagicaVoxel scenes, Minecraft Java worlds and heightmaps into voxel sources.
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
mod error;
mod heightmap;
mod memory;
mod open;
mod options;
mod parts;
mod request;
mod vox;

pub use error::ImportError;
#[doc(hidden)]
pub use open::open_in_parts;
pub use open::{Imported, open};
pub use options::{Dimension, ImportOptions};
#[doc(hidden)]
pub use parts::{Bookmark, Parts};
