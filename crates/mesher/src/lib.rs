//! Turns a chunk and its apron into 8-byte quads.
//!
//! ```
//! use farfield_mesher::{Mesh, MeshOptions, Mesher};
//! use farfield_storage::*;
//!
//! let mut materials = MaterialTable::default();
//! let stone = materials.add(Material::new("stone", Class::Opaque, Srgb::hex(0x808080)))?;
//! let cube = Node { chunk: Chunk::uniform(stone, &materials, 0), apron: Apron::AIR };
//!
//! let mut mesh = Mesh::default();
//! Mesher::default().mesh(&cube, MeshOptions::default(), &mut mesh);
//! assert_eq!(mesh.quads().len(), 6);
//! # Ok::<(), TooManyMaterials>(())
//! ```
#![deny(unsafe_code)]

mod cellwise;
mod choice;
mod greedy;
mod mesh;
mod mesher;
mod morton;
mod options;
mod packed;
mod quad;
mod survey;

pub use choice::{CustomMesher, MesherChoice};
pub use farfield_simd::CpuPath;
pub use mesh::{Layer, Mesh, QuadCounts};
pub use mesher::Mesher;
pub use options::{Algorithm, MeshOptions};
pub use packed::{PackedFormat, PackedMesh};
pub use quad::{Occlusion, Quad};
pub use survey::Survey;
