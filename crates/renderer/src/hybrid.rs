//! The hybrid draw path: a compute shader culls clusters and rasterises their small quads in
//! software. A multi-draw draws the other quads, and a full-screen pass merges the two.

use farfield_gpu::{Buffer, GraphicsSpec, Layout, Memory, Pipeline, Recorder, Result, vk};
use farfield_shaders::constants::{PATH_ID, VIEW_ID};
use farfield_shaders::shared::MergePush;
use farfield_shaders::{MERGE_FRAG, RASTERISE_COMP, SCREEN_VERT};

use crate::PipelineKey;
use crate::culling::{Output, Phase};
use crate::draw_path::DrawPath;
use crate::shared::FrameInputs;
use crate::surfaces::surface_spec;

pub(crate) struct Hybrid {
    rasterise: Pipeline,
    merge: Pipeline,
    /// The nearest fragment of each pixel: see `hybrid/fragments.glsl`.
    fragments: Buffer,
}

impl Hybrid {
    pub(crate) fn new(layout: &Layout, key: PipelineKey) -> Result<Self> {
        let mut constants = [0; PATH_ID as usize + 1];
        (constants[VIEW_ID as usize], constants[PATH_ID as usize]) =
            (key.view as u32, key.hybrid_pixels);
        let merge = surface_spec(key.view, SCREEN_VERT, MERGE_FRAG, &[]);
        let merge = GraphicsSpec { cull: vk::CullModeFlags::NONE, ..merge };
        Ok(Self {
            rasterise: Pipeline::compute(layout, RASTERISE_COMP, &constants)?,
            merge: Pipeline::graphics(layout, &merge)?,
            fragments: Buffer::new(layout.gpu(), "fragments", 0, Memory::Device)?,
        })
    }
}

impl DrawPath for Hybrid {
    fn prepare(&mut self, recorder: &mut Recorder<'_>, inputs: &FrameInputs<'_>) -> Result<()> {
        let bytes = inputs.size.map(u64::from).iter().product::<u64>() * size_of::<u64>() as u64;
        if bytes != self.fragments.bytes() {
            self.fragments = Buffer::new(inputs.gpu, "fragments", bytes, Memory::Device)?;
        }
        recorder.transfer(c"raster", |pass| pass.zero(&self.fragments));
        Ok(())
    }

    fn cull(&self, recorder: &mut Recorder<'_>, phase: &Phase<'_>) {
        let clusters = (&self.rasterise, self.fragments.writes());
        phase.cull(recorder, [c"raster", c"raster late"], clusters, Output::MultiDraw);
    }

    fn end_phase(&self, recorder: &mut Recorder<'_>, phase: &Phase<'_>) {
        if phase.is_fine() {
            let (name, frame) = (phase.name([c"merge", c"merge late"]), phase.frame);
            recorder.draw(name, &frame.gbuffer.solid.attachments(false), &[], |pass| {
                let push = MergePush { fragments: self.fragments.reads() };
                pass.restrict_to(frame.inputs.size);
                pass.bind(&self.merge, frame.bindings, &push);
                pass.vertices(3, 1);
            });
        }
    }
}
