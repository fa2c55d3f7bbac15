//! The shadow maps, which are kept from frame to frame. The GPU finds the tiles that lack casters,
//! and one pass draws those into all cascades. `shadows/cache.glsl` has the rule that it keeps.

use std::mem::offset_of;
use std::sync::Arc;

use farfield_gpu::{
    Attachment, Buffer, DepthTest, Gpu, GpuError, GraphicsSpec, Layout, Memory, Pipeline, Recorder,
    vk,
};
use farfield_shaders as shaders;
use farfield_shaders::constants::{
    CULL_GROUP, MAX_CASCADES, PHASE_SHADOWS, PIXEL_GROUP, RECEIVER_BLOCK, SHADOW_TILES,
};
use farfield_shaders::shared::{CullPush, Marks, Tile};

use crate::DrawSettings;
use crate::cascades::Cascades;
use crate::cull::Stages;
use crate::quads::QuadPasses;
use crate::tables::Batch;

pub(crate) struct Shadows {
    find_receivers: Pipeline,
    list_casters: Pipeline,
    diff_casters: Pipeline,
    plan_tiles: Pipeline,
    choose_casters: Pipeline,
    choose_clusters: Pipeline,
    clear_tiles: Pipeline,
    draw_casters: Pipeline,
    tiles: Buffer,
    marks: Buffer,
    /// The cascades that the map was last drawn for.
    kept: Option<Cascades>,
}

impl Shadows {
    pub(crate) fn new(gpu: &Arc<Gpu>, layout: &Layout) -> Result<Self, GpuError> {
        let casters = GraphicsSpec {
            vertex: shaders::SHADOW_VERT,
            fragment: Some(shaders::SHADOW_FRAG),
            constants: &[],
            colours: &[],
            depth: DepthTest::Shadow,
            cull: vk::CullModeFlags::NONE,
        };
        let clear = GraphicsSpec {
            vertex: shaders::TILE_CLEAR_VERT,
            fragment: None,
            depth: DepthTest::ShadowReset,
            ..casters
        };
        let compute = |shader| Pipeline::compute(layout, shader, &[]);
        let buffer = |bytes: usize| Buffer::new(gpu, "shadow tiles", bytes as u64, Memory::Device);
        Ok(Self {
            find_receivers: compute(shaders::RECEIVERS_COMP)?,
            list_casters: compute(shaders::CASTERS_LIST_COMP)?,
            diff_casters: compute(shaders::CASTERS_DIFF_COMP)?,
            plan_tiles: compute(shaders::TILES_COMP)?,
            choose_casters: compute(shaders::CASTERS_CHOOSE_COMP)?,
            choose_clusters: compute(shaders::CASTERS_CLUSTERS_COMP)?,
            clear_tiles: Pipeline::graphics(layout, &clear)?,
            draw_casters: Pipeline::graphics(layout, &casters)?,
            tiles: buffer((MAX_CASCADES * SHADOW_TILES.pow(2)) as usize * size_of::<Tile>())?,
            marks: buffer(size_of::<Marks>())?,
            kept: None,
        })
    }

    /// The next frame keeps nothing of the map.
    pub(crate) fn forget(&mut self) {
        self.kept = None;
    }

    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        quads: &QuadPasses<'_>,
        cascades: &Cascades,
        settings: &DrawSettings,
    ) {
        let QuadPasses { scene, culler, targets, bindings, .. } = *quads;
        let tables = &scene.tables;
        let has_casters = tables.has_casters.replace(true);
        let kept = self.kept.replace(*cascades).filter(|_| settings.shadow_cache && has_casters);
        let lost_cascades = kept.map_or(u32::MAX, |kept| cascades.moved_since(&kept));
        let is_cleared = lost_cascades.trailing_ones() >= cascades.count;
        // A map that starts empty lacks nearly every cluster of the nodes that it lacks.
        let most_listed = if is_cleared { 0 } else { settings.most_listed_quads };
        let push = CullPush {
            tiles: self.tiles.address(),
            marks: self.marks.address(),
            lost_cascades: if is_cleared { u32::MAX } else { lost_cascades },
            ..culler.push(recorder.slot(), PHASE_SHADOWS, most_listed, scene, targets)
        };

        recorder.transfer(c"shadow cull", [&[]; 2], |pass| {
            pass.zero(&self.marks);
            if !has_casters {
                pass.zero(&tables.casters);
            }
        });
        recorder.compute(c"shadow cull", &[&targets.solid.depth], |pass| {
            let run = |pipeline, groups| pass.dispatch(pipeline, Some(bindings), &push, groups);
            if settings.occlusion {
                run(
                    &self.find_receivers,
                    targets.size().map(|pixels| pixels.div_ceil(PIXEL_GROUP * RECEIVER_BLOCK)),
                );
            }
            run(&self.list_casters, scene.item_workgroups());
            pass.barrier();
            run(&self.diff_casters, [tables.capacity / CULL_GROUP, 1]);
            pass.barrier();
            run(&self.plan_tiles, [SHADOW_TILES, cascades.count]);
            pass.barrier();
            let stages = Stages {
                choose: &self.choose_casters,
                clusters: &self.choose_clusters,
                is_chunked: false,
            };
            culler.dispatch(pass, stages, &push, scene, targets, bindings);
        });

        let map = Attachment { image: &targets.shadow_map, clear: is_cleared.then_some(0.0) };
        recorder.draw(c"shadows", &[map], &[], |pass| {
            pass.bind_indices(quads.indices);
            pass.bind(&self.clear_tiles, bindings, &push);
            pass.indirect(&self.marks, 0..1, &self.marks, offset_of!(Marks, clear_commands));
            culler.slots_used.update(|used| used + 1);
            pass.bind(&self.draw_casters, bindings, &push);
            for &batch in Batch::SOLID.iter().filter(|batch| scene.has(**batch)) {
                culler.draw(pass, &push, scene, batch);
            }
        });
    }
}
