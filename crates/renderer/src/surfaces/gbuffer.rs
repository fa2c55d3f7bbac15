//! The G-buffer: each pixel's nearest surfaces before lighting. `lighting/gbuffer.glsl` decodes it.

use std::sync::Arc;

use farfield_gpu::{Attachment, Gpu, Image, ImageSpec, Load, Result, vk};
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
        self.images().map(|image| image.attached(if clear { Load::Clear(0.0) } else { Load::Keep }))
    }
}

/// The liquid layer and the glass image have one pixel until a frame needs them.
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
        let (solid, liquid) = (SurfaceLayer::new(gpu, size)?, SurfaceLayer::new(gpu, [1; 2])?);
        Ok(Self { solid, liquid, glass: glass_image(gpu, [1; 2])? })
    }

    /// Makes the images that a frame with these `FLAG_` bits draws. Returns whether any is new.
    pub(crate) fn provide_for(&mut self, gpu: &Arc<Gpu>, flags: u32) -> Result<bool> {
        let size = self.solid.depth.size();
        let lacks = |flag: u32, image: &Image| flags & flag != 0 && image.size() != size;
        let liquid =
            lacks(glsl::FLAG_LIQUID, &self.liquid.depth).then(|| SurfaceLayer::new(gpu, size));
        let glass = lacks(glsl::FLAG_GLASS, &self.glass).then(|| glass_image(gpu, size));
        let (liquid, glass) = (liquid.transpose()?, glass.transpose()?);
        let is_new = liquid.is_some() || glass.is_some();
        liquid.into_iter().for_each(|liquid| self.liquid = liquid);
        glass.into_iter().for_each(|glass| self.glass = glass);
        Ok(is_new)
    }

    /// The images of both layers.
    pub(crate) fn layers(&self) -> Vec<&Image> {
        [self.solid.images(), self.liquid.images()].concat()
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

fn glass_image(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Image> {
    Image::new(gpu, ImageSpec::target("glass", COLOUR, size))
}
