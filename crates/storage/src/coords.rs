//! The three coordinate spaces: blocks in the world, nodes in the octree, cells in a node.

use std::fmt;

use glam::{DVec3, I64Vec3, IVec3};

/// Cells along each side of a node.
pub const EDGE: usize = 32;

/// A block of the world. It fills `[x, x + 1)` on each axis, and Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockPos(pub I64Vec3);

impl BlockPos {
    /// The largest magnitude of a coordinate that users may give. The octree spans twice as
    /// much, so a view from the limit does not meet its end.
    pub const LIMIT: i64 = farfield_options::text::MAX_COORDINATE_BLOCKS;

    /// The block at these coordinates.
    pub const fn new(x: i64, y: i64, z: i64) -> Self {
        Self(I64Vec3::new(x, y, z))
    }

    /// The block that holds a point.
    pub fn containing(point: DVec3) -> Self {
        Self(point.floor().as_i64vec3())
    }

    /// The node of `level` that holds this block, and the cell within it.
    pub fn locate(self, level: u8) -> (NodeKey, CellPos) {
        let cell = self.0 >> level;
        let within = (cell & 31).as_usizevec3();
        (NodeKey::new(level, (cell >> 5_u8).as_ivec3()), CellPos::new(within.x, within.y, within.z))
    }
}

/// The blocks from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockBox {
    /// The lowest block inside.
    pub min: BlockPos,
    /// The first block outside, on each axis.
    pub max: BlockPos,
}

impl BlockBox {
    /// The box between two corners.
    pub const fn new(min: BlockPos, max: BlockPos) -> Self {
        Self { min, max }
    }

    /// Blocks along each axis.
    pub fn size(self) -> I64Vec3 {
        (self.max.0 - self.min.0).max(I64Vec3::ZERO)
    }

    /// Whether the box holds no block.
    pub fn is_empty(self) -> bool {
        self.size().min_element() == 0
    }

    /// The point in the middle.
    pub fn centre(self) -> DVec3 {
        (self.min.0 + self.max.0).as_dvec3() / 2.0
    }

    /// Whether the block is inside.
    pub fn contains(self, block: BlockPos) -> bool {
        self.min.0.cmple(block.0).all() && block.0.cmplt(self.max.0).all()
    }

    /// The blocks in both boxes.
    pub fn intersection(self, other: Self) -> Self {
        Self::new(BlockPos(self.min.0.max(other.min.0)), BlockPos(self.max.0.min(other.max.0)))
    }

    /// The smallest box around both. An empty box adds nothing.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(
                BlockPos(self.min.0.min(other.min.0)),
                BlockPos(self.max.0.max(other.max.0)),
            ),
        }
    }

    /// The box with `blocks` added on every side.
    pub fn grown(self, blocks: i64) -> Self {
        Self::new(BlockPos(self.min.0 - blocks), BlockPos(self.max.0 + blocks))
    }

    /// The distance in blocks from a point to the nearest point of the box.
    pub fn distance_from(self, point: DVec3) -> f64 {
        let outside = (self.min.0.as_dvec3() - point).max(point - self.max.0.as_dvec3());
        outside.max(DVec3::ZERO).length()
    }
}

/// A node of the octree: 32³ cells, each 2^`level` blocks wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeKey {
    /// 0 is full detail.
    pub level: u8,
    /// The node's coordinates in the grid of its level. Index 0 starts at block 0.
    pub index: IVec3,
}

impl NodeKey {
    /// The coarsest level at which a source must answer.
    pub const MAX_LEVEL: u8 = 20;
    /// The level at which eight nodes around the origin span all space.
    pub const ROOT_LEVEL: u8 = 26;

    /// The node of `level` at `index`.
    pub const fn new(level: u8, index: IVec3) -> Self {
        Self { level, index }
    }

    /// The eight nodes that span all space, in the order of [`Self::children`].
    pub fn roots() -> [Self; 8] {
        Self::octants(Self::ROOT_LEVEL, IVec3::NEG_ONE)
    }

    /// The eight nodes of the next finer level. Bits 0, 1 and 2 of a child's index in the array are
    /// its x, y and z.
    pub fn children(self) -> [Self; 8] {
        Self::octants(self.level - 1, self.index * 2)
    }

    fn octants(level: u8, first: IVec3) -> [Self; 8] {
        [0, 1, 2, 3, 4, 5, 6, 7]
            .map(|n| Self::new(level, first + IVec3::new(n & 1, n >> 1 & 1, n >> 2)))
    }

    /// The node of the next coarser level that holds this one.
    pub fn parent(self) -> Self {
        Self::new(self.level + 1, self.index >> 1)
    }

    /// The node of the same level, `steps` nodes away.
    pub fn offset(self, steps: IVec3) -> Self {
        Self::new(self.level, self.index + steps)
    }

    /// The width of one cell.
    pub fn cell_blocks(self) -> i64 {
        1 << self.level
    }

    /// The node's lowest block.
    pub fn origin(self) -> BlockPos {
        BlockPos(self.index.as_i64vec3() << (self.level + 5))
    }

    /// The blocks that the node spans.
    pub fn blocks(self) -> BlockBox {
        let origin = self.origin();
        BlockBox::new(origin, BlockPos(origin.0 + EDGE as i64 * self.cell_blocks()))
    }

    /// The lowest block of one of the node's cells.
    pub fn block_of(self, cell: CellPos) -> BlockPos {
        BlockPos(self.origin().0 + (cell.to_ivec3().as_i64vec3() << self.level))
    }
}

impl fmt::Display for NodeKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "level {} node {}", self.level, self.index)
    }
}

/// A cell within a node, 0 to 31 on each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellPos(u16);

impl CellPos {
    /// The cell at these coordinates. Panics if one is 32 or more.
    #[inline]
    pub fn new(x: usize, y: usize, z: usize) -> Self {
        assert!((x | y | z) < EDGE, "cell ({x}, {y}, {z}) is outside its node");
        Self((y << 10 | z << 5 | x) as u16)
    }

    /// The cell at `position`, unless that is outside the node.
    #[inline]
    pub fn checked(position: IVec3) -> Option<Self> {
        let [x, y, z] = position.to_array().map(|c| c as usize);
        ((x | y | z) < EDGE).then(|| Self::new(x, y, z))
    }

    /// Every cell, x fastest, then z, then y.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..1 << 15).map(Self)
    }

    /// The coordinates, as `[x, y, z]`.
    #[inline]
    pub fn xyz(self) -> [usize; 3] {
        let index = usize::from(self.0);
        [index & 31, index >> 10 & 31, index >> 5 & 31]
    }

    /// The coordinates, for arithmetic that may leave the node.
    #[inline]
    pub fn to_ivec3(self) -> IVec3 {
        IVec3::from_array(self.xyz().map(|c| c as i32))
    }
}
