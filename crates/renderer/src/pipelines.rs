//! The pipelines that draw the surfaces of one view.

use farfield_gpu::{Blend, DepthTest, GpuError, GraphicsSpec, Layout, Pipeline, vk};
use farfield_shaders::{DEBRIS_FRAG, DEBRIS_VERT, GLASS_FRAG, QUAD_VERT, SURFACE_FRAG};

use crate::View;
use crate::tables::Batch;
use crate::targets::{COLOUR, SHAPE};

pub(crate) struct Pipelines {
    pub(crate) view: View,
    batches: [Pipeline; 4],
    /// For opaque quads while nothing fades. A shader that never discards lets depth be written early.
    steady: Pipeline,
    pub(crate) debris: Pipeline,
}

impl Pipelines {
    pub(crate) fn new(layout: &Layout, view: View) -> Result<Self, GpuError> {
        let albedo = if view == View::Overdraw { Blend::Add } else { Blend::Replace };
        let opaque = GraphicsSpec {
            vertex: QUAD_VERT,
            fragment: Some(SURFACE_FRAG),
            constants: &[view as u32, vk::FALSE],
            colours: &[(COLOUR, albedo), (SHAPE, Blend::Replace)],
            depth: DepthTest::Write,
            cull: vk::CullModeFlags::BACK,
        };
        let cutout = GraphicsSpec { constants: &[view as u32, vk::TRUE], ..opaque };
        let liquid = GraphicsSpec {
            constants: &[view as u32, vk::FALSE, vk::TRUE, vk::TRUE],
            cull: vk::CullModeFlags::NONE,
            ..opaque
        };
        let pane = GraphicsSpec {
            fragment: Some(GLASS_FRAG),
            constants: &[view as u32, vk::FALSE, vk::FALSE],
            colours: &[(COLOUR, Blend::Multiply)],
            depth: DepthTest::Read,
            ..opaque
        };
        let glass = if view == View::Shaded { pane } else { opaque };
        let steady = GraphicsSpec {
            constants: &[view as u32, vk::FALSE, vk::TRUE, vk::FALSE, vk::FALSE],
            ..opaque
        };
        let debris = GraphicsSpec { vertex: DEBRIS_VERT, fragment: Some(DEBRIS_FRAG), ..opaque };
        let make = |spec| Pipeline::graphics(layout, spec);
        let batches = [make(&opaque)?, make(&cutout)?, make(&glass)?, make(&liquid)?];
        Ok(Self { view, batches, steady: make(&steady)?, debris: make(&debris)? })
    }

    pub(crate) fn of(&self, batch: Batch, is_fading: bool) -> &Pipeline {
        if batch == Batch::Opaque && !is_fading {
            &self.steady
        } else {
            &self.batches[batch as usize]
        }
    }
}
