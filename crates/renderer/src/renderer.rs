//! The stages of the renderer, and the passes of one frame in order.

use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_gpu::{Gpu, Image, Layout, Pipeline, Recorder, Result};
use farfield_profile::zone;
use farfield_shaders::constants::{BINDING_COMPOSED, BINDING_SKY, BINDING_TILES};
use farfield_storage::{BlockBox, BlockPos, MaterialId, MaterialTable};
use farfield_stream::DepthPyramid;
use farfield_view::Camera;

use crate::air::Sky;
use crate::lighting::{LightShaders, Lighting, LightingPipelines, Taa, TaaPipelines};
use crate::shared::{Context, Descriptors, FrameInputs, common_uniforms};
use crate::surfaces::{self, Debris, DepthTiles, GBuffer, LevelHistogram, Materials, appearance};
use crate::visibility::{self, Visibility};
use crate::{Calls, Capture, Counts, DrawSettings, FrameLists, PipelineKey, Resolution, View};

/// Draws frames of one world's materials.
pub struct Renderer {
    gpu: Arc<Gpu>,
    key: PipelineKey,
    resolution: Resolution,
    descriptors: Descriptors,
    pipelines: Pipelines,
    materials: Materials,
    gbuffer: GBuffer,
    visibility: Box<dyn Visibility>,
    depth_tiles: DepthTiles,
    debris: Debris,
    sky: Sky,
    lighting: Lighting,
    taa: Taa,
    histogram: LevelHistogram,
}

/// The stages' pipelines, which are made again when the key or the shaders change.
struct Pipelines {
    fade: Pipeline,
    appearance: Pipeline,
    depth_tiles: Pipeline,
    debris: Pipeline,
    sky: Pipeline,
    lighting: LightingPipelines,
    taa: TaaPipelines,
    histogram: Pipeline,
}

impl Pipelines {
    fn new(layout: &Layout, view: View, light_shaders: LightShaders) -> Result<Self> {
        Ok(Self {
            fade: surfaces::fade_pipeline(layout)?,
            appearance: appearance::pipeline(layout)?,
            depth_tiles: DepthTiles::pipeline(layout)?,
            debris: Debris::pipeline(layout, view)?,
            sky: Sky::pipeline(layout)?,
            lighting: LightingPipelines::new(layout, view, light_shaders)?,
            taa: Taa::pipelines(layout)?,
            histogram: LevelHistogram::pipeline(layout)?,
        })
    }
}

