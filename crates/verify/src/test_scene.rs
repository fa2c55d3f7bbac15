//! A small scene with shadows, water and glass, so that their shaders are checked whatever the
//! world holds.

use std::sync::Arc;

use farfield_engine::Camera;
use farfield_storage::{
    BlockBox, BlockPos, Class, Material, MaterialId, MaterialTable, Srgb, VoxelSource, WorldBuilder,
};
use glam::DVec3;

pub(crate) const SIZE: [u32; 2] = [160, 120];
pub(crate) const SUN: DVec3 = DVec3::new(-0.55, 0.75, -0.35);
const ROOF: [[i64; 3]; 2] = [[-4, 9, -18], [8, 10, -9]];

pub(crate) fn camera() -> Camera {
    Camera::look_at(DVec3::new(5.3, 17.4, 16.2), DVec3::new(0.0, 0.0, 1.0), 70.0)
        .expect("the eye is not on its target")
}

/// The test scene: a yard that spans the borders of eight nodes.
pub(crate) fn source() -> Arc<dyn VoxelSource> {
    yard(true)
}

/// The test scene with its roof removed, and the box of blocks that changed.
pub(crate) fn without_roof() -> (Arc<dyn VoxelSource>, BlockBox) {
    let [min, max] = ROOF.map(|[x, y, z]| BlockPos::new(x, y, z));
    (yard(false), BlockBox::new(min, max))
}

fn yard(has_roof: bool) -> Arc<dyn VoxelSource> {
    let mut materials = MaterialTable::default();
    let [floor, step, wall, water, glass] = [
        ("floor", Class::Opaque),
        ("step", Class::Opaque),
        ("wall", Class::Opaque),
        ("water", Class::Liquid),
        ("glass", Class::Glass),
    ]
    .map(|(name, class)| {
        materials.add(Material::new(name, class, Srgb::default())).expect("there are only five")
    });
    let mut builder = WorldBuilder::default();
    for (min, max, material) in [
        ([-30, -8, -30], [30, 0, 16], floor),
        // A pool of three depths, with a pane that stands in it.
        ([-3, -6, -3], [13, 0, 11], water),
        ([-3, -6, -3], [2, -1, 11], step),
        ([2, -6, -3], [6, -3, 11], wall),
        ([3, -3, 5], [11, 2, 6], glass),
        // A tower, and a roof in the air.
        ([-20, 0, -14], [-13, 14, -6], wall),
        (ROOF[0], ROOF[1], if has_roof { step } else { MaterialId::AIR }),
        // Three panes that overlap in part.
        ([-13, 0, 7], [-4, 6, 8], glass),
        ([-12, 0, 4], [-6, 7, 5], glass),
        ([-12, 0, 1], [-8, 8, 2], glass),
    ] {
        let [min, max] = [min, max].map(|[x, y, z]| BlockPos::new(x, y, z));
        builder.fill(BlockBox::new(min, max), |_| material);
    }
    Arc::new(builder.finish(materials))
}
