//! Cached cascaded shadow maps. Compute shaders find the tiles that lack casters, and one pass draws
//! those casters into all cascades. `shadows/cache.glsl` states the cache's invariant.

mod cascades;

use std::mem::offset_of;

use cascades::{Cascades, map_texels};
use farfield_gpu::{
    Address, Buffer, Compute, DepthTest, GraphicsSpec, Image, ImageSpec, Layout, Load, Memory,
    Pipeline, Recorder, Result, vk,
};
use farfield_shaders as shaders;
use farfield_shaders::constants::{
    CULL_GROUP, MAX_CASCADES, PHASE_SHADOWS, PIXEL_GROUP, RECEIVER_BLOCK, SHADOW_TILES,
};
use farfield_shaders::shared::{
    CasterPush, Marks, QuadPush, ShadowCachePush, ShadowDrawPush, Tile,
};
use farfield_view::Technique;

use crate::View;
use crate::culling::{Culler, Output, Phase};
use crate::scene::{Batch, Tables};
use crate::shared::{Context, FrameInputs};

pub(crate) struct ShadowPipelines {
    find_receivers: Pipeline,
    list_casters: Pipeline,
    diff_casters: Pipeline,
    plan_tiles: Pipeline,
    choose_nodes: Pipeline,
    choose_clusters: Pipeline,
    clear_tiles: Pipeline,
    draw_casters: Pipeline,
}

impl ShadowPipelines {
    pub(crate) fn new(layout: &Layout) -> Result<Self> {
        let casters = GraphicsSpec {
            vertex: shaders::SHADOW_VERT,
            fragment: Some(shaders::SHADOW_FRAG),
            constants: &[],
            colours: &[],
            depth: DepthTest::Shadow,
            cull: vk::CullModeFlags::NONE,
        };
        let (vertex, depth) = (shaders::TILE_CLEAR_VERT, DepthTest::ShadowReset);
        let clear = GraphicsSpec { vertex, fragment: None, depth, ..casters };
        let compute = |shader| Pipeline::compute(layout, shader, &[]);
        Ok(Self {
            find_receivers: compute(shaders::RECEIVERS_COMP)?,
            list_casters: compute(shaders::CASTERS_LIST_COMP)?,
            diff_casters: compute(shaders::CASTERS_DIFF_COMP)?,
            plan_tiles: compute(shaders::TILES_COMP)?,
            choose_nodes: compute(shaders::CASTERS_CHOOSE_COMP)?,
            choose_clusters: compute(shaders::CASTERS_CLUSTERS_COMP)?,
            clear_tiles: Pipeline::graphics(layout, &clear)?,
            draw_casters: Pipeline::graphics(layout, &casters)?,
        })
    }
}

pub(crate) struct Shadows {
    pub(crate) pipelines: ShadowPipelines,
    /// The cascades, as the layers of one image. The first frame with shadows makes it.
    pub(crate) map: Option<Image>,
    tiles: Buffer,
    marks: Buffer,
    /// This frame's cascades, if the frame has shadows.
    cascades: Option<Cascades>,
    /// The cascades that `map` was last drawn for.
    cached: Option<Cascades>,
}

impl Shadows {
    pub(crate) fn new(layout: &Layout) -> Result<Self> {
        let gpu = layout.gpu();
        let buffer = |bytes: usize| Buffer::new(gpu, "shadow tiles", bytes as u64, Memory::Device);
        Ok(Self {
            pipelines: ShadowPipelines::new(layout)?,
            map: None,
            tiles: buffer((MAX_CASCADES * SHADOW_TILES.pow(2)) as usize * size_of::<Tile>())?,
            marks: buffer(size_of::<Marks>())?,
            cascades: None,
            cached: None,
        })
    }

    /// Invalidates the cache, so that the next frame draws every cascade anew.
    pub(crate) fn forget(&mut self) {
        self.cached = None;
    }

