//! A node's quads, in groups that can be drawn or culled whole.

use std::ops::Range;

use farfield_storage::{CellPos, Class, Facing, Node};

use crate::Quad;

/// The part of a mesh that a quad belongs to. Each has six groups, one for each facing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// Exposed faces of opaque cells.
    Opaque = farfield_layout::LAYER_OPAQUE as isize,
    /// Opaque faces on the node's boundary that the apron hides. They are drawn to close the seam
    /// when the neighbour on that side is at another level.
    Cap = farfield_layout::LAYER_CAP as isize,
    /// Faces of cut-out cells.
    Cutout = farfield_layout::LAYER_CUTOUT as isize,
    /// Faces of glass.
    Glass = farfield_layout::LAYER_GLASS as isize,
    /// Faces of liquid.
    Liquid = farfield_layout::LAYER_LIQUID as isize,
}

impl Layer {
    /// All five, in the order in which a mesh holds them.
    pub const ALL: [Self; 5] = [Self::Opaque, Self::Cap, Self::Cutout, Self::Glass, Self::Liquid];

    /// The class of the cells whose faces the layer holds.
    pub fn class(self) -> Class {
        match self {
            Self::Opaque | Self::Cap => Class::Opaque,
            Self::Cutout => Class::Cutout,
            Self::Glass => Class::Glass,
            Self::Liquid => Class::Liquid,
        }
    }

    /// Whether the layer's quads have AO. Glass, liquid and caps have none.
    pub fn takes_occlusion(self) -> bool {
        matches!(self, Self::Opaque | Self::Cutout)
    }
}

/// The number of quads in each group, by layer and then by facing. A group holds at most 32,768.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QuadCounts(pub [[u16; farfield_layout::FACINGS as usize]; Layer::ALL.len()]);

impl QuadCounts {
    /// The most quads that two neighbouring layers can hold together.
    pub const MAX_ADJACENT: u32 = 6 * (32 * 32 * 32 + 32 * 32);

    /// The total number of quads.
    pub fn total(&self) -> usize {
        self.0.as_flattened().iter().map(|&count| usize::from(count)).sum()
    }

    fn range(&self, layer: Layer, facing: Facing) -> Range<usize> {
        let group = layer as usize * 6 + facing as usize;
        let start = self.0.as_flattened()[..group].iter().map(|&count| usize::from(count)).sum();
        start..start + usize::from(self.0[layer as usize][facing as usize])
    }
}

/// The quads of one node, group after group.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mesh {
    pub(crate) quads: Vec<Quad>,
    pub(crate) counts: QuadCounts,
}

impl Mesh {
    /// A mesh of quads that are already in their groups. Panics if the counts do not add up.
    pub fn from_groups(quads: Vec<Quad>, counts: QuadCounts) -> Self {
        assert_eq!(quads.len(), counts.total());
        Self { quads, counts }
    }

    /// Builds a mesh of `node` from quads in any order. Each quad goes to the layer of its first
    /// cell, or becomes a cap if the apron hides that cell's face. Panics if a quad starts in air,
    /// or if a group has more quads than a node has cells.
    pub fn from_quads(node: &Node, quads: impl IntoIterator<Item = Quad>) -> Self {
        let place = |quad: Quad| {
            let cell = quad.cells().next().expect("a quad has at least one face");
            let front = cell.to_ivec3() + quad.facing().normal();
            let is_sealed =
                CellPos::checked(front).is_none() && node.class(front) == Some(Class::Opaque);
            match node.chunk.class(cell).expect("a quad starts on a cell that is not air") {
                Class::Opaque if is_sealed => (Layer::Cap, Quad(quad.0 | Quad::CAP)),
                Class::Opaque => (Layer::Opaque, quad),
                Class::Cutout => (Layer::Cutout, quad),
                Class::Glass => (Layer::Glass, quad),
                Class::Liquid => (Layer::Liquid, quad),
            }
        };
        let mut placed = Vec::from_iter(quads.into_iter().map(place));
        placed.sort_by_key(|&(layer, quad)| (layer, quad.facing()));
        let mut counts = QuadCounts::default();
        for &(layer, quad) in &placed {
            let count = &mut counts.0[layer as usize][quad.facing() as usize];
            *count += 1;
            assert!(*count <= 1 << 15, "a group has more quads than the node has cells");
        }
        Self { quads: placed.into_iter().map(|(_, quad)| quad).collect(), counts }
    }

    /// Every quad.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// The size of each group.
    pub fn counts(&self) -> &QuadCounts {
        &self.counts
    }

    /// The quads of one group.
    pub fn group(&self, layer: Layer, facing: Facing) -> &[Quad] {
        &self.quads[self.counts.range(layer, facing)]
    }

    pub(crate) fn clear(&mut self) {
        self.quads.clear();
        self.counts = QuadCounts::default();
    }

    /// Makes a group of the quads from `start` on.
    #[inline]
    pub(crate) fn end_group(&mut self, layer: Layer, facing: Facing, start: usize) {
        self.counts.0[layer as usize][facing as usize] = (self.quads.len() - start) as u16;
    }
}
