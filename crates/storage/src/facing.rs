//! Axes, the six directions, and the frame in which a slice across an axis is laid out.

use glam::IVec3;

/// An axis of the world.
///
/// A slice across an axis is rows of bits: `u` picks the bit, `v` the row and `w` the slice.
///
/// | axis | u | v | w |
/// | --- | --- | --- | --- |
/// | X | y | z | x |
/// | Y | x | z | y |
/// | Z | x | y | z |
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Axis {
    /// East.
    X,
    /// Up.
    Y,
    /// South.
    Z,
}

impl Axis {
    /// X, Y and Z.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// Turns `(u, v, w)` in this axis's frame into `(x, y, z)`.
    #[inline]
    pub fn to_xyz<T>(self, [u, v, w]: [T; 3]) -> [T; 3] {
        match self {
            Self::X => [w, u, v],
            Self::Y => [u, w, v],
            Self::Z => [u, v, w],
        }
    }

    /// Turns `(x, y, z)` into `(u, v, w)` in this axis's frame.
    #[inline]
    pub fn to_uvw<T>(self, [x, y, z]: [T; 3]) -> [T; 3] {
        match self {
            Self::X => [y, z, x],
            Self::Y => [x, z, y],
            Self::Z => [x, y, z],
        }
    }

    /// The two directions along the axis, negative first.
    #[inline]
    pub fn facings(self) -> [Facing; 2] {
        [Facing::ALL[self as usize * 2], Facing::ALL[self as usize * 2 + 1]]
    }
}

/// The direction in which a face points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Facing {
    /// West.
    NegX,
    /// East.
    PosX,
    /// Down.
    NegY,
    /// Up.
    PosY,
    /// North.
    NegZ,
    /// South.
    PosZ,
}

impl Facing {
    /// All six, in the order of their discriminants.
    pub const ALL: [Self; 6] =
        [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// The axis along which the face points.
    #[inline]
    pub fn axis(self) -> Axis {
        Axis::ALL[self as usize / 2]
    }

    /// Whether the face points towards larger coordinates.
    #[inline]
    pub fn is_positive(self) -> bool {
        self as usize & 1 == 1
    }

    /// The other direction along the same axis.
    #[inline]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// One step in this direction.
    #[inline]
    pub fn normal(self) -> IVec3 {
        IVec3::from_array(self.axis().to_xyz([0, 0, if self.is_positive() { 1 } else { -1 }]))
    }
}
