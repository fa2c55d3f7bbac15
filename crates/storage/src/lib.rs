//! What a world is made of: coordinates, materials, chunks and the sources that supply them.
//!
//! Space is an octree of 32³ nodes. At level 0 a cell is one block; at level *n* it is 2ⁿ blocks
//! wide. A [`VoxelSource`] gives any node as a [`Chunk`] of cells and the [`Apron`] around it.
#![forbid(unsafe_code)]

mod appearance;
mod apron;
mod chunk;
mod columns;
mod coords;
mod cropped;
mod downsample;
mod facing;
mod material;
mod material_table;
mod memory_world;
mod packing;
mod plane;
mod rim;
mod scramble;
mod shell;
mod source;
mod stand_ins;
mod terraces;
mod text;
mod tiled;

pub use appearance::{AppearanceMap, Cover, Texel};
pub use apron::Apron;
pub use chunk::{Cells, Chunk};
pub use columns::{Brush, ColumnPainter};
pub use coords::{BlockBox, BlockPos, CellPos, EDGE, NodeKey};
pub use cropped::Cropped;
pub use downsample::{CustomDownsample, Downsample, Family};
pub use facing::{Axis, Facing};
pub use glam;
pub use material::{Class, Material, MaterialId, Srgb, Surface};
pub use material_table::{MaterialTable, TooManyMaterials};
pub use memory_world::{MemoryWorld, WorldBuilder};
pub use plane::{Plane, Slice};
pub use rim::Rim;
pub use source::{Fill, Node, SourceError, VoxelSource, occupied_nodes};
pub use tiled::{Tiled, largest_whole_part};
