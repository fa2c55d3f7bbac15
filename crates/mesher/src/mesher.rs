//! Running the chosen algorithm, in memory that is reused.

use farfield_profile::zone;
use farfield_storage::{Chunk, Node};

use crate::cellwise::Cellwise;
use crate::greedy::Greedy;
use crate::{Algorithm, Mesh, MeshOptions};

/// A mesher for one thread. After its first use it allocates only to grow its output. It gives the
/// same bytes on every [`CpuPath`](crate::CpuPath).
#[derive(Default)]
pub struct Mesher {
    greedy: Box<Greedy>,
    cellwise: Cellwise,
}

impl Mesher {
    /// Replaces `mesh` with the quads of `node`.
    pub fn mesh(&mut self, node: &Node, options: MeshOptions, mesh: &mut Mesh) {
        mesh.clear();
        if node.chunk == Chunk::AIR {
            return;
        }
        let _zone = zone!("mesh");
        match options.algorithm {
            Algorithm::Greedy => self.greedy.mesh(node, options, mesh),
            Algorithm::Naive | Algorithm::Culled => self.cellwise.mesh(node, options, mesh),
            // The plug-in may pass its options on to a `Mesher`, so replace the algorithm to avoid
            // recursion.
            Algorithm::Custom(custom) => {
                *mesh = custom.mesh(node, MeshOptions { algorithm: Algorithm::Greedy, ..options });
            }
        }
    }
}
