//! The hash table in which a pixel finds its node's appearance map.
//!
//! The lookup needs only the pixel's position and level, so it serves every way to draw.

use farfield_gpu::{Layout, Pipeline, Recorder, Result};
use farfield_shaders::shared::AppearancePush;
use farfield_view::Technique;

use crate::View;
use crate::shared::{Context, FrameInputs};

pub(crate) fn pipeline(layout: &Layout) -> Result<Pipeline> {
    Pipeline::compute(layout, farfield_shaders::APPEARANCE_TABLE_COMP, &[])
}

/// Sets the uniforms. If the frame uses the table and the draw list has changed, this also empties the
/// table, and returns that it must be filled.
pub(crate) fn prepare(recorder: &mut Recorder<'_>, inputs: &mut FrameInputs<'_>) -> bool {
    let (settings, tables) = (inputs.settings, inputs.lists.tables());
    if inputs.view != View::Shaded
        || !settings.uses(Technique::Smoothing)
        || settings.sampling.is_depth_only()
    {
        return false;
    }
    inputs.uniforms.appearances = tables.appearances.reads();
    inputs.uniforms.appearance_entries = 2 * tables.capacity;
    let is_stale = tables.appearances_of.get() != Some(inputs.lists.version());
    if is_stale {
        tables.appearances_of.set(None);
        recorder.transfer(c"appearance", |pass| pass.zero(&tables.appearances));
    }
    is_stale
}

/// Fills the empty table. Shaders find it through the uniforms, which declare no access, so a render pass
/// must come between this and the first that reads it.
pub(crate) fn fill(recorder: &mut Recorder<'_>, frame: &Context<'_>, pipeline: &Pipeline) {
    let (lists, entries) = (frame.inputs.lists, frame.inputs.uniforms.appearance_entries);
    let (tables, count) = (lists.tables(), lists.items.len() as u32);
    let (nodes, items, table) =
        (tables.records.reads(), lists.items_address(), tables.appearances.writes());
    let (push, groups) =
        (AppearancePush { nodes, items, table, count, entries }, lists.item_workgroups());
    recorder.compute(c"appearance", &[], |pass| pass.dispatch(pipeline, None, &push, groups));
    tables.appearances_of.set(Some(lists.version()));
}