impl Renderer {
    /// Records a frame that shows `lists` from `camera`.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        lists: &FrameLists<'_>,
        camera: &Camera,
        settings: &DrawSettings,
    ) -> Result<Calls> {
        let _zone = zone!("record frame");
        let (gpu, view, picture_size) = (&self.gpu, self.key.view, self.resolution.picture);
        let stride = settings.sampling.stride_pixels(self.resolution.drawn);
        let size = self.resolution.drawn.map(|pixels| pixels.div_ceil(stride));
        let uniforms = common_uniforms(settings, size, picture_size);
        let mut inputs =
            FrameInputs { gpu, lists, camera, settings, size, picture_size, view, uniforms };

        // Each stage adds its part to the frame's uniforms. Its uploads and clears all share one barrier.
        self.materials.upload(recorder);
        surfaces::prepare(&mut inputs, &self.materials);
        let lacks_appearances = appearance::prepare(recorder, &mut inputs);
        Sky::prepare(&mut inputs);
        Lighting::prepare(&mut inputs);
        self.taa.prepare(recorder, &mut inputs)?;
        self.histogram.prepare(recorder, &inputs);
        if self.visibility.prepare(recorder, &mut inputs)? {
            self.descriptors.forget_images();
        }
        if self.gbuffer.provide_for(gpu, inputs.uniforms.flags)? {
            self.descriptors.forget_images();
        }

        // The images that shaders sample, each with its binding.
        let mut images =
            vec![(BINDING_TILES, &self.materials.tiles), (BINDING_SKY, &self.sky.table)];
        images.extend(
            self.gbuffer
                .bindings()
                .into_iter()
                .chain([(BINDING_COMPOSED, &self.lighting.composed)]),
        );
        let shadows = self.visibility.shadow_image();
        let sets = self.descriptors.bind(&inputs, &images, shadows, &self.taa.history)?;
        let [bindings, cull_bindings] = sets.each_ref().map(|sets| &sets[self.taa.previous]);
        let (gbuffer, pipelines) = (&self.gbuffer, &self.pipelines);
        let frame = Context { inputs, gbuffer, images, bindings, cull_bindings };

        surfaces::record_fades(recorder, &frame, &pipelines.fade);
        if lacks_appearances {
            appearance::fill(recorder, &frame, &pipelines.appearance);
        }
        self.visibility.draw_solids(recorder, &frame);
        self.debris.record(recorder, &frame, &pipelines.debris);
        if settings.sampling.is_depth_only() {
            self.depth_tiles.record(recorder, &frame, &pipelines.depth_tiles, stride)?;
            return Ok(Calls::default());
        }
        self.sky.record(recorder, &frame, &pipelines.sky);
        self.visibility.draw_translucents(recorder, &frame);
        self.depth_tiles.record(recorder, &frame, &pipelines.depth_tiles, stride)?;
        self.histogram.record(recorder, &frame, &pipelines.histogram)?;
        self.visibility.draw_shadows(recorder, &frame);
        let shadows = self.visibility.shadow_image();
        self.lighting.record(recorder, &frame, &pipelines.lighting, shadows, &self.taa);
        self.taa.record(recorder, &frame, &pipelines.taa);
        let calls = self.visibility.end(recorder);
        self.histogram.read_back(recorder);
        Ok(calls)
    }

    /// A renderer for pictures of `resolution`. Its uploads go into `recorder`.
    pub fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        materials: &MaterialTable,
        atlas: &Atlas,
        resolution: Resolution,
        key: PipelineKey,
    ) -> Result<Self> {
        let (_zone, size) = (zone!("make renderer"), resolution.drawn);
        let (gbuffer, descriptors) = (GBuffer::new(gpu, size)?, Descriptors::new(gpu)?);
        let visibility = visibility::make(&descriptors.layout, key, size)?;
        let mut materials = Materials::new(gpu, materials, atlas)?;
        materials.upload(recorder);
        Ok(Self {
            gpu: Arc::clone(gpu),
            key,
            resolution,
            pipelines: Pipelines::new(&descriptors.layout, key.view, visibility.light_shaders())?,
            descriptors,
            materials,
            gbuffer,
            visibility,
            depth_tiles: DepthTiles::default(),
            debris: Debris::new(gpu)?,
            sky: Sky::new(gpu)?,
            lighting: Lighting::new(gpu, size)?,
            taa: Taa::new(gpu, resolution.picture)?,
            histogram: LevelHistogram::new(gpu)?,
        })
    }

    /// Makes every pipeline of `key` and drops it again, so that the driver reports its statistics.
    pub fn compile(gpu: &Arc<Gpu>, key: PipelineKey) -> Result<()> {
        let layout = Descriptors::layout(gpu)?;
        Pipelines::new(&layout, key.view, visibility::compile(&layout, key)?).map(drop)
    }

    /// Changes the resolution, the pipeline key and, if one is given, the atlas. A failure
    /// changes nothing.
    pub fn configure(
        &mut self,
        resolution: Resolution,
        key: PipelineKey,
        atlas: Option<(&MaterialTable, &Atlas)>,
    ) -> Result<()> {
        let materials = atlas.map(|(materials, atlas)| Materials::new(&self.gpu, materials, atlas));
        let key = (key != self.key).then_some(key);
        let resolution = (resolution != self.resolution).then_some(resolution);
        if key.is_none() && resolution.is_none() && materials.is_none() {
            return Ok(());
        }
        self.rebuild(key, resolution, materials.transpose()?)
    }

    /// Makes all pipelines again, from the shaders that the device now has.
    pub fn reload_shaders(&mut self) -> Result<()> {
        self.visibility.reload_shaders(&self.descriptors.layout)?;
        self.rebuild(Some(self.key), None, None)
    }

    /// Replaces all that depends on the arguments that are `Some`, once nothing more can fail.
    fn rebuild(
        &mut self,
        key: Option<PipelineKey>,
        resolution: Option<Resolution>,
        materials: Option<Materials>,
    ) -> Result<()> {
        let (gpu, layout) = (&self.gpu, &self.descriptors.layout);
        let size = resolution.map(|resolution| resolution.drawn);
        let rival = key.filter(|key| key.mode.draws_quads() != self.key.mode.draws_quads());
        let rival =
            rival.map(|key| visibility::make(layout, key, size.unwrap_or(self.resolution.drawn)));
        let rival = rival.transpose()?;
        let light_shaders = rival.as_ref().unwrap_or(&self.visibility).light_shaders();
        let pipelines = key.map(|key| Pipelines::new(layout, key.view, light_shaders));
        let images = resolution.map(|new @ Resolution { picture, drawn }| -> Result<_> {
            Ok((
                new,
                GBuffer::new(gpu, drawn)?,
                Lighting::new(gpu, drawn)?,
                Taa::new(gpu, picture)?,
            ))
        });
        let (pipelines, images) = (pipelines.transpose()?, images.transpose()?);
        match rival {
            Some(rival) => self.visibility = rival,
            None => self.visibility.configure(layout, key, size)?,
        }

        if let Some(new) = key.zip(pipelines) {
            (self.key, self.pipelines) = new;
        }
        if let Some(new) = images {
            (self.resolution, self.gbuffer, self.lighting, self.taa) = new;
        }
        if let Some(new) = materials {
            self.materials = new;
        }
        self.taa.forget();
        self.sky.forget();
        self.descriptors.forget_images();
        Ok(())
    }

    /// Bursts a block into debris, at a time on the clock of [`DrawSettings::seconds`].
    pub fn shatter(&mut self, block: BlockPos, material: MaterialId, seconds: f64) {
        self.debris.add(block, material, seconds);
    }

    /// Drops the history of temporal antialiasing (TAA), so that the next frame starts afresh.
    pub fn forget_history(&mut self) {
        self.taa.forget();
    }

    /// Drops the TAA history of the pixels that show these blocks or their shadow.
    pub fn note_edit(&mut self, blocks: BlockBox) {
        self.taa.note_edit(blocks);
    }

    /// The last frame drawn, as sRGB bytes in a UNORM image.
    pub fn picture(&self) -> &Image {
        &self.taa.picture
    }

    /// The frames that TAA needs to converge from a still camera.
    pub fn still_frames(&self) -> usize {
        self.taa.still_frames(self.resolution.drawn)
    }

    /// The memory of the shadow maps, which is outside the budget.
    pub fn shadow_bytes(&self) -> u64 {
        self.visibility.shadow_image().map_or(0, Image::bytes)
    }

    /// Records a readback of the frame that was just drawn from `camera`.
    pub fn capture(&self, recorder: &mut Recorder<'_>, camera: Camera) -> Result<Capture> {
        Capture::record(&self.gpu, recorder, [self.picture(), &self.gbuffer.solid.depth], camera)
    }

    /// The depths that a finished frame read back, if it did. They are given only once.
    pub fn take_depths(&mut self, frame_index: usize) -> Option<DepthPyramid> {
        self.depth_tiles.take(frame_index)
    }

    /// What a frame counted. Call this once for each frame, when the GPU has finished it.
    pub fn finish(&mut self, frame_index: usize) -> Counts {
        let pixels = self.histogram.counts(frame_index);
        Counts { pixels, ..self.visibility.collect(frame_index) }
    }
}
