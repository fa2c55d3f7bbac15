//! The G-buffer: each pixel's nearest surfaces before lighting. `lighting/gbuffer.glsl` decodes it.

use std::sync::Arc;

use farfield_gpu::{Attachment, Gpu, Image, ImageSpec, Result, vk};
use farfield_shaders::constants as glsl;

use crate::shared::COLOUR;

/// The format of a surface's facing and level.
pub(super) const SHAPE: vk::Format = vk::Format::R8_UINT;

/// The nearest surface of one kind in each pixel.
pub(crate) struct SurfaceLayer {
    pub(crate) depth: Image,
    albedo: Image,
    shape: Image,
}

impl SurfaceLayer {
    fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self> {
        let image = |name, format| Image::new(gpu, ImageSpec::target(name, format, size));
        let depth = image("depth", vk::Format::D32_SFLOAT)?;
        Ok(Self { depth, albedo: image("albedo", COLOUR)?, shape: image("shape", SHAPE)? })
    }

    pub(crate) fn images(&self) -> [&Image; 3] {
        [&self.depth, &self.albedo, &self.shape]
    }

    pub(crate) fn attachments(&self, clear: bool) -> [Attachment<'_>; 3] {
        self.images().map(|image| Attachment { image, clear: clear.then_some(0.0) })
    }
}

pub(crate) struct GBuffer {
    /// Opaque and cut-out surfaces.
    pub(crate) solid: SurfaceLayer,
    /// Liquid surfaces. Only the nearest is kept, so a sea is a single layer.
    pub(crate) liquid: SurfaceLayer,
    /// The product of the transmittances of all glass in front of the solid surface.
    pub(crate) glass: Image,
}

impl GBuffer {
    pub(crate) fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self> {
        let (solid, liquid) = (SurfaceLayer::new(gpu, size)?, SurfaceLayer::new(gpu, size)?);
        Ok(Self {
            solid,
            liquid,
            glass: Image::new(gpu, ImageSpec::target("glass", COLOUR, size))?,
        })
    }

    pub(crate) fn bindings(&self) -> [(u32, &Image); 7] {
        [
            (glsl::BINDING_SOLID_DEPTH, &self.solid.depth),
            (glsl::BINDING_SOLID_ALBEDO, &self.solid.albedo),
            (glsl::BINDING_SOLID_SHAPE, &self.solid.shape),
            (glsl::BINDING_LIQUID_DEPTH, &self.liquid.depth),
            (glsl::BINDING_LIQUID_ALBEDO, &self.liquid.albedo),
            (glsl::BINDING_LIQUID_SHAPE, &self.liquid.shape),
            (glsl::BINDING_GLASS, &self.glass),
        ]
    }
}
