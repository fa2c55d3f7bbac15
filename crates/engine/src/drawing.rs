//! The second step of a frame: handing the renderer the draw list and the frame's settings.

use std::sync::Arc;

use farfield_gpu::{Gpu, Recorder};
use farfield_renderer::{
    AirSettings, Calls, CullSettings, DrawSettings, FrameLists, LightSettings, Renderer, Sampling,
    SurfaceSettings,
};
use farfield_storage::{BlockBox, VoxelSource};
use farfield_view::Camera;
use glam::{DVec3, Vec3Swizzles};

use crate::immersion::Immersion;
use crate::streaming::Streaming;
use crate::{Error, Settings, Technique};

/// What a frame does with the cross-fades that are under way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fading {
    Advances,
    Paused,
    /// The fades end before the frame is drawn.
    Ended,
    /// The frame leaves out the meshes that are fading out, and the fades go on afterwards.
    Hidden,
}

/// How one frame differs from what the engine's settings say.
#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub(crate) fading: Fading,
    /// Where pixels are sampled. `None` leaves that to the settings.
    pub(crate) sampling: Option<Sampling>,
    pub(crate) has_shadows: bool,
    pub(crate) counts_pixels: bool,
    /// Whether the frame reads back its depths for streaming.
    pub(crate) reads_depths: bool,
}

impl Shot {
    /// A frame of a moving picture.
    pub(crate) fn moving(fading: Fading) -> Self {
        Self {
            fading,
            sampling: None,
            has_shadows: true,
            counts_pixels: false,
            reads_depths: false,
        }
    }

    /// A frame of a still picture, in which nothing fades.
    pub(crate) fn still(sampling: Sampling) -> Self {
        Self { sampling: Some(sampling), ..Self::moving(Fading::Ended) }
    }

    /// Only the depths of the pixels' centres, with nothing fading.
    pub(crate) fn depths() -> Self {
        Self { fading: Fading::Hidden, ..Self::still(Sampling::DepthOnly) }
    }

    /// Only what streaming needs in order to tell which nodes are hidden.
    pub(crate) fn occluders() -> Self {
        Self { sampling: Some(Sampling::Occluders), reads_depths: true, ..Self::depths() }
    }
}

pub(crate) struct Drawing {
    pub(crate) renderer: Renderer,
    /// The camera that culling and streaming use while they are frozen.
    pub(crate) frozen: Option<Camera>,
    /// The camera of the picture that the render targets hold.
    pub(crate) last_camera: Option<Camera>,
    pub(crate) most_listed_quads: u32,
    pub(crate) clock_seconds: f64,
    pub(crate) counts_pixels: bool,
    immersion: Immersion,
    weather: AirSettings,
}

impl Drawing {
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        source: &dyn VoxelSource,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let (materials, key) = (source.materials(), settings.pipeline_key());
        Ok(Self {
            renderer: Renderer::new(
                gpu,
                recorder,
                materials,
                &settings.atlas,
                settings.resolution(),
                key,
            )?,
            frozen: None,
            last_camera: None,
            most_listed_quads: u32::MAX,
            clock_seconds: 0.0,
            counts_pixels: false,
            immersion: Immersion::default(),
            weather: weather_of(source),
        })
    }

    pub(crate) fn configure(
        &mut self,
        old: &Settings,
        new: &Settings,
        source: &dyn VoxelSource,
    ) -> Result<(), Error> {
        let atlas = (new.atlas != old.atlas).then(|| (source.materials(), &*new.atlas));
        self.renderer.configure(new.resolution(), new.pipeline_key(), atlas)?;
        self.last_camera.take_if(|_| new.resolution() != old.resolution());
        if new != old {
            self.renderer.forget_history();
        }
        Ok(())
    }

    /// Drops all that was kept from the frames of another world.
    pub(crate) fn forget_world(&mut self) {
        (self.immersion, self.last_camera) = (Immersion::default(), None);
        self.renderer.forget_history();
    }

    pub(crate) fn note_edit(&mut self, changed: BlockBox) {
        self.immersion = Immersion::default();
        if !changed.is_empty() {
            self.renderer.note_edit(changed);
        }
    }

    /// Records the passes that draw what `streaming` holds.
    pub(crate) fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        Streaming { streamer, loader, .. }: &mut Streaming,
        settings: &Settings,
        camera: &Camera,
        shot: Shot,
    ) -> Result<Calls, Error> {
        let Settings { fog_blocks, fog_colour, ao_strength, cloud_cover, draw, .. } = *settings;
        let (frozen_camera, most_listed_quads) = (self.frozen, self.most_listed_quads);
        let (immersion, is_eye_buried) = self.immersion.at(&*loader.source, camera.eye);
        // A shortage of memory may have raised the pixel target above that of the settings.
        let lod_pixels = streamer.status().lod_pixels_allowed;
        let detail_blocks = 2.0 * settings.focal_pixels(camera) / lod_pixels;
        let has_taa = settings.shades_with(Technique::Antialiasing);
        let usual_sampling = if has_taa { Sampling::Temporal } else { Sampling::Single([0.0; 2]) };
        let settings = DrawSettings {
            off: settings.off,
            sampling: shot.sampling.unwrap_or(usual_sampling),
            seconds: self.clock_seconds,
            distance_blocks: settings.distance_blocks,
            sun: settings.sun,
            shadow_blocks: if shot.has_shadows { settings.shadow_blocks } else { 0.0 },
            counts_pixels: self.counts_pixels || shot.counts_pixels,
            reads_depths: shot.reads_depths,
            culling: CullSettings { frozen_camera, most_listed_quads },
            surfaces: SurfaceSettings {
                detail_blocks,
                ao_levels: settings.ao_level + 1,
                is_eye_buried,
            },
            air: AirSettings { cloud_cover, fog_blocks, fog_colour, ..self.weather },
            lighting: LightSettings { ao_strength, immersion },
        };

        let hides_fades = shot.fading == Fading::Hidden;
        let windows =
            if hides_fades { &[] } else { streamer.fade_windows(shot.fading != Fading::Paused) };
        let mut lists = FrameLists::new(&mut loader.store.meshes, recorder, windows, draw)?;
        let coarse_nodes = Vec::from_iter(streamer.coarse_nodes());
        lists.coarse_nodes = &coarse_nodes;
        let leaves = streamer.listed_leaves();
        let (items, version) = streamer.draw_list();
        let lists =
            lists.with_items(items, if hides_fades { leaves } else { items.len() }, version);
        self.last_camera = Some(*camera);
        Ok(self.renderer.draw(recorder, &lists, camera, &settings)?)
    }
}

/// The sky over a world, with no cloud cover or fog yet. The pattern of clouds follows from the world's
/// viewpoint, so each seed has its own.
fn weather_of(source: &dyn VoxelSource) -> AirSettings {
    let (viewpoint, bounds) = (source.viewpoint().unwrap_or_default(), source.bounds());
    let low = bounds.map_or(DVec3::ZERO, |bounds| bounds.min.0.as_dvec3());
    let cloud_origin = 977.0 * viewpoint[0].xz().round() - low.xz();
    AirSettings { ground_y: low.y, cloud_origin, ..AirSettings::default() }
}
