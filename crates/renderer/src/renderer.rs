//! The passes of one frame, in order.

use std::ffi::CStr;
use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_gpu::{
    Attachment, Binding, Bindings, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Layout, Memory,
    Recorder, Sampler,
};
use farfield_mesher::QuadCounts;
use farfield_profile::zone;
use farfield_shaders::constants as glsl;
use farfield_shaders::shared::{Frame, QuadPush};
use farfield_storage::{BlockPos, MaterialTable};

use crate::cull::Culler;
use crate::materials::Materials;
use crate::passes::Pipelines;
use crate::tables::Batch;
use crate::targets::Targets;
use crate::{Camera, Capture, DrawSettings, Funnel, Scene, View};

/// Draws scenes of one world's materials.
pub struct Renderer {
    gpu: Arc<Gpu>,
    layout: Layout,
    culler: Culler,
    pipelines: Option<Pipelines>,
    materials: Materials,
    samplers: [Sampler; 2],
    /// Two triangles for each of as many quads as one command can draw.
    indices: Buffer,
    targets: Targets,
    /// The [`Frame`] of each submission in flight, and the descriptor set that has it.
    slots: Vec<(Buffer, Bindings)>,
}

impl Renderer {
    /// A renderer for pictures of `size`. Its uploads go into `recorder`.
    pub fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        materials: &MaterialTable,
        size: [u32; 2],
    ) -> Result<Self, GpuError> {
        let _zone = zone!("make renderer");
        let corners = |quad: u32| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
        let staged = Buffer::holding(
            gpu,
            "indices",
            &Vec::from_iter((0..QuadCounts::MAX_ADJACENT).map(corners)),
        )?;
        let indices = Buffer::new(gpu, "indices", staged.bytes(), Memory::Device)?;
        recorder.transfer(c"indices", [&[]; 2], |pass| pass.copy_all(&staged, &indices));

        let targets = Targets::new(gpu, size)?;
        let layout = Layout::new(gpu, 1, 1 + targets.layers().len())?;
        let mut renderer = Self {
            gpu: Arc::clone(gpu),
            culler: Culler::new(gpu, &layout)?,
            layout,
            pipelines: None,
            materials: Materials::new(gpu, recorder, materials, &Atlas::builtin())?,
            samplers: [Sampler::tiling(gpu)?, Sampler::exact(gpu)?],
            indices,
            targets,
            slots: Vec::new(),
        };
        renderer.bind_targets()?;
        Ok(renderer)
    }

    /// Changes the size of the pictures.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), GpuError> {
        if size != self.targets.size() {
            self.targets = Targets::new(&self.gpu, size)?;
            self.bind_targets()?;
        }
        Ok(())
    }

    fn bind_targets(&mut self) -> Result<(), GpuError> {
        self.slots.clear();
        let [tiling, exact] = &self.samplers;
        for _ in 0..FRAMES_IN_FLIGHT {
            let frame = Buffer::holding(&self.gpu, "frame", &[Frame::default()])?;
            let mut bindings =
                vec![Binding::Uniform(&frame), Binding::Image(&self.materials.tiles, tiling)];
            bindings.extend(
                self.targets.layers().into_iter().map(|image| Binding::Image(image, exact)),
            );
            let bindings = Bindings::new(&self.layout, &bindings)?;
            self.slots.push((frame, bindings));
        }
        Ok(())
    }

    /// Records a frame, and returns the number of draw calls that it makes for quads.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        camera: &Camera,
        settings: &DrawSettings,
    ) -> Result<u32, GpuError> {
        let _zone = zone!("record frame");
        // Only the shaded view sees through glass. The others draw it into the liquid's layer.
        let (surfaces, panes): (&[_], &[_]) = match settings.view {
            View::Shaded => (&[Batch::Liquid], &[Batch::Glass]),
            _ => (&[Batch::Glass, Batch::Liquid], &[]),
        };
        let [has_surfaces, has_panes] =
            [surfaces, panes].map(|list| list.iter().any(|&b| scene.has(b)));
        let flags = [
            (settings.frustum, glsl::FLAG_FRUSTUM),
            (settings.facing, glsl::FLAG_FACING),
            (settings.fog, glsl::FLAG_FOG),
            (has_surfaces, glsl::FLAG_LIQUID),
            (has_panes, glsl::FLAG_GLASS),
        ];
        let flags = flags.into_iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum();
        let frame = Frame { flags, ..self.frame(camera, settings) };
        self.slots[recorder.slot()].0.write(0, &[frame]);
        let pipelines = match self.pipelines.take() {
            Some(pipelines) if pipelines.view == settings.view => pipelines,
            _ => Pipelines::new(&self.layout, settings.view)?,
        };
        let pipelines = &*self.pipelines.insert(pipelines);

        let (culler, targets, bindings) =
            (&self.culler, &self.targets, &self.slots[recorder.slot()].1);
        let mut calls = 0;
        let mut draw = |recorder: &mut Recorder<'_>,
                        name: &'static CStr,
                        to: &[Attachment<'_>],
                        batches: &[Batch]| {
            recorder.draw(name, to, &[&self.materials.tiles], |pass| {
                pass.bind_indices(&self.indices);
                for &batch in batches.iter().filter(|batch| scene.has(**batch)) {
                    pass.bind(
                        pipelines.of(batch),
                        bindings,
                        &QuadPush { nodes: scene.tables.records.address() },
                    );
                    culler.draw(pass, scene, batch);
                    calls += 1;
                }
            });
        };
        let solids = &[Batch::Opaque, Batch::Cutout];

        culler.begin(recorder);
        let first = if settings.occlusion { glsl::PHASE_EARLY } else { glsl::PHASE_ONLY };
        culler.cull(recorder, (c"cull", first), scene, targets, bindings);
        draw(recorder, c"solid", &targets.solid.attachments(true), solids);
        if settings.occlusion {
            culler.build_pyramid(recorder, targets, bindings);
            culler.cull(recorder, (c"cull late", glsl::PHASE_LATE), scene, targets, bindings);
            draw(recorder, c"solid late", &targets.solid.attachments(false), solids);
        }
        if has_surfaces {
            draw(recorder, c"liquid", &targets.liquid.attachments(true), surfaces);
        }
        if has_panes {
            let glass = Attachment { image: &targets.glass, clear: Some(1.0) };
            draw(
                recorder,
                c"glass",
                &[glass, Attachment { image: &targets.solid.depth, clear: None }],
                panes,
            );
        }
        let picture = Attachment { image: &targets.picture, clear: Some(0.0) };
        recorder.draw(c"compose", &[picture], &targets.layers(), |pass| {
            pass.bind(&pipelines.compose, bindings, &());
            pass.vertices(3, 1);
        });
        culler.end(recorder);
        Ok(calls)
    }

    fn frame(&self, camera: &Camera, settings: &DrawSettings) -> Frame {
        let size = self.targets.size();
        let ([right, up], eye_block) =
            (camera.half_extents(size), BlockPos::containing(camera.eye).0);
        Frame {
            right: right.as_vec3().into(),
            near_blocks: Camera::NEAR_BLOCKS as f32,
            up: up.as_vec3().into(),
            pixel_size: camera.focal_pixels(size).recip() as f32,
            forward: camera.forward.as_vec3().into(),
            distance_blocks: settings.distance_blocks as f32,
            eye_block: eye_block.as_ivec3().into(),
            flags: 0,
            eye_fraction: (camera.eye - eye_block.as_dvec3()).as_vec3().into(),
            detail_blocks: settings.detail_blocks.min(1e20) as f32,
            sun: settings.sun.normalize_or_zero().as_vec3().into(),
            ao_strength: settings.ao_strength as f32,
            size,
            materials: self.materials.records.address(),
        }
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
        self.culler.funnel(slot)
    }
}
