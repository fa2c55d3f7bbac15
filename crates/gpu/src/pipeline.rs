//! Compute and graphics pipelines. There is no vertex input: shaders pull what they draw.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;
use farfield_profile::zone;
use farfield_shaders::Shader;
use farfield_shaders::constants::SOFTWARE_MASK_ID;

use crate::compiled::PipelineIdentity;
use crate::device::lock;
use crate::owned::Owned;
use crate::{Gpu, Layout, Result};

/// How a fragment's colour is blended with the attachment's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// No blending.
    Replace,
    /// The attachment is not written.
    Keep,
    /// Additive blending.
    Add,
    /// Multiplicative blending, which does not depend on the order of drawing.
    Multiply,
    /// Each channel keeps the greater value.
    Max,
    /// Premultiplied alpha blending.
    Over,
}

/// The use of the depth attachment. Depth is reversed, so nearer is greater. The format is D32
/// unless stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthTest {
    /// There is no attachment.
    Off,
    /// Nearer fragments pass, and depth is not written.
    Read,
    /// Nearer fragments pass, and are written.
    Write,
    /// Fragments of the same depth pass.
    Equal,
    /// Farther fragments pass, and depth is not written.
    Behind,
    /// Every fragment is written.
    Reset,
    /// Like `Write`, but in D16 and with depth clamping.
    Shadow,
    /// Every fragment is written, in D16.
    ShadowReset,
}

/// What a graphics pipeline draws with. Front faces are anticlockwise.
#[derive(Clone, Copy, Debug)]
pub struct GraphicsSpec<'a> {
    /// The vertex shader, or a mesh shader.
    pub vertex: Shader,
    /// The fragment shader, unless only depth is drawn.
    pub fragment: Option<Shader>,
    /// Specialization constants 0, 1 and so on, for both shaders.
    pub constants: &'a [u32],
    /// The colour attachments.
    pub colours: &'a [(vk::Format, Blend)],
    /// The depth attachment.
    pub depth: DepthTest,
    /// The faces that are not drawn.
    pub cull: vk::CullModeFlags,
}

/// A pipeline, ready to bind.
pub struct Pipeline {
    gpu: Arc<Gpu>,
    pub(crate) handle: vk::Pipeline,
    pub(crate) layout: vk::PipelineLayout,
    has_been_bound: Cell<bool>,
}

impl Pipeline {
    pub(crate) fn note_use(&self) {
        if !self.has_been_bound.replace(true) {
            self.gpu.used_pipelines.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// A compute pipeline.
    pub fn compute(layout: &Layout, shader: Shader, constants: &[u32]) -> Result<Self> {
        let shaders = [(vk::ShaderStageFlags::COMPUTE, shader)];
        Self::build(layout, &shaders, constants, Vec::new(), |device, stages| {
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stages[0])
                .flags(layout.gpu().pipeline_flags())
                .layout(layout.pipeline);
            // SAFETY: `info` and all that it points to outlive the call.
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
        })
    }

    /// A graphics pipeline.
    pub fn graphics(layout: &Layout, spec: &GraphicsSpec<'_>) -> Result<Self> {
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .depth_clamp_enable(spec.depth == DepthTest::Shadow)
            .cull_mode(spec.cull)
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let is_read_only = matches!(
            spec.depth,
            DepthTest::Off | DepthTest::Read | DepthTest::Equal | DepthTest::Behind
        );
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(spec.depth != DepthTest::Off)
            .depth_write_enable(!is_read_only)
            .depth_compare_op(match spec.depth {
                DepthTest::Equal => vk::CompareOp::EQUAL,
                DepthTest::Behind => vk::CompareOp::LESS,
                DepthTest::Reset | DepthTest::ShadowReset => vk::CompareOp::ALWAYS,
                _ => vk::CompareOp::GREATER,
            });
        let (formats, blends): (Vec<_>, Vec<_>) =
            spec.colours.iter().map(|&(format, blend)| (format, blend.state())).unzip();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        if spec.depth != DepthTest::Off {
            rendering.depth_attachment_format = match spec.depth {
                DepthTest::Shadow | DepthTest::ShadowReset => vk::Format::D16_UNORM,
                _ => vk::Format::D32_SFLOAT,
            };
        }
        let fragment = spec.fragment.map(|code| (vk::ShaderStageFlags::FRAGMENT, code));
        let is_mesh = spec.vertex.file.ends_with(".mesh");
        let stage =
            if is_mesh { vk::ShaderStageFlags::MESH_EXT } else { vk::ShaderStageFlags::VERTEX };
        let shaders = Vec::from_iter([(stage, spec.vertex)].into_iter().chain(fragment));
        let targets =
            spec.colours.iter().flat_map(|&(format, blend)| [format.as_raw(), blend as i32]);
        let state = targets.chain([spec.depth as i32, spec.cull.as_raw() as i32]).collect();
        Self::build(layout, &shaders, spec.constants, state, |device, stages| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .flags(layout.gpu().pipeline_flags())
                .layout(layout.pipeline)
                .push_next(&mut rendering);
            // SAFETY: `info` and all that it points to outlive the call.
            unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
        })
    }

