//! The baseline that indirect drawing is measured against: the CPU culls each node by distance
//! and frustum, and makes a draw call for each of its batches.

use std::ops::Range;

use farfield_gpu::{Draw, GpuError, Layout, Recorder};
use farfield_mesher::{Layer, MeshSlot};
use farfield_profile::zone;
use farfield_shaders::QUAD_VERT;
use farfield_shaders::shared::{CullPush, Tally};

use super::{Sight, Style, Way};
use crate::pipelines::Pipelines;
use crate::quads::QuadPasses;
use crate::tables::Batch;

pub(super) struct Direct {
    pipelines: Pipelines,
    /// The draw calls of this frame.
    calls: [Vec<(MeshSlot, Range<u32>)>; 4],
    tally: Tally,
}

impl Direct {
    pub(super) fn new(layout: &Layout, style: Style) -> Result<Self, GpuError> {
        let pipelines = Pipelines::new(layout, style.view, QUAD_VERT, 0)?;
        Ok(Self { pipelines, calls: Default::default(), tally: Tally::default() })
    }
}

impl Way for Direct {
    fn begin(&mut self, _: &mut Recorder<'_>, sight: &Sight<'_>) -> Result<u64, GpuError> {
        let Sight { scene, items, camera, size, settings } = *sight;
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
        (self.calls, self.tally) = (calls, tally);
        Ok(0)
    }

    fn own_tally(&self) -> Option<Tally> {
        Some(self.tally)
    }

    fn cull(&self, _: &mut Recorder<'_>, _: &QuadPasses<'_>, _: &CullPush) {}

    fn draw(&self, pass: &Draw<'_>, quads: &QuadPasses<'_>, push: &CullPush, batch: Batch) -> u32 {
        pass.bind_indices(quads.indices);
        pass.bind(self.pipelines.of(batch, quads.scene), quads.bindings, push);
        for (slot, quads) in &self.calls[batch as usize] {
            pass.indexed(6 * quads.len() as u32, 4 * quads.start, slot.0);
        }
        self.calls[batch as usize].len() as u32
    }
}
