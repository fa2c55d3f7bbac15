//! The ray marcher, which fills the G-buffer and finds shadows with no quads and no shadow maps.
//!
//! Each resident node holds a [`NodeTree`], and the [`Cut`] joins the drawn ones into one octree. A
//! compute pass marches a ray for each pixel, with a dispatch for each class of cells. It leaves its hits
//! in a visibility buffer, from which a full-screen pass fills the G-buffer.

mod bricks;
mod cut;
mod tree;

use std::ffi::CStr;

use cut::Cut;
use farfield_gpu::{
    Attachment, Blend, Buffer, DepthTest, FRAMES_IN_FLIGHT, GraphicsSpec, Image, Layout, Load,
    Memory, Pipeline, Recorder, Result, vk,
};
use farfield_shaders::constants::{BATCH_ID, BINDING_TILES, LIQUID_ID, PIXEL_GROUP, VIEW_ID};
use farfield_shaders::shared::{HitsPush, RayCounters, RayPush};
use farfield_shaders::{self as shaders};
use farfield_storage::{BlockPos, Class};
pub use tree::NodeTree;

use crate::lighting::LightShaders;
use crate::scene::ListVersion;
use crate::shared::{COLOUR, Context, Counters, FrameInputs, StagedTable, full_screen_pipeline};
use crate::surfaces::surface_spec;
use crate::visibility::{Translucents, Visibility};
use crate::{Calls, Counts, PipelineKey, View};

const LIGHT_SHADERS: LightShaders =
    LightShaders { solid: shaders::RAY_LIGHT_FRAG, liquid: shaders::RAY_WATER_FRAG };
/// A pixel's hit: see `ray_march/hit.glsl`.
const HIT_BYTES: u64 = 16;
const SOLID: [Class; 2] = [Class::Opaque, Class::Cutout];

struct RayPipelines {
    /// The rays from the eye to the nearest face of each class.
    eye_rays: [Pipeline; 4],
    glass_rays: Pipeline,
    /// The rays to the sun through each solid class.
    sun_rays: [Pipeline; 2],
    /// These move hits into the G-buffer's solid layer, its liquid layer and its glass image.
    solid_hits: Pipeline,
    liquid_hits: Pipeline,
    panes: Pipeline,
}

impl RayPipelines {
    fn new(layout: &Layout, view: View) -> Result<Self> {
        let rays = |shader, class: Class| {
            let mut constants = [0; BATCH_ID as usize + 1];
            constants[BATCH_ID as usize] = class as u32;
            Pipeline::compute(layout, shader, &constants)
        };
        let hits = |is_liquid: bool| {
            let mut constants = [0; LIQUID_ID as usize + 1];
            constants[VIEW_ID as usize] = view as u32;
            constants[LIQUID_ID as usize] = is_liquid.into();
            let spec = surface_spec(view, shaders::SCREEN_VERT, shaders::HITS_FRAG, &constants);
            let (depth, cull) = (DepthTest::Reset, vk::CullModeFlags::NONE);
            Pipeline::graphics(layout, &GraphicsSpec { depth, cull, ..spec })
        };
        let [opaque, cutout, glass, liquid] =
            Class::ALL.map(|class| rays(shaders::EYE_RAYS_COMP, class));
        let [through_opaque, through_cutout] =
            SOLID.map(|class| rays(shaders::SUN_RAYS_COMP, class));
        Ok(Self {
            eye_rays: [opaque?, cutout?, glass?, liquid?],
            glass_rays: rays(shaders::GLASS_RAYS_COMP, Class::Glass)?,
            sun_rays: [through_opaque?, through_cutout?],
            solid_hits: hits(false)?,
            liquid_hits: hits(true)?,
            panes: full_screen_pipeline(
                layout,
                shaders::PANES_FRAG,
                &[],
                &[(COLOUR, Blend::Replace)],
                DepthTest::Off,
            )?,
        })
    }
}

