//! Everything whose size follows the picture's.

use std::sync::Arc;

use farfield_gpu::{Attachment, Buffer, Gpu, GpuError, Image, ImageSpec, Memory, vk};
use farfield_shaders::constants::{self as glsl, PYRAMID_LEVELS, PYRAMID_STEP, SKY_TEXELS};
use farfield_shaders::shared::ListHead;

/// Colours are sRGB bytes, encoded by the shaders.
pub(crate) const COLOUR: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// A surface's facing and level.
pub(crate) const SHAPE: vk::Format = vk::Format::R8_UINT;

/// Linear light.
pub(crate) const LIGHT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// The nearest surface of some kind in each pixel.
pub(crate) struct SurfaceLayer {
    pub(crate) depth: Image,
    albedo: Image,
    shape: Image,
}

impl SurfaceLayer {
    fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self, GpuError> {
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

pub(crate) struct Targets {
    pub(crate) solid: SurfaceLayer,
    pub(crate) liquid: SurfaceLayer,
    pub(crate) glass: Image,
    /// Which shader lights each pixel, as a depth.
    pub(crate) classes: Image,
    pub(crate) lit: Image,
    pub(crate) shadow_map: Image,
    pub(crate) sky: Image,
    pub(crate) composed: Image,
    /// Antialiasing reads one and writes the other, in turns.
    pub(crate) history: [Image; 2],
    pub(crate) picture: Image,
    pub(crate) pyramid: Buffer,
    pub(crate) quad_list: Buffer,
}

impl Targets {
    pub(crate) const LAYERS: usize = 12;

    pub(crate) fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self, GpuError> {
        let texels = (0..PYRAMID_LEVELS).map(|level| pyramid_size(size, level).map(u64::from));
        let texels: u64 = texels.map(|[width, height]| width * height).sum();
        let light = |name, size| Image::new(gpu, ImageSpec::target(name, LIGHT, size));
        let list_bytes =
            size_of::<ListHead>().next_multiple_of(8) as u64 + 8 * u64::from(list_room(size));
        Ok(Self {
            solid: SurfaceLayer::new(gpu, size)?,
            liquid: SurfaceLayer::new(gpu, size)?,
            glass: Image::new(gpu, ImageSpec::target("glass", COLOUR, size))?,
            classes: Image::new(gpu, ImageSpec::target("classes", vk::Format::D32_SFLOAT, size))?,
            lit: light("light", size)?,
            sky: light("sky", [SKY_TEXELS; 2])?,
            composed: light("composed", size)?,
            history: [light("history", size)?, light("history", size)?],
            shadow_map: shadow_map(gpu, 1, 1)?,
            picture: Image::new(gpu, ImageSpec::target("picture", COLOUR, size))?,
            pyramid: Buffer::new(gpu, "depth pyramid", 4 * texels, Memory::Device)?,
            quad_list: Buffer::new(gpu, "quad list", list_bytes, Memory::Device)?,
        })
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.picture.size()
    }

    pub(crate) fn list_room(&self) -> u32 {
        list_room(self.size())
    }

    /// What shaders can read, each with its binding, while this one of the two has the history.
    pub(crate) fn layers(&self, history: usize) -> [(u32, &Image); Self::LAYERS] {
        [
            (glsl::BINDING_SOLID_DEPTH, &self.solid.depth),
            (glsl::BINDING_SOLID_ALBEDO, &self.solid.albedo),
            (glsl::BINDING_SOLID_SHAPE, &self.solid.shape),
            (glsl::BINDING_LIQUID_DEPTH, &self.liquid.depth),
            (glsl::BINDING_LIQUID_ALBEDO, &self.liquid.albedo),
            (glsl::BINDING_LIQUID_SHAPE, &self.liquid.shape),
            (glsl::BINDING_GLASS, &self.glass),
            (glsl::BINDING_LIT, &self.lit),
            (glsl::BINDING_SHADOW_MAP, &self.shadow_map),
            (glsl::BINDING_SKY, &self.sky),
            (glsl::BINDING_COMPOSED, &self.composed),
            (glsl::BINDING_HISTORY, &self.history[history]),
        ]
    }
}

/// The quads that the quad list has room for. Few are drawn that do not own a pixel.
fn list_room([width, height]: [u32; 2]) -> u32 {
    width.saturating_mul(height).clamp(1 << 16, 1 << 25)
}

/// A cascade is 4 to 7 times as deep as it is wide, so 16 bits resolve a quarter of a texel.
pub(crate) fn shadow_map(gpu: &Arc<Gpu>, texels: u32, cascades: u32) -> Result<Image, GpuError> {
    let spec = ImageSpec::target("shadow maps", vk::Format::D16_UNORM, [texels; 2]);
    Image::new(gpu, ImageSpec { layers: Some(cascades), ..spec })
}

pub(crate) fn pyramid_size(picture: [u32; 2], level: u32) -> [u32; 2] {
    picture.map(|pixels| pixels.div_ceil(PYRAMID_STEP.pow(level + 1)))
}
