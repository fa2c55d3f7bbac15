//! A frame's camera and settings, as shaders read them.

use farfield_shaders::constants as glsl;
use farfield_shaders::shared::Frame;
use farfield_storage::{BlockPos, Srgb};
use glam::DVec3;

use crate::cascades::Cascades;
use crate::{Camera, DrawSettings};

/// All but the camera, the materials, the air, the history, and the flags that say which layers were drawn.
pub(crate) fn frame(
    settings: &DrawSettings,
    size: [u32; 2],
    jitter_pixels: [f64; 2],
    cascades: Option<&Cascades>,
) -> Frame {
    let flags = [
        (settings.frustum, glsl::FLAG_FRUSTUM),
        (settings.facing, glsl::FLAG_FACING),
        (settings.occlusion, glsl::FLAG_OCCLUSION),
        (settings.fog, glsl::FLAG_FOG),
        (settings.refraction, glsl::FLAG_REFRACTION),
        (settings.reflection, glsl::FLAG_REFLECTION),
        (settings.smoothing, glsl::FLAG_SMOOTHING),
    ];
    let colour = |colour: Option<Srgb>| {
        colour.map_or([0.0; 4], |Srgb([r, g, b])| [r, g, b, 255].map(|c| f32::from(c) / 255.0))
    };
    let mut frame = Frame {
        flags: flags.into_iter().filter(|(set, _)| *set).map(|(_, flag)| flag).sum(),
        distance_blocks: settings.distance_blocks as f32,
        detail_blocks: settings.detail_blocks.min(1e20) as f32,
        ao_levels: settings.ao_levels.unwrap_or(u32::MAX),
        jitter: [0, 1].map(|n| (2.0 * jitter_pixels[n] / f64::from(size[n])) as f32),
        sun: narrow(settings.sun.normalize_or(DVec3::Y)),
        ao_strength: settings.ao_strength as f32,
        immersion: colour(settings.immersion),
        fog_blocks: settings.fog_blocks.unwrap_or_default().map(|blocks| blocks as f32),
        shadow_blocks: settings.shadow_blocks as f32,
        seconds: settings.seconds.rem_euclid(glsl::WAVE_PERIOD_SECONDS.into()) as f32,
        ..Frame::default()
    };
    if let Some(cascades) = cascades {
        (frame.shadow_x, frame.shadow_y) =
            (narrow(cascades.axes.x_axis), narrow(cascades.axes.y_axis));
        (frame.cascade_count, frame.shadow_texels) = (cascades.count, cascades.texels as f32);
        frame.cascades = cascades.each;
    }
    frame
}

/// `frame`, as `camera` sees it on a device that snaps vertices to `subpixel_bits`.
pub(crate) fn seen_from(
    frame: Frame,
    camera: &Camera,
    size: [u32; 2],
    subpixel_bits: u32,
) -> Frame {
    let rounding = 5e-7 * (camera.focal_pixels(size) + f64::from(size[0].max(size[1])));
    let ([right, up], eye_block) = (camera.half_extents(size), BlockPos::containing(camera.eye).0);
    Frame {
        right: narrow(right),
        near_blocks: Camera::NEAR_BLOCKS as f32,
        up: narrow(up),
        pixel_size: camera.focal_pixels(size).recip() as f32,
        forward: narrow(camera.forward),
        eye_block: eye_block.as_ivec3().into(),
        eye_fraction: narrow(camera.eye - eye_block.as_dvec3()),
        size,
        snap_pixels: (0.5_f64.powi(subpixel_bits as i32) + rounding) as f32,
        ..frame
    }
}

fn narrow(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().into()
}
