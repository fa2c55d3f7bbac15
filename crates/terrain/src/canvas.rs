//! Paints shapes that are given in blocks into the cells of a node of any level.
//!
//! A cell belongs to a shape if the shape holds the cell's *sample*, the block at its centre. So a
//! coarse node costs no more than a fine one, and shapes keep their size on average.

use std::ops::Range;

use farfield_storage::{Brush, ColumnPainter, EDGE, MaterialId, MaterialTable, Node, NodeKey};
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};

/// The columns along each side of a node with its apron.
pub(crate) const SIDE: usize = ColumnPainter::SIDE;
/// Every cell of a column.
pub(crate) const ALL_ROWS: u64 = (1 << SIDE) - 1;
/// The cells of each column of a node and its apron, as `[x][z]`.
pub(crate) type Columns = [[u64; SIDE]; SIDE];

/// A rectangle of ground in blocks, as x and z. `high` is exclusive.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rect {
    pub(crate) low: I64Vec2,
    pub(crate) high: I64Vec2,
}

impl Rect {
    pub(crate) const fn new(x: Range<i64>, z: Range<i64>) -> Self {
        Self { low: I64Vec2::new(x.start, z.start), high: I64Vec2::new(x.end, z.end) }
    }

    /// The ground under a node.
    pub(crate) fn under(key: NodeKey) -> Self {
        Self { low: key.blocks().min.0.xz(), high: key.blocks().max.0.xz() }
    }

    /// The square that reaches `blocks` from `centre` on each side.
    pub(crate) fn around(centre: I64Vec2, blocks: i64) -> Self {
        Self { low: centre - blocks, high: centre + blocks }
    }

    pub(crate) fn inset(self, blocks: i64) -> Self {
        Self { low: self.low + blocks, high: self.high - blocks }
    }

    pub(crate) fn moved(self, by: I64Vec2) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub(crate) fn size(self) -> I64Vec2 {
        self.high - self.low
    }

    pub(crate) fn centre(self) -> I64Vec2 {
        (self.low + self.high) >> 1
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        (self.low.cmplt(other.high) & other.low.cmplt(self.high)).all()
    }

    pub(crate) fn contains(self, block: I64Vec2) -> bool {
        (self.low.cmple(block) & block.cmplt(self.high)).all()
    }

    /// The strips, `blocks` wide, just inside the four edges. The first two run along X.
    pub(crate) fn edges(self, blocks: i64) -> [Self; 4] {
        let Self { low, high } = self;
        [
            Self::new(low.x..high.x, low.y..low.y + blocks),
            Self::new(low.x..high.x, high.y - blocks..high.y),
            Self::new(low.x..low.x + blocks, low.y..high.y),
            Self::new(high.x - blocks..high.x, low.y..high.y),
        ]
    }
}

/// A node that is being painted. A painted cell is never painted over.
pub(crate) struct Canvas<'a> {
    pub(crate) painter: ColumnPainter<'a>,
    pub(crate) key: NodeKey,
    /// The lowest cell of the apron.
    pub(crate) first: I64Vec3,
    /// The brush of each material, by id. A generated world has few materials.
    brushes: [Option<Brush>; 256],
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(materials: &'a MaterialTable, key: NodeKey) -> Self {
        Self {
            painter: ColumnPainter::new(materials, key.level),
            key,
            first: key.index.as_i64vec3() * EDGE as i64 - 1,
            brushes: [None; _],
        }
    }

    /// The ground under the node and its apron.
    pub(crate) fn ground(&self) -> Rect {
        Rect::under(self.key).inset(-self.key.cell_blocks())
    }

    pub(crate) fn brush(&mut self, material: MaterialId) -> Brush {
        *self.brushes[usize::from(material.0)].get_or_insert_with(|| self.painter.brush(material))
    }

    /// The bits of a column for the cells whose sample lies at these heights in blocks.
    pub(crate) fn rows(&self, heights: Range<i64>) -> u64 {
        let cell = |y: i64| (y + (self.key.cell_blocks() - 1) / 2) >> self.key.level;
        self.cell_rows(cell(heights.start)..cell(heights.end))
    }

    /// The bits of a column for the cells at these heights in cells.
    pub(crate) fn cell_rows(&self, heights: Range<i64>) -> u64 {
        ColumnPainter::run(heights.start - self.first.y - 1..heights.end - self.first.y - 1)
    }

    /// The bits of a column for the cells whose sample's height passes a test.
    pub(crate) fn rows_where(&self, test: impl Fn(i64) -> bool) -> u64 {
        let sample = |row| ((self.first.y + row) << self.key.level) + self.key.cell_blocks() / 2;
        (0..SIDE as i64).fold(0, |rows, row| rows | u64::from(test(sample(row))) << row)
    }

    /// Paints `rows` of the columns whose sample lies in `rect`.
    pub(crate) fn paint(&mut self, material: MaterialId, rect: Rect, rows: u64) {
        if rows == 0 {
            return;
        }
        let (level, up) = (self.key.level, (self.key.cell_blocks() - 1) / 2);
        let [low, high] = [rect.low, rect.high].map(|block| {
            let column = ((block + up) >> level) - self.first.xz();
            column.clamp(I64Vec2::ZERO, I64Vec2::splat(SIDE as i64)).as_usizevec2()
        });
        if low.cmplt(high).all() {
            let brush = self.brush(material);
            self.painter.paint_box(brush, low.x..high.x, low.y..high.y, rows);
        }
    }

    /// Paints a box.
    pub(crate) fn cuboid(&mut self, material: MaterialId, rect: Rect, heights: Range<i64>) {
        self.paint(material, rect, self.rows(heights));
    }

    /// Paints `rows` of each of `columns`, for the x in `xs`.
    pub(crate) fn columns(
        &mut self,
        material: MaterialId,
        xs: Range<usize>,
        columns: &Columns,
        rows: u64,
    ) {
        if rows != 0 {
            let brush = self.brush(material);
            self.painter.paint_columns(brush, xs, columns, rows);
        }
    }

    pub(crate) fn finish(mut self) -> Node {
        self.painter.finish()
    }
}
