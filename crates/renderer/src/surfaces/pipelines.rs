//! The pipelines that draw the quads of one view.

use farfield_gpu::{Blend, DepthTest, GraphicsSpec, Layout, Pipeline, Result, vk};
use farfield_shaders::{GLASS_FRAG, LIQUID_EXIT_FRAG, LIQUID_FRAG, SURFACE_FRAG, Shader};

use super::gbuffer::SHAPE;
use crate::scene::Batch;
use crate::shared::COLOUR;
use crate::{FrameLists, View};

pub(crate) struct QuadPipelines {
    batches: [Pipeline; 4],
    /// For opaque quads while nothing fades. Its shader never discards, which allows early-Z.
    steady: Pipeline,
    /// For the back faces of liquid, which give its thickness.
    pub(crate) liquid_exits: Pipeline,
}

/// The pipeline state with which two shaders write to a layer of the G-buffer.
pub(crate) fn surface_spec(
    view: View,
    vertex: Shader,
    fragment: Shader,
    constants: &[u32],
) -> GraphicsSpec<'_> {
    let colours = match view {
        View::Overdraw => &[(COLOUR, Blend::Add), (SHAPE, Blend::Replace)],
        _ => &[(COLOUR, Blend::Replace), (SHAPE, Blend::Replace)],
    };
    GraphicsSpec {
        vertex,
        fragment: Some(fragment),
        constants,
        colours,
        depth: DepthTest::Write,
        cull: vk::CullModeFlags::BACK,
    }
}

impl QuadPipelines {
    /// `vertex` is a vertex or mesh shader, and `own` is its specialization constant `PATH_ID`.
    pub(crate) fn new(layout: &Layout, view: View, vertex: Shader, own: u32) -> Result<Self> {
        let make = |batch: Batch, fades: bool| {
            let is_pane = batch == Batch::Glass && view == View::Shaded;
            let [cutout, grows, liquid, fades] =
                [batch == Batch::Cutout, !is_pane, batch == Batch::Liquid, fades].map(u32::from);
            let constants = [view as u32, cutout, grows, liquid, fades, batch as u32, own];
            let fragment = if Batch::SOLID.contains(&batch) { SURFACE_FRAG } else { LIQUID_FRAG };
            let opaque = surface_spec(view, vertex, fragment, &constants);
            let spec = match batch {
                Batch::Liquid => GraphicsSpec { cull: vk::CullModeFlags::NONE, ..opaque },
                _ if is_pane => GraphicsSpec {
                    fragment: Some(GLASS_FRAG),
                    colours: &[(COLOUR, Blend::Multiply)],
                    depth: DepthTest::Read,
                    ..opaque
                },
                _ => opaque,
            };
            Pipeline::graphics(layout, &spec)
        };
        let [opaque, cutout, glass, liquid] = Batch::ALL.map(|batch| make(batch, true));
        let exits = GraphicsSpec {
            vertex,
            fragment: Some(LIQUID_EXIT_FRAG),
            constants: &[view as u32, 0, 1, 1, 1, Batch::Liquid as u32, own],
            colours: &[(COLOUR, Blend::Max)],
            depth: DepthTest::Off,
            cull: vk::CullModeFlags::FRONT,
        };
        Ok(Self {
            liquid_exits: Pipeline::graphics(layout, &exits)?,
            batches: [opaque?, cutout?, glass?, liquid?],
            steady: make(Batch::Opaque, false)?,
        })
    }

    pub(crate) fn of(&self, batch: Batch, lists: &FrameLists<'_>) -> &Pipeline {
        if batch == Batch::Opaque && !lists.is_fading {
            &self.steady
        } else {
            &self.batches[batch as usize]
        }
    }
}
