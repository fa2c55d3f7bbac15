//! Greedy meshing in Vulkan compute, with the same bytes as the CPU's greedy mesher.
//!
//! Workers turn nodes into [`PackedNode`]s. A [`ComputeMesher`] counts their quads in one
//! submission and writes them to device memory in a later one, without ever waiting. A
//! [`BlockingMesher`] does wait, and brings the quads back.
//!
//! ```
//! use farfield_gpu::{Gpu, GpuOptions};
//! use farfield_mesher::MeshOptions;
//! use farfield_mesher_compute::{BlockingMesher, PackedNode};
//! use farfield_storage::*;
//!
//! let mut materials = MaterialTable::default();
//! let stone = materials.add(Material::new("stone", Class::Opaque, Srgb::hex(0x808080)))?;
//! let cube = Node { chunk: Chunk::uniform(stone, &materials, 0), apron: Apron::AIR };
//!
//! let mut mesher = BlockingMesher::new(&Gpu::new(&GpuOptions::default())?)?;
//! let meshes = mesher.mesh(&[PackedNode::new(&cube, MeshOptions::default())])?;
//! assert_eq!(meshes[0].quads().len(), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod blocking;
mod error;
mod heap;
mod kernels;
mod mesher;
mod packed;
mod survey;
mod tasks;

pub use blocking::BlockingMesher;
pub use error::ComputeError;
pub use kernels::KERNEL_PASSES;
pub use mesher::{ComputeMesher, Job};
pub use packed::PackedNode;
pub use survey::survey;
