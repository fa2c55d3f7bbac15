//! The bit-plane greedy mesher.
//!
//! It works on rows of 32 cells at a time, and looks at a single cell only to emit its quad:
//!
//! 1. `frames` turns the chunk so that the faces across each axis lie in slices of rows.
//! 2. `ao` finds where the shading changes along a row or from row to row.
//! 3. `runs` finds the exposed faces, their runs, and which runs repeat the row before.
//! 4. `emit` writes a quad for each run that does not.
//!
//! Every step is a plain loop over fixed arrays, compiled once for each instruction set.
//! `isa` lists the few that need intrinsics.

mod ao;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod emit;
mod frames;
mod indices;
mod isa;
mod runs;

use farfield_simd::{CpuPath, vectorised};
use farfield_storage::{Axis, CellPos, Class, EDGE, Facing, MaterialId, Node, Plane};

use self::ao::Fronts;
use self::emit::{Emitter, Group};
use self::frames::{Frames, MaterialEdges, Slices};
use self::indices::{Indices, Regrouped};
use self::isa::{Isa, Portable};
use self::runs::{Faces, Surface};
use crate::{Layer, Mesh, MeshOptions, Occlusion, Quad};

/// The mesher's working memory. Each of its planes starts on a cache line.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Greedy {
    opaque: Frames,
    /// The cells of the class at hand, when that is not opaque.
    clear: Frames,
    clear_mask: Plane,
    edges: MaterialEdges,
    regrouped: Regrouped,
    fronts: Fronts,
    /// What hides the faces of a class that hides itself, across the axis at hand.
    hiding: Plane,
    emitter: Emitter,
    /// Caps are found with the opaque faces of each axis, but stored after them all.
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
        self.opaque.turn(isa, chunk.opaque());
        if Class::ALL.into_iter().any(|class| chunk.materials_of(class).len() > 1) {
            vectorised!(isa, self.edges.find(chunk.planes()));
            if I::GATHERS {
                vectorised!(isa, self.regrouped.set(chunk.planes()));
            }
        }
        for layer in [Layer::Opaque, Layer::Cutout, Layer::Glass, Layer::Liquid] {
            if !chunk.has(layer.class()) {
                continue;
            }
            if layer != Layer::Opaque {
                vectorised!(isa, chunk.write_mask(layer.class(), &mut self.clear_mask));
                self.clear.turn(isa, &self.clear_mask);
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
        let indices = if I::GATHERS { self.regrouped.of(planes) } else { Indices::plain(planes) };
        let shaded = options.ao && layer.takes_occlusion();
        if shaded {
            let wanted = Slices(negative.0 | positive.0 << 2);
            vectorised!(isa, self.fronts.prepare(axis, opaque, &node.apron, wanted));
        }
        for (side, facing) in axis.facings().into_iter().enumerate() {
            // A second round finds the cap, which is one more slice of faces.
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
                let fronts = (shaded && layer != Layer::Cap).then(|| self.fronts.of(facing));
                let group =
                    Group { indices, layer, facing, surface: Surface { faces, edges, fronts } };
                vectorised!(isa, self.emitter.emit(isa, &group, mesh));
            }
        }
    }
}

/// The mesh of a buried chunk of one material, which two in five of a view's nodes are.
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
