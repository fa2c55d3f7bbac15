//! The baseline draw path: the CPU culls each node by distance and frustum, and makes a draw call
//! for each batch of each node.

use std::ops::Range;

use farfield_gpu::{Draw, Recorder, Result};
use farfield_mesher::Layer;
use farfield_profile::zone;
use farfield_shaders::shared::CullCounters;
use farfield_stream::MeshSlot;
use farfield_view::Technique;

use crate::culling::Phase;
use crate::draw_path::DrawPath;
use crate::scene::Batch;
use crate::shared::FrameInputs;

#[derive(Default)]
pub(crate) struct Direct {
    /// The draw calls of this frame in each batch: a mesh, and a range of its quads.
    calls: [Vec<(MeshSlot, Range<u32>)>; 4],
    counters: CullCounters,
}

impl DrawPath for Direct {
    fn prepare(&mut self, _: &mut Recorder<'_>, inputs: &FrameInputs<'_>) -> Result<()> {
        let (&FrameInputs { lists, picture_size, settings, .. }, camera) =
            (inputs, inputs.cull_camera());
        let _zone = zone!("cull on the CPU");
        let (mut calls, mut counters) = (<[Vec<_>; 4]>::default(), CullCounters::default());
        let CullCounters { stats, level_quads: [level_quads, ..], .. } = &mut counters;
        let planes = camera.frustum(picture_size);
        for item in lists.items {
            let mesh = lists.meshes().mesh(item.slot());
            let mut sizes = mesh.layer_quads;
            let starts = Layer::ALL.map(|layer| sizes[..layer as usize].iter().sum::<u32>());
            // A node that needs any cap draws all six, to stay one call. Unneeded caps are hidden.
            let caps = std::mem::take(&mut sizes[Layer::Cap as usize]);
            sizes[Layer::Opaque as usize] += if item.caps() == 0 { 0 } else { caps };

            let bounds = mesh.bounds();
            let (centre, half) = (bounds.centre() - camera.eye, bounds.size().as_dvec3() / 2.0);
            let in_range = bounds.distance_from(camera.eye) <= settings.distance_blocks;
            let is_inside =
                |inwards: &glam::DVec3| inwards.dot(centre) + inwards.abs().dot(half) >= 0.0;
            let framed = !settings.uses(Technique::Frustum) || planes.iter().all(is_inside);
            let quads: u32 = sizes.iter().sum();
            stats.quads_listed += quads;
            stats.quads_in_range += if in_range { quads } else { 0 };
            let is_drawn = |layer: &Layer| in_range && framed && sizes[*layer as usize] > 0;
            for layer in Layer::ALL.into_iter().filter(is_drawn) {
                let (start, size) = (starts[layer as usize], sizes[layer as usize]);
                calls[Batch::of(layer) as usize].push((item.slot(), start..start + size));
                (stats.quads_drawn, stats.commands) =
                    (stats.quads_drawn + size, stats.commands + 1);
                level_quads[usize::from(mesh.key.level)] += size;
            }
        }
        (stats.quads_in_frustum, stats.quads_facing) = (stats.quads_drawn, stats.quads_drawn);
        (self.calls, self.counters) = (calls, counters);
        Ok(())
    }

    fn cpu_counters(&self) -> Option<CullCounters> {
        Some(self.counters)
    }

    fn cull(&self, _: &mut Recorder<'_>, _: &Phase<'_>) {}

    fn draw(&self, pass: &Draw<'_>, _: &Phase<'_>, batch: Batch) -> u32 {
        for (slot, quads) in &self.calls[batch as usize] {
            pass.indexed(6 * quads.len() as u32, 4 * quads.start, slot.0);
        }
        self.calls[batch as usize].len() as u32
    }
}
