//! The shadow pass: each cascade is culled on the GPU, and drawn into its tile of one image.

use farfield_gpu::{Attachment, DepthTest, GpuError, GraphicsSpec, Layout, Pipeline, Recorder, vk};
use farfield_shaders::constants::PHASE_CASCADE;
use farfield_shaders::shared::ShadowPush;

use crate::cascades::Cascades;
use crate::quads::QuadPasses;
use crate::tables::Batch;

pub(crate) struct Shadows(Pipeline);

impl Shadows {
    pub(crate) fn new(layout: &Layout) -> Result<Self, GpuError> {
        let spec = GraphicsSpec {
            vertex: farfield_shaders::SHADOW_VERT,
            fragment: None,
            constants: &[],
            colours: &[],
            depth: DepthTest::Shadow,
            cull: vk::CullModeFlags::NONE,
        };
        Pipeline::graphics(layout, &spec).map(Self)
    }

    pub(crate) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        quads: &QuadPasses<'_>,
        cascades: &Cascades,
    ) {
        let QuadPasses { scene, culler, targets, bindings, .. } = *quads;
        for cascade in 0..cascades.count {
            culler.cull(recorder, PHASE_CASCADE + cascade, scene, targets, bindings);
            let map =
                Attachment { image: &targets.shadow_map, clear: (cascade == 0).then_some(0.0) };
            recorder.draw(c"shadows", &[map], &[], |pass| {
                pass.confine(cascades.corner(cascade), [cascades.texels; 2]);
                pass.bind(
                    &self.0,
                    bindings,
                    &ShadowPush { nodes: scene.tables.records.address(), cascade, unused: 0 },
                );
                pass.bind_indices(quads.indices);
                Batch::SOLID
                    .iter()
                    .filter(|batch| scene.has(**batch))
                    .for_each(|&batch| culler.draw(pass, scene, batch));
            });
        }
    }
}
