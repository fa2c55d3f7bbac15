//! Draws egui's triangles over the finished picture. The only texture is egui's font atlas.

use std::sync::Arc;

use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{ColorImage, TextureId};
use farfield_gpu::{
    Binding, Bindings, Blend, Buffer, DepthTest, FRAMES_IN_FLIGHT, Gpu, GpuError, GraphicsSpec,
    Image, ImageSpec, Layout, Load, Memory, Pipeline, Recorder, Sampler, vk,
};
use farfield_shaders::shared::OverlayPush;

use super::overlay::Shapes;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

pub(crate) struct Painter {
    gpu: Arc<Gpu>,
    layout: Layout,
    pipeline: Pipeline,
    sampler: Sampler,
    /// The CPU's copy of the font atlas. `font` is the GPU's.
    texels: ColorImage,
    font: Option<(Image, Bindings)>,
    /// The vertices and indices of each submission in flight.
    geometry: [Option<Buffer>; FRAMES_IN_FLIGHT],
}

/// Packs a vertex in the layout that the vertex shader reads.
fn words(vertex: &Vertex) -> [u32; 5] {
    let [x, y, u, v] = [vertex.pos.x, vertex.pos.y, vertex.uv.x, vertex.uv.y].map(f32::to_bits);
    [x, y, u, v, u32::from_le_bytes(vertex.color.to_array())]
}

fn pipeline(layout: &Layout) -> Result<Pipeline, GpuError> {
    let spec = GraphicsSpec {
        vertex: farfield_shaders::OVERLAY_VERT,
        fragment: Some(farfield_shaders::OVERLAY_FRAG),
        constants: &[],
        colours: &[(FORMAT, Blend::Over)],
        depth: DepthTest::Off,
        cull: vk::CullModeFlags::NONE,
    };
    Pipeline::graphics(layout, &spec)
}

impl Painter {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self, GpuError> {
        let layout = Layout::new(gpu, 0, 1)?;
        Ok(Self {
            gpu: Arc::clone(gpu),
            pipeline: pipeline(&layout)?,
            layout,
            sampler: Sampler::tiling(gpu)?,
            texels: ColorImage::default(),
            font: None,
            geometry: Default::default(),
        })
    }

    pub(super) fn reload_shaders(&mut self) -> Result<(), GpuError> {
        pipeline(&self.layout).map(|pipeline| self.pipeline = pipeline)
    }

    pub(super) fn paint(
        &mut self,
        recorder: &mut Recorder<'_>,
        picture: &Image,
        shapes: Shapes,
    ) -> Result<(), GpuError> {
        self.update_font(recorder, &shapes)?;
        let (mut data, mut draws) = (Vec::<u32>::new(), Vec::new());
        for shape in &shapes.meshes {
            let Primitive::Mesh(mesh) = &shape.primitive else { continue };
            let starts = [data.len(), data.len() + 5 * mesh.vertices.len()];
            data.extend(mesh.vertices.iter().flat_map(words).chain(mesh.indices.iter().copied()));
            draws.push((
                starts,
                mesh.indices.len() as u32,
                shape.clip_rect * shapes.pixels_per_point,
            ));
        }
        let (slot, bytes) =
            (&mut self.geometry[recorder.frame_index()], size_of_val(&*data) as u64);
        let buffer = match slot.take().filter(|buffer| buffer.bytes() >= bytes) {
            Some(buffer) => slot.insert(buffer),
            None => slot.insert(Buffer::new(&self.gpu, "overlay", 2 * bytes, Memory::Upload)?),
        };
        buffer.write(0, &data);

        let Some((font, bindings)) = &self.font else { return Ok(()) };
        let size = egui::Pos2::from(picture.size().map(|pixels| pixels as f32));
        let scale = [size.x, size.y].map(|pixels| shapes.pixels_per_point / pixels);
        recorder.draw(c"overlay", &[picture.attached(Load::Keep)], &[font], |pass| {
            for (starts, count, clip) in draws {
                let [vertices, indices] = starts.map(|word| buffer.reads().offset(4 * word as u64));
                let [min, max] =
                    [clip.min, clip.max].map(|at| at.round().clamp(egui::Pos2::ZERO, size));
                pass.clip(
                    [min.x as u16, min.y as u16],
                    [(max - min).x as u16, (max - min).y as u16],
                );
                pass.bind(&self.pipeline, bindings, &OverlayPush { vertices, indices, scale });
                pass.vertices(count, 1);
            }
        });
        Ok(())
    }

    /// Applies egui's updates to the font atlas. They are rare, so the whole image is replaced.
    fn update_font(
        &mut self,
        recorder: &mut Recorder<'_>,
        shapes: &Shapes,
    ) -> Result<(), GpuError> {
        let Some(changes) = shapes.textures.set.get(&TextureId::default()) else { return Ok(()) };
        for change in changes {
            let ImageData::Color(patch) = &change.image;
            let Some([x, y]) = change.pos else {
                self.texels.clone_from(patch);
                continue;
            };
            for (row, texels) in patch.pixels.chunks(patch.width().max(1)).enumerate() {
                let start = (y + row) * self.texels.width() + x;
                self.texels.pixels[start..][..texels.len()].copy_from_slice(texels);
            }
        }
        let spec = ImageSpec::target("font", FORMAT, self.texels.size.map(|side| side as u32));
        let image = Image::new(&self.gpu, ImageSpec { layers: Some(1), ..spec })?;
        let texels: Vec<_> = self.texels.pixels.iter().map(|texel| texel.to_array()).collect();
        let staged = Buffer::holding(&self.gpu, "font", &texels)?;
        recorder
            .transfer_images(c"font", [&[], &[&image]], |pass| pass.fill_image(&staged, &image));
        let bindings = Bindings::new(&self.layout, &[Binding::Image(&image, &self.sampler)])?;
        self.font = Some((image, bindings));
        Ok(())
    }
}
