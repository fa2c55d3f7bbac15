//! Finds out whether the eye is in a liquid or in rock.

use farfield_storage::{BlockPos, Chunk, Class, Fill, NodeKey, Srgb, VoxelSource};
use glam::DVec3;

/// The full-detail chunk that the eye was last in. It must be forgotten when the source changes.
#[derive(Default)]
pub(crate) struct Immersion(Option<(NodeKey, Fill, Chunk)>);

impl Immersion {
    /// The colour of the liquid at `eye`, and whether `eye` is in an opaque block.
    pub(crate) fn at(&mut self, source: &dyn VoxelSource, eye: DVec3) -> (Option<Srgb>, bool) {
        let (key, cell) = BlockPos::containing(eye).locate(0);
        self.0.take_if(|(known, ..)| *known != key);
        let (_, fill, chunk) = self.0.get_or_insert_with(|| match source.fill(key) {
            fill @ (Fill::Air | Fill::Solid) => (key, fill, Chunk::AIR),
            fill @ (Fill::Submerged | Fill::Mixed) => (key, fill, source.node(key).chunk),
        });
        let material = source.materials().get(chunk.material(cell));
        let liquid = material.filter(|material| material.class == Class::Liquid);
        let is_buried = *fill == Fill::Solid || chunk.class(cell) == Some(Class::Opaque);
        (liquid.map(|liquid| liquid.colour), is_buried)
    }
}
