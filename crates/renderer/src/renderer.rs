//! The passes of one frame, in order.

use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_gpu::{
    Binding, Bindings, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Image, Layout, Memory, Pipeline,
    Recorder, Sampler,
};
use farfield_mesher::DrawItem;
use farfield_profile::zone;
use farfield_shaders::constants::{
    BINDING_SKY, BINDING_TILES, COMMAND_QUADS, FLAG_FADE, FLAG_GLASS, FLAG_LIQUID,
};
use farfield_shaders::shared::{Frame, Tally};
use farfield_shaders::{DEBRIS_FRAG, DEBRIS_VERT};
use farfield_storage::{BlockBox, BlockPos, MaterialId, MaterialTable};

use crate::cascades::Cascades;
use crate::census::Census;
use crate::cull::Culler;
use crate::debris::Debris;
use crate::history::History;
use crate::materials::Materials;
use crate::pipelines::surface_spec;
use crate::quads::QuadPasses;
use crate::shading::{Screen, Shading};
use crate::shadows::Shadows;
use crate::tables::Batch;
use crate::targets::{Targets, shadow_map};
use crate::ways::{self, Sight, Way};
use crate::{
    ByLevel, Camera, Capture, DrawSettings, Funnel, Purpose, Scene, Style, View, air, uniforms,
};

/// A [`Frame`], and its descriptor set with each of the two images of history.
type Uniforms = (Buffer, [Bindings; 2]);

/// What the CPU asked of the driver in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Calls {
    /// The draw calls for the quads of the main view.
    pub terrain: u32,
    /// The sum of `maxDrawCount` over all multi-draws.
    pub slots: u32,
}

/// What the GPU counted in one frame.
pub struct Counts {
    /// What culling left.
    pub funnel: Funnel,
    /// The commands that found no slot.
    pub spilled_commands: u32,
    /// The quads of the main view.
    pub quads: ByLevel<u32>,
    /// Its pixels, if the frame counted them.
    pub pixels: ByLevel<u32>,
}

/// The pipelines that depend on the style.
struct Styled {
    style: Style,
    way: Box<dyn Way>,
    debris: Pipeline,
    shading: Shading,
    /// Only the shaded view has them.
    shadows: Option<Shadows>,
}

impl Styled {
    fn new(gpu: &Arc<Gpu>, layout: &Layout, style: Style) -> Result<Self, GpuError> {
        let view = style.view;
        Ok(Self {
            style,
            way: ways::make(gpu, layout, style)?,
            debris: Pipeline::graphics(
                layout,
                &surface_spec(view, DEBRIS_VERT, DEBRIS_FRAG, &[view as u32]),
            )?,
            shading: Shading::new(layout, view)?,
            shadows: (view == View::Shaded).then(|| Shadows::new(gpu, layout)).transpose()?,
        })
    }
}

/// Draws scenes of one world's materials.
pub struct Renderer {
    gpu: Arc<Gpu>,
    layout: Layout,
    culler: Culler,
    census: Census,
    debris: Debris,
    styled: Styled,
    materials: Materials,
    samplers: [Sampler; 3],
    /// Two triangles for each of as many quads as one command can draw.
    indices: Buffer,
    targets: Targets,
    /// For each submission in flight, those of the camera that draws and of the one that culls.
    frames: Vec<[Uniforms; 2]>,
    history: History,
    /// The sun and the altitude that the sky's table was made for.
    sky_of: Option<([f32; 3], f32)>,
    /// What the CPU counted, for submissions that it culled.
    own_tallies: [Option<Tally>; FRAMES_IN_FLIGHT],
}

fn layout(gpu: &Arc<Gpu>) -> Result<Layout, GpuError> {
    Layout::new(gpu, 1, 1 + Targets::LAYERS)
}

impl Renderer {
    /// Makes every pipeline of a style and drops it again, for the driver's statistics.
    pub fn compile(gpu: &Arc<Gpu>, style: Style) -> Result<(), GpuError> {
        let layout = layout(gpu)?;
        Culler::new(gpu, &layout)?;
        Census::new(gpu, &layout)?;
        Styled::new(gpu, &layout, style).map(drop)
    }

