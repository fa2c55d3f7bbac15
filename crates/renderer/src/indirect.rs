//! The default draw path: compute shaders cull down to single quads, and one multi-draw for each
//! batch draws the quads that are left.

use farfield_gpu::{Address, Layout, Pipeline, Recorder, Result};

use crate::culling::{Output, Phase};
use crate::draw_path::DrawPath;

/// Holds the shader that culls clusters and quads.
pub(crate) struct Indirect(Pipeline);

impl Indirect {
    pub(crate) fn new(layout: &Layout) -> Result<Self> {
        Pipeline::compute(layout, farfield_shaders::CULL_CLUSTERS_COMP, &[]).map(Self)
    }
}

impl DrawPath for Indirect {
    fn cull(&self, recorder: &mut Recorder<'_>, phase: &Phase<'_>) {
        phase.cull(recorder, Phase::CULL, (&self.0, Address::default()), Output::MultiDraw);
    }
}
