//! The passes of one frame, in order.

use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_gpu::{
    Binding, Bindings, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Image, Layout, Memory, Recorder,
    Sampler,
};
use farfield_mesher::DrawItem;
use farfield_profile::zone;
use farfield_shaders::constants::{
    BINDING_SKY, BINDING_TILES, COMMAND_QUADS, FLAG_FADE, FLAG_GLASS, FLAG_LIQUID,
};
use farfield_shaders::shared::{Frame, Tally};
use farfield_storage::{BlockBox, BlockPos, MaterialId, MaterialTable};

use crate::cascades::Cascades;
use crate::census::Census;
use crate::cull::Culler;
use crate::debris::Debris;
use crate::direct::DirectCalls;
use crate::history::History;
use crate::materials::Materials;
use crate::pipelines::Pipelines;
use crate::quads::QuadPasses;
use crate::shading::{Screen, Shading};
use crate::shadows::Shadows;
use crate::tables::Batch;
use crate::targets::{Targets, shadow_map};
use crate::{
    ByLevel, Camera, Capture, DrawMode, DrawSettings, Funnel, Purpose, Scene, View, air, uniforms,
};

/// A [`Frame`], and its descriptor set with each of the two images of history.
type Uniforms = (Buffer, [Bindings; 2]);

/// Draws scenes of one world's materials.
pub struct Renderer {
    gpu: Arc<Gpu>,
    layout: Layout,
    culler: Culler,
    census: Census,
    shadows: Shadows,
    debris: Debris,
    pipelines: Pipelines,
    shading: Shading,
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
    direct_tallies: [Option<Tally>; FRAMES_IN_FLIGHT],
}

