//! What a world is made of: coordinates, materials, chunks and the sources that supply them.
//!
//! Space is an octree of 32³ nodes. At level 0 a cell is one block; at level *n* it is 2ⁿ blocks
//! wide. A [`VoxelSource`] gives any node as a [`Chunk`] of cells and the [`Apron`] around it.
#![forbid(unsafe_code)]

mod apron;
mod bulk;
mod chunk;
mod columns;
mod coords;
mod cropped;
mod downsample;
mod facing;
mod material;
mod packing;
mod plane;
mod registry;
mod rim;
mod shell;
mod source;
mod stored;
mod tiled;

pub use apron::Apron;
#[doc(hidden)]
pub use bulk::Bulk;
pub use chunk::{Cells, Chunk};
#[doc(hidden)]
pub use columns::{Brush, ColumnPainter};
pub use coords::{BlockBox, BlockPos, CellPos, EDGE, NodeKey};
pub use cropped::Cropped;
pub use downsample::{CustomDownsample, Downsample, DownsampleId, Family, downsample};
pub use facing::{Axis, Facing};
pub use glam;
#[doc(hidden)]
pub use material::Surface;
pub use material::{Class, Material, MaterialId, MaterialTable, Srgb, TooManyMaterials};
pub use plane::{Plane, Slice};
#[doc(hidden)]
pub use registry::Registry;
#[doc(hidden)]
pub use rim::Rim;
pub use source::{Fill, Node, SourceError, VoxelSource, occupied_nodes};
pub use stored::{StoredWorld, WorldBuilder};
pub use tiled::Tiled;
