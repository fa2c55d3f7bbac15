//! An endless city on a plain at y = 0: a grid of streets, with houses, terraces, towers and parks,
//! and a river every 8,192 blocks.
//!
//! `plan` divides the ground into plots and lots, and `building` designs what stands on a lot. Up to
//! level 4, `near` paints those designs as boxes, with `facade` and `river`. From level 5 on, `far`
//! samples one point of the same plan for each column.

mod building;
mod facade;
mod far;
mod materials;
mod near;
mod plan;
mod river;

use farfield_profile::zone;
use farfield_storage::{AppearanceMap, BlockBox, Fill, MaterialTable, Node, NodeKey, VoxelSource};
use glam::{DVec3, I64Vec2};

use self::building::TALLEST_BLOCKS;
use self::materials::Materials;
use self::plan::{PLOT_LEVEL, plots};
use self::river::{BRIDGE_SPACING, Bridge, River};
use crate::canvas::{Canvas, Rect};

/// The first level that is sampled by columns.
const FAR_LEVEL: u8 = 5;

pub(crate) struct City {
    table: MaterialTable,
    materials: Materials,
    seed: u64,
}

impl City {
    pub(crate) fn new(seed: u64, solid: bool) -> Self {
        let (materials, table) = Materials::new(solid);
        Self { table, materials, seed }
    }

    /// Whether anything reaches into a node that lies above the trees.
    fn is_reached(&self, key: NodeKey) -> bool {
        let (ground, floor) = (Rect::under(key), key.origin().0.y);
        let mut bridges = Bridge::all(self.seed, ground);
        plots(self.seed, key)
            .iter()
            .any(|plot| plot.buildings(ground).any(|one| one.reaches(ground, floor)))
            || (floor < Bridge::TALLEST_BLOCKS && bridges.next().is_some())
    }
}

impl VoxelSource for City {
    fn materials(&self) -> &MaterialTable {
        &self.table
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        match key.index.y {
            ..-1 => Fill::Solid,
            -1 | 0 => Fill::Mixed,
            _ if key.origin().0.y < TALLEST_BLOCKS && self.is_reached(key) => Fill::Mixed,
            _ => Fill::Air,
        }
    }

    fn node(&self, key: NodeKey) -> Node {
        let _zone = zone!("paint city");
        if key.index.y < -1 {
            return Node::uniform(self.materials.stone, &self.table, key.level);
        } else if key.index.y >= 0 && key.origin().0.y + key.cell_blocks() / 2 >= TALLEST_BLOCKS {
            return Node::AIR;
        }
        let mut canvas = Canvas::new(&self.table, key);
        match key.level {
            ..FAR_LEVEL => near::paint(&mut canvas, &self.materials, self.seed),
            _ => far::paint(&mut canvas, &self.materials, self.seed),
        }
        canvas.finish()
    }

    /// The steps of a city are walls and roofs, which keep their faces.
    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        (self.node(key), None)
    }

    fn resident_bytes(&self) -> usize {
        size_of::<Self>()
    }

    /// From over a river bank, past a bridge, to a cluster of towers near the origin.
    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        let density = |at: I64Vec2| plan::densities(self.seed, 0, at >> PLOT_LEVEL, 1)[0][0];
        let places = (-4..4).flat_map(|river| (-32..32).map(move |n| (river, n * BRIDGE_SPACING)));
        let views = places.flat_map(|(river, z)| [-1, 1].map(|side| (river, z, side)));
        let scored = views.filter_map(|(index, z, side)| {
            let river = River::new(self.seed, index);
            let (bridge, water) = (Bridge::new(river, z)?, river.water(z - 400));
            let eye = I64Vec2::new(if side > 0 { water.start - 4 } else { water.end + 4 }, z - 400);
            let target = bridge.deck.centre() + I64Vec2::new(side * 420, 620);
            let towers = density(target + I64Vec2::new(side * 260, 0)).min(1.25);
            let near = [eye, bridge.deck.centre() - I64Vec2::new(side * 300, -300)].map(density);
            Some((2.0 * towers - near[0].max(0.4) - near[1].max(0.4), eye, target))
        });
        let (_, eye, target) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let at = |place: I64Vec2, y| DVec3::new(place.x as f64 + 0.5, y, place.y as f64 + 0.5);
        Some([at(eye, 180.0), at(target, 110.0)])
    }

    /// The default view, from just above the tallest mast.
    fn vista(&self) -> Option<[DVec3; 2]> {
        let [eye, target] = self.viewpoint()?;
        let y = TALLEST_BLOCKS as f64 + 24.0;
        Some([eye.with_y(y), target.with_y(y - 200.0)])
    }
}