    fn build(
        layout: &Layout,
        shaders: &[(vk::ShaderStageFlags, Shader)],
        constants: &[u32],
        state: Vec<i32>,
        create: impl FnOnce(&ash::Device, &[vk::PipelineShaderStageCreateInfo<'_>]) -> Created,
    ) -> Result<Self> {
        let _zone = zone!("make pipeline");
        let gpu = layout.gpu();
        let (reloaded, mut compiled) = (lock(&gpu.reloaded), lock(&gpu.compiled));
        let code = |(_, shader): &(_, Shader)| (shader.file, reloaded.get(shader.file).cloned());
        let identity = PipelineIdentity {
            layout: layout.pipeline,
            shaders: shaders.iter().map(code).collect(),
            constants: constants.into(),
            state,
        };
        let ready = |handle| Self {
            gpu: Arc::clone(gpu),
            handle,
            layout: layout.pipeline,
            has_been_bound: Cell::new(false),
        };
        if let Some(&known) = compiled.pipelines.get(&identity) {
            return Ok(ready(known));
        }
        let software_mask = if gpu.adapter().is_software() { u32::MAX } else { 0 };
        let values = [constants, &[software_mask]].concat();
        let ids = (0..constants.len() as u32).chain([SOFTWARE_MASK_ID]);
        let entry =
            |(offset, constant_id)| vk::SpecializationMapEntry { constant_id, offset, size: 4 };
        let entries = Vec::from_iter((0..).step_by(4).zip(ids).map(entry));
        let special = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(&values));
        let (mut modules, mut stages) = (Vec::new(), Vec::new());
        for &(stage, shader) in shaders {
            let code = reloaded.get(shader.file).map_or(shader.words, Vec::as_slice);
            let info = vk::ShaderModuleCreateInfo::default().code(code);
            // SAFETY: the code is SPIR-V that glslang compiled.
            let module = unsafe { gpu.device.create_shader_module(&info, None) }?;
            modules.push(Owned::new(gpu, module, ash::Device::destroy_shader_module));
            let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module);
            stages.push(info.name(c"main").specialization_info(&special));
        }
        let raw = create(&gpu.device, &stages).map_err(|(_, error)| error)?[0];
        compiled.pipelines.insert(identity, raw);
        gpu.note_statistics(raw, shaders)?;
        Ok(ready(raw))
    }
}

impl Gpu {
    /// From now on, pipelines use the given SPIR-V in place of each named shader's.
    pub fn replace_shaders(&self, shaders: Vec<(&'static str, Vec<u32>)>) {
        lock(&self.reloaded).extend(shaders);
    }
}

type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Blend {
    fn state(self) -> vk::PipelineColorBlendAttachmentState {
        let (source, held) = match self {
            Self::Replace | Self::Keep | Self::Add | Self::Max => {
                (vk::BlendFactor::ONE, vk::BlendFactor::ONE)
            }
            Self::Over => (vk::BlendFactor::ONE, vk::BlendFactor::ONE_MINUS_SRC_ALPHA),
            Self::Multiply => (vk::BlendFactor::ZERO, vk::BlendFactor::SRC_COLOR),
        };
        let operation = if self == Self::Max { vk::BlendOp::MAX } else { vk::BlendOp::ADD };
        vk::PipelineColorBlendAttachmentState::default()
            .color_blend_op(operation)
            .alpha_blend_op(operation)
            .blend_enable(!matches!(self, Self::Replace | Self::Keep))
            .src_color_blend_factor(source)
            .dst_color_blend_factor(held)
            .src_alpha_blend_factor(source)
            .dst_alpha_blend_factor(held)
            .color_write_mask(match self {
                Self::Keep => vk::ColorComponentFlags::empty(),
                _ => vk::ColorComponentFlags::RGBA,
            })
    }
}
