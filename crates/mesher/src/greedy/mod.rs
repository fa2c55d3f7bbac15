//! The binary greedy mesher, which works on bit planes.
//!
//! It processes rows of 32 cells at a time, and reads a single cell only to emit its quad:
//!
//! 1. `transposed` transposes the chunk so that the faces across each axis lie in slices of rows.
//! 2. `ao` finds where AO changes along a row or from row to row.
//! 3. `runs` finds the exposed faces, their runs, and which runs repeat the previous row's.
//! 4. `emit` writes a quad for each run that does not.
//!
//! Every step is a plain loop over fixed arrays, compiled once for each instruction set. `isa`
//! lists the few that need intrinsics.

mod ao;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod emit;
mod indices;
mod isa;
mod runs;
mod transposed;

use farfield_simd::{CpuPath, vectorised};
use farfield_storage::{Axis, CellPos, Class, EDGE, Facing, MaterialId, Node, Plane};

use self::ao::AoSlices;
use self::emit::{Emitter, Group};
use self::indices::{Indices, Interleaved};
use self::isa::{Isa, Portable};
use self::runs::{Faces, RunInputs};
use self::transposed::{MaterialEdges, Slices, Transposed};
use crate::{Layer, Mesh, MeshOptions, Occlusion, Quad};

/// The mesher's working memory.
#[derive(Default)]
pub(crate) struct Greedy {
    opaque: Transposed,
    /// The cells of the current class, when that class is not opaque.
    clear: Transposed,
    clear_mask: Plane,
    edges: MaterialEdges,
    interleaved: Interleaved,
    ao_slices: AoSlices,
    /// For glass or liquid, the cells that hide its faces, in the current axis's frame.
    hiding: Plane,
    emitter: Emitter,
    /// Caps are found together with each axis's opaque faces, but come after all of those in the
    /// mesh.
    caps: Mesh,
}

impl Greedy {
    pub(crate) fn mesh(&mut self, node: &Node, options: MeshOptions, mesh: &mut Mesh) {
        let path = CpuPath::current();
        match (path.avx512(), path.avx2()) {
            #[cfg(target_arch = "x86_64")]
            (Some(avx512), _) => self.mesh_with(avx512, node, options, mesh),
            #[cfg(target_arch = "x86_64")]
            (_, Some(avx2)) => self.mesh_with(avx2, node, options, mesh),
            _ => self.mesh_with(Portable, node, options, mesh),
        }
    }

    fn mesh_with<I: Isa>(&mut self, isa: I, node: &Node, options: MeshOptions, mesh: &mut Mesh) {
        let chunk = &node.chunk;
        if is_buried(node) {
            match (options.caps, chunk.materials_of(Class::Opaque)) {
                (false, _) | (_, []) => return,
                (true, &[only]) => return cap_all_sides(only, mesh),
                _ => {}
            }
        }
        self.opaque.transpose(isa, chunk.opaque());
        if Class::ALL.into_iter().any(|class| chunk.materials_of(class).len() > 1) {
            vectorised!(isa, self.edges.find(chunk.planes()));
            if I::GATHERS {
                vectorised!(isa, self.interleaved.set(chunk.planes()));
            }
        }
        for layer in [Layer::Opaque, Layer::Cutout, Layer::Glass, Layer::Liquid] {
            if !chunk.has(layer.class()) {
                continue;
            }
            if layer != Layer::Opaque {
                vectorised!(isa, chunk.write_mask(layer.class(), &mut self.clear_mask));
                self.clear.transpose(isa, &self.clear_mask);
            }
            self.caps.clear();
            self.emitter.begin(chunk, layer);
            for axis in Axis::ALL {
                self.mesh_axis(isa, node, options, layer, axis, mesh);
            }
            if layer == Layer::Opaque {
                mesh.quads.extend_from_slice(&self.caps.quads);
                mesh.counts.0[Layer::Cap as usize] = self.caps.counts.0[Layer::Cap as usize];
            }
        }
    }

    fn mesh_axis<I: Isa>(
        &mut self,
        isa: I,
        node: &Node,
        options: MeshOptions,
        layer: Layer,
        axis: Axis,
        mesh: &mut Mesh,
    ) {
        let (chunk, class) = (&node.chunk, layer.class());
        let opaque = self.opaque.get(axis, chunk.opaque());
        let own =
            if layer == Layer::Opaque { opaque } else { self.clear.get(axis, &self.clear_mask) };
        let hiding = match class {
            Class::Opaque | Class::Cutout => opaque,
            _ => {
                self.hiding.clone_from(opaque);
                vectorised!(isa, self.hiding.combine(own, |a, b| a | b));
                &self.hiding
            }
        };
        let [negative, positive] = axis.facings();
        let apron = &node.apron;
        let walls =
            vectorised!(isa, [apron.hiding(class, negative), apron.hiding(class, positive)]);
        let exposed = vectorised!(isa, Faces::exposed(own, hiding, &walls));

        let capped = options.caps && layer == Layer::Opaque;
        let [negative, positive] = exposed.map(|faces| faces.slices);
        if (negative.0 | positive.0) == 0 && !capped {
            return;
        }
        let one_material = chunk.materials_of(class).len() == 1;
        let edges = if one_material { [&Plane::EMPTY; 2] } else { self.edges.across(isa, axis) };
        let planes = if one_material { &[] } else { chunk.planes() };
        let indices = if I::GATHERS { self.interleaved.of(planes) } else { Indices::plain(planes) };
        let shaded = options.ao && layer.takes_occlusion();
        if shaded {
            let wanted = Slices(negative.0 | positive.0 << 2);
            vectorised!(isa, self.ao_slices.prepare(axis, opaque, &node.apron, wanted));
        }
        for (side, facing) in axis.facings().into_iter().enumerate() {
            // The second iteration emits the cap, which is one more slice of faces.
            for layer in [layer, Layer::Cap].into_iter().take(1 + usize::from(capped)) {
                let gaps;
                let (faces, mesh) = if layer == Layer::Cap {
                    gaps = walls[side].map(|row| !row);
                    (Faces::cap(own, side * (EDGE - 1), &gaps), &mut self.caps)
                } else {
                    (exposed[side], &mut *mesh)
                };
                if faces.slices.0 == 0 {
                    continue;
                }
                let ao_slices = (shaded && layer != Layer::Cap).then(|| self.ao_slices.of(facing));
                let group = Group {
                    indices,
                    layer,
                    facing,
                    surface: RunInputs { faces, edges, ao_slices },
                };
                vectorised!(isa, self.emitter.emit(isa, &group, mesh));
            }
        }
    }
}

/// Emits the six caps of a buried chunk of one material. Two in five of a view's nodes are such
/// chunks.
fn cap_all_sides(material: MaterialId, mesh: &mut Mesh) {
    for facing in Facing::ALL {
        let w = if facing.is_positive() { EDGE - 1 } else { 0 };
        let [x, y, z] = facing.axis().to_xyz([0, 0, w]);
        let quad = Quad::new(CellPos::new(x, y, z), [EDGE; 2], facing, material, Occlusion(0));
        mesh.quads.push(Quad(quad.0 | Quad::CAP));
        mesh.counts.0[Layer::Cap as usize][facing as usize] = 1;
    }
}

/// Whether the chunk is all one class that hides itself, and is hidden on all six sides.
#[inline(always)]
fn is_buried(node: &Node) -> bool {
    [Class::Opaque, Class::Liquid].into_iter().any(|class| {
        node.chunk.is_all(class)
            && Facing::ALL.into_iter().all(|side| node.apron.hiding(class, side) == [!0; EDGE])
    })
}
