//! Finds out whether the eye is in a liquid.

use farfield_storage::{BlockPos, Chunk, Class, Fill, NodeKey, Srgb, VoxelSource};
use glam::DVec3;

/// The full-detail chunk that the eye was last in. It must be forgotten when the source changes.
#[derive(Default)]
pub(crate) struct Immersion(Option<(NodeKey, Chunk)>);

impl Immersion {
    /// The colour of the liquid at `eye`.
    pub(crate) fn at(&mut self, source: &dyn VoxelSource, eye: DVec3) -> Option<Srgb> {
        let (key, cell) = BlockPos::containing(eye).locate(0);
        self.0.take_if(|(known, _)| *known != key);
        let (_, chunk) = self.0.get_or_insert_with(|| match source.fill(key) {
            Fill::Air | Fill::Solid => (key, Chunk::AIR),
            Fill::Submerged | Fill::Mixed => (key, source.node(key).chunk),
        });
        let material = source.materials().get(chunk.material(cell))?;
        (material.class == Class::Liquid).then_some(material.colour)
    }
}
