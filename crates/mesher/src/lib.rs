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
mod greedy;
mod mesh;
mod mesher;
mod morton;
mod options;
mod quad;
mod resident;
mod stored;
mod survey;

pub use farfield_simd::CpuPath;
pub use mesh::{Layer, Mesh, QuadCounts};
pub use mesher::Mesher;
pub use options::{Algorithm, CustomAlgorithm, MeshOptions};
pub use quad::{Occlusion, Quad};
#[doc(hidden)]
pub use resident::{DrawItem, FadeWindow, MeshSlot};
#[doc(hidden)]
pub use stored::{StoredFormat, StoredMesh};
pub use survey::Survey;