    /// Places this frame's cascades, and returns whether they needed a new `map`.
    pub(crate) fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        inputs: &mut FrameInputs<'_>,
    ) -> Result<bool> {
        let FrameInputs {
            gpu,
            lists,
            camera,
            settings,
            size,
            picture_size,
            view,
            ref mut uniforms,
            ..
        } = *inputs;
        let reach = settings.shadow_reach_blocks().min(settings.distance_blocks);
        let is_wanted = view == View::Shaded && reach != 0.0 && !settings.sampling.is_depth_only();
        self.cascades = is_wanted
            .then(|| Cascades::fit(camera, picture_size, map_texels(size), settings.sun, reach));
        let Some(Cascades { count, texels, axes, each }) = self.cascades else { return Ok(false) };
        self.clear_tables(recorder, lists.tables());
        [uniforms.shadow_x, uniforms.shadow_y] =
            [axes.x_axis, axes.y_axis].map(|v| v.as_vec3().into());
        (uniforms.cascade_count, uniforms.shadow_texels, uniforms.cascades) =
            (count, texels as f32, each);
        if self.map.as_ref().is_some_and(|map| (map.size()[0], map.layers()) == (texels, count)) {
            return Ok(false);
        }
        // A cascade is 4 to 7 times as deep as it is wide, so 16 bits resolve a quarter of a texel.
        let spec = ImageSpec::target("shadow maps", vk::Format::D16_UNORM, [texels; 2]);
        self.map = Some(Image::new(gpu, ImageSpec { layers: Some(count), ..spec })?);
        self.forget();
        Ok(true)
    }

    /// Clears the marks, and the casters unless an earlier frame has left them.
    fn clear_tables(&mut self, recorder: &mut Recorder<'_>, tables: &Tables) {
        let (has_casters, outgrown) =
            (tables.has_casters.replace(true), tables.outgrown_casters.take());
        recorder.transfer(c"shadow cull", |pass| {
            pass.zero(&self.marks);
            if !has_casters {
                pass.zero(&tables.casters);
            }
            outgrown.iter().for_each(|outgrown| pass.copy_all(outgrown, &tables.casters));
        });
        if !has_casters && outgrown.is_none() {
            self.forget();
        }
    }

    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        culler: &Culler,
    ) {
        let (Some(cascades), Some(map)) = (self.cascades, &self.map) else { return };
        let (lists, tables) = (frame.inputs.lists, frame.inputs.lists.tables());
        let cached = self
            .cached
            .replace(cascades)
            .filter(|_| frame.inputs.settings.uses(Technique::ShadowCache));
        let lost_cascades = cached.map_or(u32::MAX, |cached| cascades.moved_since(&cached));
        let is_cleared = lost_cascades.trailing_ones() >= cascades.count;
        // A cleared map lacks nearly every cluster of its casters, so fine culling would not pay.
        let phase = culler.phase(frame, PHASE_SHADOWS, !is_cleared);

        let depths = [&frame.gbuffer.solid.depth, &frame.gbuffer.liquid.depth];
        recorder.compute(c"shadow cull", &depths, |pass| {
            self.find_dirty_tiles(pass, frame, if is_cleared { u32::MAX } else { lost_cascades });
            let choose = [&self.pipelines.choose_nodes, &self.pipelines.choose_clusters];
            phase.dispatch(pass, choose, &self.caster_push(&phase), Output::MultiDraw);
        });

        let QuadPush { nodes, commands, counters, list, runs, .. } = phase.quad_push();
        let (casters, marks) = (tables.casters.reads(), self.marks.reads());
        let push = ShadowDrawPush { nodes, commands, counters, list, runs, casters, marks };
        let map = map.attached(if is_cleared { Load::Clear(0.0) } else { Load::Keep });
        recorder.draw(c"shadows", &[map], &[], |pass| {
            pass.bind_indices(&culler.indices);
            pass.bind(&self.pipelines.clear_tiles, frame.bindings, &push);
            pass.indirect(&self.marks, 0..1, &self.marks, offset_of!(Marks, clear_commands));
            culler.draw_slots.update(|used| used + 1);
            pass.bind(&self.pipelines.draw_casters, frame.bindings, &push);
            for &batch in Batch::SOLID.iter().filter(|batch| lists.has(**batch)) {
                phase.multi_draw(pass, batch);
            }
        });
    }

    /// Marks the tiles that have a new or deeper receiver, or whose casters have changed.
    fn find_dirty_tiles(&self, pass: &Compute<'_>, frame: &Context<'_>, lost_cascades: u32) {
        let FrameInputs { lists, settings, size, ref uniforms, .. } = frame.inputs;
        let push = ShadowCachePush {
            nodes: lists.tables().records.writes(),
            items: lists.items_address(),
            casters: lists.tables().casters.writes(),
            tiles: self.tiles.writes(),
            marks: self.marks.writes(),
            item_count: lists.items.len() as u32,
            lost_cascades,
        };
        let run =
            |pipeline, push, groups| pass.dispatch(pipeline, Some(frame.bindings), &push, groups);
        if settings.uses(Technique::Occlusion) {
            // Finding receivers touches only the marks, so it can overlap the listing of casters.
            let push = ShadowCachePush { marks: push.marks, ..ShadowCachePush::default() };
            let groups = size.map(|pixels| pixels.div_ceil(PIXEL_GROUP * RECEIVER_BLOCK));
            run(&self.pipelines.find_receivers, push, groups);
        }
        let without_marks = ShadowCachePush { marks: Address::default(), ..push };
        run(&self.pipelines.list_casters, without_marks, lists.item_workgroups());
        run(&self.pipelines.diff_casters, push, [lists.tables().capacity / CULL_GROUP, 1]);
        run(&self.pipelines.plan_tiles, push, [SHADOW_TILES, uniforms.cascade_count]);
    }

    fn caster_push(&self, phase: &Phase<'_>) -> CasterPush<Address> {
        let cull = phase.cull_push();
        CasterPush {
            nodes: cull.nodes,
            items: cull.items,
            choices: cull.choices,
            item_groups: cull.item_groups,
            counters: cull.counters,
            head: cull.head,
            runs: cull.runs,
            list_room: cull.list_room,
            item_count: cull.item_count,
            casters: phase.lists().tables().casters.writes(),
            tiles: self.tiles.reads(),
            marks: self.marks.reads(),
        }
    }
}
