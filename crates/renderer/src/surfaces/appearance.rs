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

pub(crate) fn prepare(inputs: &mut FrameInputs<'_>) {
    let tables = inputs.lists.tables();
    if inputs.view == View::Shaded && inputs.settings.uses(Technique::Smoothing) {
        inputs.uniforms.appearances = tables.appearances.reads();
        inputs.uniforms.appearance_entries = 2 * tables.capacity;
    }
}

/// Fills the table again if the frame uses it and the draw list has changed.
pub(crate) fn record(recorder: &mut Recorder<'_>, frame: &Context<'_>, pipeline: &Pipeline) {
    let (lists, entries) = (frame.inputs.lists, frame.inputs.uniforms.appearance_entries);
    let (tables, version) = (lists.tables(), Some(lists.version()));
    if entries == 0 || tables.appearances_of.replace(version) == version {
        return;
    }
    let (nodes, items, table) =
        (tables.records.reads(), lists.items_address(), tables.appearances.writes());
    let count = lists.items.len() as u32;
    let push = AppearancePush { nodes, items, table, count, entries };
    recorder.transfer(c"appearance", |pass| pass.zero(&tables.appearances));
    let groups = lists.item_workgroups();
    recorder.compute(c"appearance", &[], |pass| pass.dispatch(pipeline, None, &push, groups));
}
