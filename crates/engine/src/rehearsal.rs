//! Drawing with every pipeline before anything is timed.
//!
//! Some drivers compile a pipeline only when it first draws something. A warm-up from a still camera
//! never cross-fades, and may see no glass or water. So a rehearsal draws a tiny scene that has all
//! of those.

use std::sync::Arc;

use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::{
    Apron, BlockBox, Cells, Chunk, Class, Fill, MaterialId, MaterialTable, Node, NodeKey,
    VoxelSource,
};
use farfield_view::Camera;
use glam::{DVec3, IVec3};

use crate::streaming::Streaming;
use crate::{Engine, Error, LodMetric, Settings};

/// How far the camera is from the scene's nodes.
const STANDOFF_BLOCKS: f64 = 10.0;

/// A node at the origin of each level, with a stripe of each class of material that a world has.
struct Swatches {
    world: Arc<dyn VoxelSource>,
    stripes: Vec<MaterialId>,
}

impl VoxelSource for Swatches {
    fn materials(&self) -> &MaterialTable {
        self.world.materials()
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        if key.index == IVec3::ZERO { Fill::Mixed } else { Fill::Air }
    }

    fn node(&self, key: NodeKey) -> Node {
        let cells = Cells::from_fn(|cell| match cell.xyz() {
            [x, ..8, ..8] => self.stripes.get(x / 2 % 8).copied().unwrap_or(MaterialId::AIR),
            _ => MaterialId::AIR,
        });
        Node { chunk: Chunk::pack(&cells, self.materials(), key.level), apron: Apron::AIR }
    }

    fn resident_bytes(&self) -> usize {
        0
    }
}

impl Engine {
    /// Draws a few frames of a small scene of its own, so that the driver has compiled every pipeline
    /// that this world and these settings can use. The world's nodes are not affected.
    pub fn rehearse(&mut self, pool: &Pool) -> Result<(), Error> {
        let _zone = zone!("rehearsal");
        let world = Arc::clone(&self.streaming.loader.source);
        let of_class =
            |class| world.materials().iter().find(|(_, one)| one.class == class).map(|it| it.0);
        let classes = [Class::Opaque, Class::Cutout, Class::Glass, Class::Liquid];
        let scene = Swatches { stripes: classes.into_iter().filter_map(of_class).collect(), world };
        let settings = Settings {
            distance_blocks: 64.0,
            lod_metric: LodMetric::Width,
            memory_budget_bytes: 64 << 20,
            ..self.settings.clone()
        };
        let streaming = Streaming::new(&self.gpu, pool, Arc::new(scene), &settings)?;
        let streaming = std::mem::replace(&mut self.streaming, streaming);
        let settings = std::mem::replace(&mut self.settings, settings);
        self.drawing.forget_world();
        let outcome = self.draw_a_cross_fade();
        (self.streaming, self.settings) = (streaming, settings);
        self.drawing.forget_world();
        self.collector.finished.clear();
        outcome
    }

    /// Draws the scene at level 1, then fading to level 0, and then at level 0.
    fn draw_a_cross_fade(&mut self) -> Result<(), Error> {
        let eye = DVec3::new(4.0, 12.0, -STANDOFF_BLOCKS);
        let camera = Camera::look_at(eye, DVec3::splat(4.0), 70.0).expect("the two points differ");
        let block_pixels = self.settings.focal_pixels(&camera) / STANDOFF_BLOCKS;
        for (cell_blocks, fades) in [(3.0, false), (1.5, true), (1.5, false)] {
            self.settings.lod_pixels = cell_blocks * block_pixels;
            self.settle_with(&camera, fades, |_| {})?;
            self.draw(&camera)?;
        }
        self.flush()
    }
}
