//! The naive and the culled mesher: one cell at a time, one quad a face.

use farfield_storage::{CellPos, Class, EDGE, Facing, Node};
use glam::IVec3;

use crate::{Algorithm, Layer, Mesh, MeshOptions, Occlusion, Quad};

const PADDED: i32 = EDGE as i32 + 2;

#[derive(Default)]
pub(crate) struct Cellwise {
    /// The class of each cell of the chunk and its apron.
    classes: Vec<Option<Class>>,
}

impl Cellwise {
    pub(crate) fn mesh(&mut self, node: &Node, options: MeshOptions, mesh: &mut Mesh) {
        let padded = |n: i32| IVec3::new(n % PADDED, n / PADDED / PADDED, n / PADDED % PADDED) - 1;
        self.classes.clear();
        self.classes.extend((0..PADDED.pow(3)).map(|n| node.class(padded(n))));

        let naive = options.algorithm == Algorithm::Naive;
        for layer in Layer::ALL {
            let class = layer.class();
            if !node.chunk.has(class) || (layer == Layer::Cap && (naive || !options.caps)) {
                continue;
            }
            for facing in Facing::ALL {
                let start = mesh.quads.len();
                for cell in CellPos::all().filter(|cell| self.class(cell.to_ivec3()) == Some(class))
                {
                    let front = cell.to_ivec3() + facing.normal();
                    let hidden = class.is_hidden_by(self.class(front));
                    let (wanted, flag) = match layer {
                        Layer::Cap => (hidden && CellPos::checked(front).is_none(), Quad::CAP),
                        _ => (naive || !hidden, 0),
                    };
                    if wanted {
                        let shaded = options.ao && layer.takes_occlusion();
                        let window = if shaded { self.window(front, facing) } else { 0 };
                        let (material, ao) =
                            (node.chunk.material(cell), Occlusion::of_window(window));
                        mesh.quads
                            .push(Quad(Quad::new(cell, [1, 1], facing, material, ao).0 | flag));
                    }
                }
                mesh.end_group(layer, facing, start);
            }
        }
    }

    fn class(&self, cell: IVec3) -> Option<Class> {
        self.classes[(cell + 1).dot(IVec3::new(1, PADDED * PADDED, PADDED)) as usize]
    }

    /// The opaque cells around `front`, as [`Occlusion::of_window`] takes them.
    fn window(&self, front: IVec3, facing: Facing) -> u16 {
        (0..9).fold(0, |window, n| {
            let step = IVec3::from_array(facing.axis().to_xyz([n % 3 - 1, n / 3 - 1, 0]));
            window | u16::from(self.class(front + step) == Some(Class::Opaque)) << n
        })
    }
}
