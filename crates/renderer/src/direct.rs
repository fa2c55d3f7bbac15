//! The baseline that indirect drawing is measured against: the CPU culls each node by distance
//! and frustum, and makes a draw call for each of its batches.

use std::ops::Range;

use farfield_gpu::Draw;
use farfield_mesher::{DrawItem, Layer, MeshSlot};
use farfield_profile::zone;
use farfield_shaders::shared::Tally;

use crate::tables::Batch;
use crate::{Camera, DrawSettings, Scene};

/// The draw calls of one frame.
pub(crate) struct DirectCalls {
    calls: [Vec<(MeshSlot, Range<u32>)>; 4],
    pub(crate) tally: Tally,
}

impl DirectCalls {
    pub(crate) fn choose(
        scene: &Scene,
        items: &[DrawItem],
        camera: &Camera,
        size: [u32; 2],
        settings: &DrawSettings,
    ) -> Self {
        let _zone = zone!("cull on the CPU");
        let (mut calls, mut tally) = (<[Vec<_>; 4]>::default(), Tally::default());
        let Tally { funnel, level_quads, .. } = &mut tally;
        let planes = camera.frustum(size);
        for item in items {
            let mesh = scene.mesh(item.slot());
            let mut sizes = mesh.layer_quads;
            let starts = Layer::ALL.map(|layer| sizes[..layer as usize].iter().sum::<u32>());
            // To stay one call, a node that needs any cap draws them all. The others are buried.
            let caps = std::mem::take(&mut sizes[Layer::Cap as usize]);
            sizes[Layer::Opaque as usize] += if item.caps() == 0 { 0 } else { caps };

            let bounds = mesh.bounds();
            let (centre, half) = (bounds.centre() - camera.eye, bounds.size().as_dvec3() / 2.0);
            let in_range = bounds.distance_from(camera.eye) <= settings.distance_blocks;
            let framed = !settings.frustum
                || planes
                    .iter()
                    .all(|inwards| inwards.dot(centre) + inwards.abs().dot(half) >= 0.0);
            let quads: u32 = sizes.iter().sum();
            funnel.quads_listed += quads;
            funnel.quads_in_range += if in_range { quads } else { 0 };
            for layer in Layer::ALL
                .into_iter()
                .filter(|&layer| in_range && framed && sizes[layer as usize] > 0)
            {
                let (start, size) = (starts[layer as usize], sizes[layer as usize]);
                calls[Batch::of(layer) as usize].push((item.slot(), start..start + size));
                (funnel.quads_drawn, funnel.commands) =
                    (funnel.quads_drawn + size, funnel.commands + 1);
                level_quads[usize::from(mesh.key.level)] += size;
            }
        }
        (funnel.quads_in_frustum, funnel.quads_facing) = (funnel.quads_drawn, funnel.quads_drawn);
        Self { calls, tally }
    }

    /// Returns the number of calls.
    pub(crate) fn draw(&self, pass: &Draw<'_>, batch: Batch) -> u32 {
        for (slot, quads) in &self.calls[batch as usize] {
            pass.indexed(6 * quads.len() as u32, 4 * quads.start, slot.0);
        }
        self.calls[batch as usize].len() as u32
    }
}
