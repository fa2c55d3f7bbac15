//! Running the chosen algorithm, in memory that is reused.

use farfield_profile::zone;
use farfield_storage::{Chunk, Node};

use crate::cellwise::Cellwise;
use crate::greedy::Greedy;
use crate::{Algorithm, Mesh, MeshOptions};

/// A mesher for one thread. Once warm, it allocates nothing but room in its output.
/// It gives the same bytes on every [`CpuPath`](crate::CpuPath).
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
            Algorithm::Custom => {
                let custom = options.custom.expect("the options are those of a registered mesher");
                // It may hand its options on to a `Mesher`, which must not call it again.
                let options =
                    MeshOptions { algorithm: Algorithm::default(), custom: None, ..options };
                *mesh = (custom.mesh)(custom.id, node, options);
            }
        }
    }
}