impl Renderer {
    /// A renderer for pictures of `size`. Its uploads go into `recorder`.
    pub fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        materials: &MaterialTable,
        atlas: &Atlas,
        size: [u32; 2],
    ) -> Result<Self, GpuError> {
        let _zone = zone!("make renderer");
        let corners = |quad: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
        let staged =
            Buffer::holding(gpu, "indices", &Vec::from_iter((0..COMMAND_QUADS).map(corners)))?;
        let indices = Buffer::new(gpu, "indices", staged.bytes(), Memory::Device)?;
        recorder.transfer(c"indices", [&[]; 2], |pass| pass.copy_all(&staged, &indices));

        let targets = Targets::new(gpu, size)?;
        let layout = Layout::new(gpu, 1, 1 + targets.layers(0).len())?;
        let mut renderer = Self {
            gpu: Arc::clone(gpu),
            culler: Culler::new(gpu, &layout)?,
            census: Census::new(gpu, &layout)?,
            shadows: Shadows::new(gpu, &layout)?,
            debris: Debris::new(gpu)?,
            pipelines: Pipelines::new(&layout, View::default())?,
            shading: Shading::new(&layout, View::default())?,
            layout,
            materials: Materials::new(gpu, materials, atlas)?,
            samplers: [Sampler::tiling(gpu)?, Sampler::exact(gpu)?, Sampler::smooth(gpu)?],
            indices,
            targets,
            frames: Vec::new(),
            history: History::default(),
            sky_of: None,
            direct_tallies: [None; FRAMES_IN_FLIGHT],
        };
        renderer.materials.upload(recorder);
        renderer.bind_targets()?;
        Ok(renderer)
    }

    /// Changes the size of the pictures, and the atlas if one is given. A failure changes neither.
    pub fn configure(
        &mut self,
        size: [u32; 2],
        atlas: Option<(&MaterialTable, &Atlas)>,
    ) -> Result<(), GpuError> {
        let resized = (size != self.targets.size()).then(|| Targets::new(&self.gpu, size));
        let materials = atlas.map(|(materials, atlas)| Materials::new(&self.gpu, materials, atlas));
        let (mut targets, mut materials) = (resized.transpose()?, materials.transpose()?);
        if targets.is_none() && materials.is_none() {
            return Ok(());
        }
        let mut swap = |renderer: &mut Self| {
            targets.iter_mut().for_each(|other| std::mem::swap(other, &mut renderer.targets));
            materials.iter_mut().for_each(|other| std::mem::swap(other, &mut renderer.materials));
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
        if self.pipelines.view != settings.view {
            (self.pipelines, self.shading) = (
                Pipelines::new(&self.layout, settings.view)?,
                Shading::new(&self.layout, settings.view)?,
            );
        }
        if settings.view != View::Shaded
            || settings.shadow_blocks == 0.0
            || settings.purpose == Purpose::Depths
        {
            return Ok(None);
        }
        let cascades =
            Cascades::fit(camera, self.targets.size(), settings.sun, settings.shadow_blocks);
        let map = &self.targets.shadow_map;
        if (map.size()[0], map.layers()) != (cascades.texels, cascades.count) {
            self.shadows.forget();
            let new = shadow_map(&self.gpu, cascades.texels, cascades.count)?;
            let old = std::mem::replace(&mut self.targets.shadow_map, new);
            self.bind_targets().inspect_err(|_| self.targets.shadow_map = old)?;
        }
        Ok(Some(cascades))
    }

    /// Records a frame of `items`, the list that `scene` was last given. Returns the number
    /// of draw calls for the quads of the main view.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        items: &[DrawItem],
        camera: &Camera,
        settings: &DrawSettings,
    ) -> Result<u32, GpuError> {
        let _zone = zone!("record frame");
        self.materials.upload(recorder);
        let (cascades, size, slot) =
            (self.prepare(camera, settings)?, self.targets.size(), recorder.slot());

        // Only the shaded view sees through glass. The others draw it into the liquid's layer.
        let (shaded, glass) =
            (settings.view == View::Shaded, settings.glass && scene.has(Batch::Glass));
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
        for ((buffer, _), camera) in self.frames[slot].iter_mut().zip([camera, cull_camera]) {
            let subpixel_bits = self.gpu.limits().sub_pixel_precision_bits;
            buffer.write(0, &[uniforms::seen_from(frame, camera, size, subpixel_bits)]);
        }
        let direct = (settings.mode == DrawMode::Direct)
            .then(|| DirectCalls::choose(scene, items, cull_camera, size, settings));
        self.direct_tallies[slot] = direct.as_ref().map(|direct| direct.tally);

        let ([(_, bindings), (_, culling)], targets) = (&self.frames[slot], &self.targets);
        let history = self.history.image;
        let (bindings, culling) = (&bindings[history], &culling[history]);
        let quads = QuadPasses {
            scene,
            culler: &self.culler,
            targets,
            pipelines: &self.pipelines,
            bindings,
            indices: &self.indices,
            tiles: &self.materials.tiles,
            direct: direct.as_ref(),
        };
        self.culler.begin(recorder, scene);
        let mut calls = quads.solids(recorder, culling, settings);
        if settings.debris && settings.view != View::Overdraw {
            self.debris.record(recorder, &quads, &self.pipelines.debris, settings.seconds);
        }
        if settings.purpose == Purpose::Depths {
            return Ok(calls);
        }
        let (screen, sky) = (Screen { targets, bindings, history }, (frame.sun, frame.altitude_km));
        if shaded && self.sky_of.replace(sky) != Some(sky) {
            self.shading.record_sky(recorder, &screen);
        }
        if !surfaces.is_empty() {
            calls += quads.liquid(recorder, &surfaces);
        }
        if glass && shaded {
            calls += quads.glass(recorder);
        }
        if let Some(cascades) = &cascades {
            self.shadows.record(recorder, &quads, cascades, settings);
        }
        self.shading.record(recorder, &screen, blends);
        self.history.image = 1 - history;
        self.culler.end(recorder);
        self.census.record(recorder, targets, bindings, settings.census);
        Ok(calls)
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

    /// What culling counted in the frame of `slot`, once that has finished.
    pub fn funnel(&self, slot: usize) -> Funnel {
        let on_gpu = self.culler.tally(slot);
        let mut funnel = self.direct_tallies[slot].unwrap_or(on_gpu).funnel;
        funnel.shadow_quads = on_gpu.funnel.shadow_quads;
        funnel
    }

    /// The quads that the frame of `slot` drew in the main view, and its pixels if it counted them.
    pub fn quads_and_pixels(&self, slot: usize) -> [ByLevel<u32>; 2] {
        let tally = self.direct_tallies[slot].unwrap_or_else(|| self.culler.tally(slot));
        [tally.level_quads, self.census.pixels(slot)]
    }

    /// Makes its pipelines again, from the shaders that the device now has.
    pub fn reload_shaders(&mut self) -> Result<(), GpuError> {
        self.pipelines = Pipelines::new(&self.layout, self.pipelines.view)?;
        self.shading = Shading::new(&self.layout, self.pipelines.view)?;
        self.sky_of = None;
        self.shadows = Shadows::new(&self.gpu, &self.layout)?;
        self.census = Census::new(&self.gpu, &self.layout)?;
        Culler::new(&self.gpu, &self.layout).map(|culler| self.culler = culler)
    }
}