    /// A renderer for pictures of `size`. Its uploads go into `recorder`.
    pub fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        materials: &MaterialTable,
        atlas: &Atlas,
        size: [u32; 2],
        style: Style,
    ) -> Result<Self, GpuError> {
        let _zone = zone!("make renderer");
        let corners = |quad: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
        let staged =
            Buffer::holding(gpu, "indices", &Vec::from_iter((0..COMMAND_QUADS).map(corners)))?;
        let indices = Buffer::new(gpu, "indices", staged.bytes(), Memory::Device)?;
        recorder.transfer(c"indices", [&[]; 2], |pass| pass.copy_all(&staged, &indices));

        let targets = Targets::new(gpu, size)?;
        let layout = layout(gpu)?;
        let mut renderer = Self {
            gpu: Arc::clone(gpu),
            culler: Culler::new(gpu, &layout)?,
            census: Census::new(gpu, &layout)?,
            debris: Debris::new(gpu)?,
            styled: Styled::new(gpu, &layout, style)?,
            layout,
            materials: Materials::new(gpu, materials, atlas)?,
            samplers: [Sampler::tiling(gpu)?, Sampler::exact(gpu)?, Sampler::smooth(gpu)?],
            indices,
            targets,
            frames: Vec::new(),
            history: History::default(),
            sky_of: None,
            own_tallies: [None; FRAMES_IN_FLIGHT],
        };
        renderer.materials.upload(recorder);
        renderer.bind_targets()?;
        Ok(renderer)
    }

    /// Changes the size of the pictures, their style, and the atlas if one is given. A failure changes none.
    pub fn configure(
        &mut self,
        size: [u32; 2],
        style: Style,
        atlas: Option<(&MaterialTable, &Atlas)>,
    ) -> Result<(), GpuError> {
        let mut styled = (style != self.styled.style)
            .then(|| Styled::new(&self.gpu, &self.layout, style))
            .transpose()?;
        let resized = (size != self.targets.size()).then(|| Targets::new(&self.gpu, size));
        let materials = atlas.map(|(materials, atlas)| Materials::new(&self.gpu, materials, atlas));
        let (mut targets, mut materials) = (resized.transpose()?, materials.transpose()?);
        if targets.is_none() && materials.is_none() && styled.is_none() {
            return Ok(());
        }
        let mut swap = |renderer: &mut Self| {
            targets.iter_mut().for_each(|other| std::mem::swap(other, &mut renderer.targets));
            materials.iter_mut().for_each(|other| std::mem::swap(other, &mut renderer.materials));
            styled.iter_mut().for_each(|other| std::mem::swap(other, &mut renderer.styled));
        };
        self.history.forget();
        self.sky_of = None;
        swap(self);
        self.bind_targets().inspect_err(|_| swap(self))
    }

    fn bind_targets(&mut self) -> Result<(), GpuError> {
        let [tiling, exact, smooth] = &self.samplers;
        let bind = || -> Result<Uniforms, GpuError> {
            let frame = Buffer::holding(&self.gpu, "frame", &[Frame::default()])?;
            let with = |history| {
                let layers = self.targets.layers(history);
                let mut bindings = vec![Binding::Uniform(&frame); 2 + layers.len()];
                bindings[BINDING_TILES as usize] = Binding::Image(&self.materials.tiles, tiling);
                for (number, image) in layers {
                    let sampler = if number == BINDING_SKY { smooth } else { exact };
                    bindings[number as usize] = Binding::Image(image, sampler);
                }
                Bindings::new(&self.layout, &bindings)
            };
            let sets = [with(0)?, with(1)?];
            Ok((frame, sets))
        };
        self.frames = (0..FRAMES_IN_FLIGHT)
            .map(|_| Ok([bind()?, bind()?]))
            .collect::<Result<_, GpuError>>()?;
        Ok(())
    }

    /// Bursts a block into debris, at a time on the clock of [`DrawSettings::seconds`].
    pub fn shatter(&mut self, block: BlockPos, material: MaterialId, seconds: f64) {
        self.debris.add(block, material, seconds);
    }

    /// The next antialiased frame is blended with none before it.
    pub fn forget_history(&mut self) {
        self.history.forget();
    }

    /// The next antialiased frame shows these blocks, and their shadow, as they now are.
    pub fn note_edit(&mut self, blocks: BlockBox) {
        self.history.note_edit(blocks);
    }

    /// Makes what these settings need and the last frame's did not, and places the cascades.
    fn prepare(
        &mut self,
        camera: &Camera,
        settings: &DrawSettings,
    ) -> Result<Option<Cascades>, GpuError> {
        if self.styled.shadows.is_none()
            || settings.shadow_blocks == 0.0
            || settings.purpose == Purpose::Depths
        {
            return Ok(None);
        }
        let cascades =
            Cascades::fit(camera, self.targets.size(), settings.sun, settings.shadow_blocks);
        let map = &self.targets.shadow_map;
        if (map.size()[0], map.layers()) != (cascades.texels, cascades.count) {
            self.styled.shadows.iter_mut().for_each(Shadows::forget);
            let new = shadow_map(&self.gpu, cascades.texels, cascades.count)?;
            let old = std::mem::replace(&mut self.targets.shadow_map, new);
            self.bind_targets().inspect_err(|_| self.targets.shadow_map = old)?;
        }
        Ok(Some(cascades))
    }

    /// Records a frame of `items`, the list that `scene` was last given.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        items: &[DrawItem],
        camera: &Camera,
        settings: &DrawSettings,
    ) -> Result<Calls, GpuError> {
        let _zone = zone!("record frame");
        self.materials.upload(recorder);
        let (cascades, size, slot) =
            (self.prepare(camera, settings)?, self.targets.size(), recorder.slot());

        // Only the shaded view sees through glass. The others draw it into the liquid's layer.
        let (shaded, glass) =
            (self.styled.style.view == View::Shaded, settings.glass && scene.has(Batch::Glass));
        let surfaces =
            [(Batch::Glass, glass && !shaded), (Batch::Liquid, scene.has(Batch::Liquid))];
        let surfaces = Vec::from_iter(
            surfaces.into_iter().filter_map(|(batch, drawn)| drawn.then_some(batch)),
        );
        let jitter_pixels = match settings.purpose {
            Purpose::Single(pixels) => pixels,
            Purpose::Antialiased => self.history.jitter(),
            Purpose::Depths => [0.0; 2],
        };
        let mut frame = uniforms::frame(settings, size, jitter_pixels, cascades.as_ref());
        frame.flags |= if surfaces.is_empty() { 0 } else { FLAG_LIQUID };
        frame.flags |= if glass && shaded { FLAG_GLASS } else { 0 };
        frame.flags |= if settings.purpose == Purpose::Depths { 0 } else { FLAG_FADE };
        frame.materials = self.materials.records.address();
        air::fill(&mut frame, settings, camera.eye);
        if let Purpose::Single(_) = settings.purpose {
            self.history.forget();
        }
        let blends = settings.purpose == Purpose::Antialiased
            && self.history.advance(&mut frame, camera, size);
        let cull_camera = settings.cull_camera.as_ref().unwrap_or(camera);
        let sight = Sight { scene, items, camera: cull_camera, size, settings };
        frame.way_buffer = self.styled.way.begin(recorder, &sight)?;
        self.own_tallies[slot] = self.styled.way.own_tally();
        for ((buffer, _), camera) in self.frames[slot].iter_mut().zip([camera, cull_camera]) {
            let subpixel_bits = self.gpu.limits().sub_pixel_precision_bits;
            buffer.write(0, &[uniforms::seen_from(frame, camera, size, subpixel_bits)]);
        }

        let ([(_, bindings), (_, culling)], targets) = (&self.frames[slot], &self.targets);
        let history = self.history.image;
        let (bindings, culling) = (&bindings[history], &culling[history]);
        let quads = QuadPasses {
            scene,
            culler: &self.culler,
            targets,
            bindings,
            culling,
            indices: &self.indices,
            tiles: &self.materials.tiles,
            way: &*self.styled.way,
        };
        self.culler.begin(recorder, scene);
        let (mut calls, push) = quads.solids(recorder, settings);
        if settings.debris && self.styled.style.view != View::Overdraw {
            self.debris.record(recorder, &quads, &self.styled.debris, settings.seconds);
        }
        if settings.purpose == Purpose::Depths {
            return Ok(Calls::default());
        }
        let (screen, sky) = (Screen { targets, bindings, history }, (frame.sun, frame.altitude_km));
        if shaded && self.sky_of.replace(sky) != Some(sky) {
            self.styled.shading.record_sky(recorder, &screen);
        }
        if !surfaces.is_empty() {
            calls += quads.liquid(recorder, &push, &surfaces);
        }
        if glass && shaded {
            calls += quads.glass(recorder, &push);
        }
        if let (Some(cascades), Some(shadows)) = (&cascades, &mut self.styled.shadows) {
            shadows.record(recorder, &quads, cascades, settings);
        }
        self.styled.shading.record(recorder, &screen, blends);
        self.history.image = 1 - history;
        self.culler.end(recorder);
        self.census.record(recorder, targets, bindings, settings.census);
        Ok(Calls { terrain: calls, slots: self.culler.slots_used.get() })
    }

    /// The last frame drawn, as sRGB bytes in a UNORM image.
    pub fn picture(&self) -> &Image {
        &self.targets.picture
    }

    /// The memory of the shadow maps, which is outside the budget.
    pub fn shadow_bytes(&self) -> u64 {
        let map = &self.targets.shadow_map;
        if map.size() == [1, 1] { 0 } else { map.bytes() }
    }

    /// Records a copy of the frame just drawn from `camera`.
    pub fn capture(
        &self,
        recorder: &mut Recorder<'_>,
        camera: Camera,
    ) -> Result<Capture, GpuError> {
        Capture::record(&self.gpu, recorder, &self.targets, camera)
    }

    /// What the frame of `slot` counted. Call it once for each frame, when that has finished.
    pub fn finish(&mut self, slot: usize) -> Counts {
        let on_gpu = self.culler.finish(slot);
        let Tally { mut funnel, level_quads, .. } = self.own_tallies[slot].unwrap_or(on_gpu);
        (funnel.shadow_quads, funnel.shadow_commands) =
            (on_gpu.funnel.shadow_quads, on_gpu.funnel.shadow_commands);
        let spilled_commands = on_gpu.spilled_commands;
        Counts { funnel, spilled_commands, quads: level_quads, pixels: self.census.pixels(slot) }
    }

    /// Makes its pipelines again, from the shaders that the device now has.
    pub fn reload_shaders(&mut self) -> Result<(), GpuError> {
        self.styled = Styled::new(&self.gpu, &self.layout, self.styled.style)?;
        self.sky_of = None;
        self.census = Census::new(&self.gpu, &self.layout)?;
        Culler::new(&self.gpu, &self.layout).map(|culler| self.culler = culler)
    }
}
