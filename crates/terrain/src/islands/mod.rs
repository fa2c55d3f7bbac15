//! Floating islands of every size, in a layer 7,000 blocks thick over an endless sea.
//!
//! `scatter` places the islands, `island` gives each its shape as heights over a plane, `patch`
//! samples those under one column of nodes, and `paint` turns a patch into cells.

mod island;
mod materials;
mod paint;
mod patch;
mod scatter;

use farfield_profile::zone;
use farfield_storage::{BlockBox, BlockPos, Fill, MaterialTable, Node, NodeKey, VoxelSource};
use glam::{DVec3, I64Vec3, Vec3Swizzles};

use self::island::Island;
use self::materials::Materials;
use self::patch::Patch;
use self::scatter::{LAYER, SIZES, islands};
use crate::canvas::{ALL_ROWS, Canvas};

/// From this level on, nearly every node of the layer holds some island.
const CROWDED_LEVEL: u8 = 6;

pub(crate) struct Islands {
    table: MaterialTable,
    materials: Materials,
    seed: u64,
    /// The node under the sea's surface, for each level at which no island's cell touches it.
    seas: Vec<Node>,
}

impl Islands {
    pub(crate) fn new(seed: u64, solid: bool) -> Self {
        let (materials, table) = Materials::new(solid);
        let mut world = Self { table, materials, seed, seas: Vec::new() };
        let levels = (0..).take_while(|level| 1 << level <= LAYER.start);
        world.seas =
            levels.map(|level| world.paint(BlockPos::new(0, -1, 0).locate(level).0)).collect();
        world
    }

    fn paint(&self, key: NodeKey) -> Node {
        let _zone = zone!("paint islands");
        let around = key.blocks().grown(key.cell_blocks());
        let mut near = Vec::new();
        for size in scatter::sizes_at(key.level) {
            near.extend(islands(self.seed, size, around, key.level));
        }
        if near.is_empty() && key.index.y >= 0 {
            return Node::AIR;
        }
        let mut canvas = Canvas::new(&self.table, key);
        let ground = canvas.ground();
        for (material, cells) in self.materials.sea.layers(key.level) {
            canvas.paint(material, ground, canvas.cell_rows(cells));
        }
        canvas.paint(
            self.materials.bed,
            ground,
            ALL_ROWS & canvas.cell_rows(i64::from(i32::MIN)..0),
        );
        paint::paint(&mut canvas, &self.materials, &near);
        canvas.finish()
    }

    /// An eye over the treetops of `stand`, a little behind its coast towards `target`. `None` if
    /// another island is near or overhead, or an arch is in the way.
    fn lookout(&self, stand: &Island, target: DVec3) -> Option<DVec3> {
        let ahead = (target - stand.centre.as_dvec3()).with_y(0.0).normalize();
        let place =
            BlockPos::containing(stand.centre.as_dvec3() + 0.1 * f64::from(stand.radius) * ahead);
        let column = BlockBox::new(place, BlockPos(place.0.with_y(LAYER.end) + 1)).grown(64);
        let above = (0..SIZES).flat_map(|size| islands(self.seed, size, column, 0));
        (above.count() == 1 && stand.arch.is_none()).then_some(())?;
        let patch = Patch::of(stand, place.locate(0).0)?;
        let [x, z] = (place.0.xz() - patch.first).as_usizevec2().to_array();
        let ground = Some(patch.land[1][x][z]).filter(|top| *top > 0)?;
        Some(place.0.as_dvec3().with_y(f64::from(ground) + 44.0) + 0.5)
    }
}

impl VoxelSource for Islands {
    fn materials(&self) -> &MaterialTable {
        &self.table
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        let blocks = key.blocks();
        match key.index.y {
            ..-1 => return Fill::Solid,
            -1 => return Fill::Mixed,
            _ if blocks.min.0.y >= LAYER.end || blocks.max.0.y <= LAYER.start => return Fill::Air,
            _ if key.level >= CROWDED_LEVEL => return Fill::Mixed,
            _ => {}
        }
        let mut fill = Fill::Air;
        for island in (0..SIZES).flat_map(|size| islands(self.seed, size, blocks, 0)) {
            match Patch::of(&island, key).map_or(Fill::Mixed, |patch| patch.fill(key)) {
                Fill::Air => {}
                Fill::Solid => return Fill::Solid,
                _ => fill = Fill::Mixed,
            }
        }
        fill
    }

    fn node(&self, key: NodeKey) -> Node {
        match (key.index.y, self.seas.get(usize::from(key.level))) {
            (..-1, _) => Node::uniform(self.materials.bed, &self.table, key.level),
            (-1, Some(sea)) => sea.clone(),
            _ => self.paint(key),
        }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        if key.index.y < 0 { 0.0 } else { key.cell_blocks() as f64 }
    }

    fn resident_bytes(&self) -> usize {
        self.seas.iter().map(|node| size_of::<Node>() + node.chunk.bytes()).sum()
    }

    /// From a small island, towards a large one that floats a little lower.
    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        let reach = I64Vec3::new(48_000, LAYER.end, 48_000);
        let mut views = Vec::new();
        for hero in
            islands(self.seed, SIZES - 2, BlockBox::new(BlockPos(-reach), BlockPos(reach)), 0)
        {
            let (radius, around) =
                (f64::from(hero.radius), hero.bounds().grown(2 * hero.radius as i64));
            for stand in (3..5).flat_map(|size| islands(self.seed, size, around, 0)) {
                let apart = (stand.centre - hero.centre).as_dvec3() / radius;
                let flaw = (apart.xz().length() - 1.9).abs() + 3.0 * (apart.y - 0.12).abs();
                // From low in the layer, more islands stand against the sky.
                views.push((
                    flaw + hero.centre.y as f64 / 1500.0 - hero.interest(),
                    stand,
                    hero.centre.as_dvec3(),
                ));
            }
        }
        views.sort_by(|a, b| a.0.total_cmp(&b.0));
        views.into_iter().find_map(|(_, stand, target)| {
            let eye = self.lookout(&stand, target)?;
            // The large island lies to one side, which leaves room for those behind it.
            Some([eye, target + 0.3 * (target - eye).cross(DVec3::Y)])
        })
    }

    fn vista(&self) -> Option<[DVec3; 2]> {
        self.viewpoint()
    }
}