pub(crate) struct RayMarcher {
    pipelines: RayPipelines,
    cut: Cut,
    /// The draw list that `cut` was built from, unless the cut must be built again in any case.
    cut_version: Option<ListVersion>,
    cut_table: StagedTable,
    /// The visibility buffer. Each pass of rays overwrites it.
    hits: Buffer,
    counters: Counters,
    /// The pixels of each frame in flight.
    pixels: [u32; FRAMES_IN_FLIGHT],
}

fn hit_buffer(layout: &Layout, [width, height]: [u32; 2]) -> Result<Buffer> {
    let bytes = u64::from(width) * u64::from(height) * HIT_BYTES;
    Buffer::new(layout.gpu(), "ray hits", bytes, Memory::Device)
}

impl RayMarcher {
    pub(crate) fn new(layout: &Layout, view: View, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            pipelines: RayPipelines::new(layout, view)?,
            cut: Cut::default(),
            cut_version: None,
            cut_table: StagedTable::new(layout.gpu(), "cut")?,
            hits: hit_buffer(layout, size)?,
            counters: Counters::new::<RayCounters>(layout.gpu(), c"counts")?,
            pixels: [0; _],
        })
    }

    /// Makes every pipeline and drops it again. Returns the light shaders.
    pub(crate) fn compile(layout: &Layout, view: View) -> Result<LightShaders> {
        RayPipelines::new(layout, view).map(|_| LIGHT_SHADERS)
    }

    fn has(&self, class: Class) -> bool {
        !self.cut.bounds[class as usize].is_empty()
    }

    fn translucents(&self, inputs: &FrameInputs<'_>) -> Translucents<Class> {
        Translucents::new(inputs, [Class::Glass, Class::Liquid], |class| self.has(class))
    }

    /// Records a pass that marches rays through each of `classes`, and may sample `reads`. The first
    /// dispatch writes every hit, so it runs even if its class is absent.
    fn march<'a>(
        &self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        (name, reads): (&'static CStr, &[&Image]),
        classes: &[Class],
        pipeline_of: impl Fn(Class) -> &'a Pipeline,
    ) {
        let FrameInputs { camera, lists, settings, size, .. } = frame.inputs;
        let (home_branch, home_bit) = self.cut.home(BlockPos::containing(camera.eye));
        let wanted = classes.iter().filter(|&&class| class == classes[0] || self.has(class));
        recorder.compute(name, &[reads, &[frame.image(BINDING_TILES)]].concat(), |pass| {
            for &class in wanted {
                // The margin is far wider than the rounding of a ray's times.
                let bounds = self.cut.bounds[class as usize];
                let [low, high] =
                    [bounds.min, bounds.max].map(|block| block.0.as_dvec3() - camera.eye);
                let margin = 1.0 + 1e-5 * low.abs().max(high.abs());
                let push = RayPush {
                    low: (low - margin).as_vec3().into(),
                    high: (high + margin).as_vec3().into(),
                    home_branch,
                    home_bit,
                    nodes: lists.tables().records.reads(),
                    cut: self.cut_table.reads(),
                    hits: self.hits.writes(),
                    counters: self.counters.buffer.writes(),
                    is_first: (class == classes[0]).into(),
                    is_eye_buried: settings.surfaces.is_eye_buried.into(),
                };
                let groups = size.map(|pixels| pixels.div_ceil(PIXEL_GROUP));
                pass.dispatch(pipeline_of(class), Some(frame.bindings), &push, groups);
            }
        });
    }

    /// Records a full-screen pass that moves the hits into `targets`.
    fn resolve(
        &self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        name: &'static CStr,
        (targets, pipeline): (&[Attachment<'_>], &Pipeline),
    ) {
        let push = HitsPush {
            nodes: frame.inputs.lists.tables().records.reads(),
            hits: self.hits.reads(),
        };
        recorder.draw(name, targets, &[frame.image(BINDING_TILES)], |pass| {
            pass.restrict_to(frame.inputs.size);
            pass.bind(pipeline, frame.bindings, &push);
            pass.vertices(3, 1);
        });
    }

    fn eye_rays(&self, class: Class) -> &Pipeline {
        &self.pipelines.eye_rays[class as usize]
    }
}

impl Visibility for RayMarcher {
    fn configure(
        &mut self,
        layout: &Layout,
        key: Option<PipelineKey>,
        size: Option<[u32; 2]>,
    ) -> Result<()> {
        let pipelines = key.map(|key| RayPipelines::new(layout, key.view)).transpose()?;
        if let Some(size) = size {
            self.hits = hit_buffer(layout, size)?;
        }
        if let Some(pipelines) = pipelines {
            self.pipelines = pipelines;
        }
        Ok(())
    }

    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        inputs: &mut FrameInputs<'_>,
    ) -> Result<bool> {
        let version = Some(inputs.lists.version()).filter(|_| !inputs.lists.is_fading);
        if version.is_none() || version != self.cut_version.take() {
            self.cut.rebuild(inputs.lists);
            self.cut_table.upload(inputs.gpu, recorder, &self.cut.tables)?;
        }
        self.cut_version = version;
        inputs.uniforms.flags |= self.translucents(inputs).flags();
        inputs.uniforms.shadow_words = self.hits.reads();
        self.pixels[recorder.frame_index()] = inputs.size[0] * inputs.size[1];
        self.counters.clear(recorder);
        Ok(false)
    }

    fn draw_solids(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>) {
        let solid = &frame.gbuffer.solid;
        // The shader names the solid depth, though only rays through liquid and glass read it.
        self.march(recorder, frame, (c"rays", &[&solid.depth]), &SOLID, |class| {
            self.eye_rays(class)
        });
        self.resolve(
            recorder,
            frame,
            c"solid",
            (&solid.attachments(true), &self.pipelines.solid_hits),
        );
    }

    fn draw_translucents(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>) {
        let (Translucents { liquids, has_glass }, gbuffer) =
            (self.translucents(&frame.inputs), frame.gbuffer);
        if !liquids.is_empty() {
            let pass = (c"liquid rays", &[&gbuffer.solid.depth][..]);
            self.march(recorder, frame, pass, &liquids, |class| self.eye_rays(class));
            let targets = gbuffer.liquid.attachments(true);
            self.resolve(recorder, frame, c"liquid", (&targets, &self.pipelines.liquid_hits));
        }
        if has_glass {
            let reads = [&gbuffer.liquid.images()[..], &[&gbuffer.solid.depth]].concat();
            let rays = |_| &self.pipelines.glass_rays;
            self.march(recorder, frame, (c"glass rays", &reads), &[Class::Glass], rays);
            let targets = [gbuffer.glass.attached(Load::Discard)];
            self.resolve(recorder, frame, c"glass", (&targets, &self.pipelines.panes));
        }
    }

    fn draw_shadows(&mut self, recorder: &mut Recorder<'_>, frame: &Context<'_>) {
        if frame.inputs.view == View::Shaded && frame.inputs.settings.shadow_reach_blocks() > 0.0 {
            let rays = |class| &self.pipelines.sun_rays[class as usize];
            let reads = frame.gbuffer.layers();
            self.march(recorder, frame, (c"sun rays", &reads), &SOLID, rays);
        }
    }

    fn end(&mut self, recorder: &mut Recorder<'_>) -> Calls {
        self.counters.read_back(recorder);
        Calls::default()
    }

    fn light_shaders(&self) -> LightShaders {
        LIGHT_SHADERS
    }

    fn collect(&mut self, frame_index: usize) -> Counts {
        let pixels = std::mem::take(&mut self.pixels[frame_index]);
        if pixels == 0 {
            return Counts::default();
        }
        let RayCounters { steps: [low, high], exhausted_rays } = self.counters.get(frame_index);
        let steps = u64::from(high) << 32 | u64::from(low);
        Counts { ray_steps: steps as f64 / f64::from(pixels), exhausted_rays, ..Counts::default() }
    }
}
