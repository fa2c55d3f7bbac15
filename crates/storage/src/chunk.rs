//! The cells of one node, as a palette and bit planes.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};
use glam::I64Vec3;
use rustc_hash::FxHashMap;

use crate::packing::{self, is_uniform};
use crate::{
    BlockBox, BlockPos, CellPos, Class, EDGE, MaterialId, MaterialTable, NodeKey, Plane, Slice,
};

/// A node's cells, unpacked: the form in which to read or change many of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cells(Box<[[MaterialId; EDGE]]>);

impl Cells {
    /// Every cell of one material.
    pub fn filled(material: MaterialId) -> Self {
        Self(vec![[material; EDGE]; EDGE * EDGE].into())
    }

    /// Cells whose materials the function `material` gives.
    pub fn from_fn(mut material: impl FnMut(CellPos) -> MaterialId) -> Self {
        let mut cells = Self::default();
        CellPos::all().for_each(|cell| cells[cell] = material(cell));
        cells
    }

    /// The cells along x at `y` and `z`.
    #[inline]
    pub fn row(&self, y: usize, z: usize) -> &[MaterialId; EDGE] {
        &self.0[y * EDGE + z]
    }

    /// The cells along x at `y` and `z`, mutably.
    #[inline]
    pub fn row_mut(&mut self, y: usize, z: usize) -> &mut [MaterialId; EDGE] {
        &mut self.0[y * EDGE + z]
    }
}

impl Default for Cells {
    fn default() -> Self {
        Self::filled(MaterialId::AIR)
    }
}

impl Index<CellPos> for Cells {
    type Output = MaterialId;

    #[inline]
    fn index(&self, cell: CellPos) -> &MaterialId {
        let [x, y, z] = cell.xyz();
        &self.row(y, z)[x]
    }
}

impl IndexMut<CellPos> for Cells {
    #[inline]
    fn index_mut(&mut self, cell: CellPos) -> &mut MaterialId {
        let [x, y, z] = cell.xyz();
        &mut self.row_mut(y, z)[x]
    }
}

/// An immutable snapshot of 32³ cells. Cloning it copies no cell.
///
/// A chunk of one material is 16 bytes. Any other has an opaque mask and *index planes*: plane
/// `k` holds bit `k` of each cell's index into a palette. Opaque cells and the others have a
/// palette each, so the mask doubles as one more index bit.
///
/// Palettes are sorted and hold only what is in use, so equal cells make equal chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk(Form);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    Uniform(MaterialId, Option<Class>),
    Packed(Arc<Packed>),
}

#[derive(Debug, PartialEq, Eq)]
struct Packed {
    palette: Palette,
    planes: Box<[Plane]>,
    /// The opaque mask, or `None` if all cells are opaque or none is.
    opaque: Option<Box<Plane>>,
    /// The opaque mask's six sides, so that neighbours gather their aprons without a transpose.
    opaque_sides: [Slice; 6],
    /// The six sides of the glass mask and of the liquid mask, for each class that is present.
    clear_sides: [Option<Box<[Slice; 6]>>; 2],
}

/// The materials in use, sorted by class and then by id, with air first.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Palette {
    /// The materials that are not opaque, then the opaque ones.
    ids: Box<[MaterialId]>,
    /// The end in `ids` of air, of the cut-outs, of the glass and of the liquids.
    ends: [usize; 4],
}

impl Palette {
    pub(crate) fn new(mut used: Vec<MaterialId>, materials: &MaterialTable, level: u8) -> Self {
        let rank = |id| Self::rank(materials.class(id, level));
        used.sort_unstable_by_key(|&id| (rank(id), id));
        let ends = [0, 1, 2, 3].map(|group| used.partition_point(|&id| rank(id) <= group));
        Self { ids: used.into(), ends }
    }

    fn rank(class: Option<Class>) -> usize {
        match class {
            None => 0,
            Some(Class::Opaque) => 4,
            Some(class) => class as usize,
        }
    }

    #[inline]
    fn range(&self, class: Class) -> Range<usize> {
        match class {
            Class::Opaque => self.ends[3]..self.ids.len(),
            class => self.ends[class as usize - 1]..self.ends[class as usize],
        }
    }

    /// Each material, with whether it is opaque and its index.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (MaterialId, bool, usize)> {
        self.ids.iter().enumerate().map(|(at, &id)| match at.checked_sub(self.ends[3]) {
            Some(index) => (id, true, index),
            None => (id, false, at),
        })
    }

    pub(crate) fn plane_count(&self) -> usize {
        let longer = self.ends[3].max(self.range(Class::Opaque).len());
        longer.next_power_of_two().ilog2() as usize
    }

    fn class_at(&self, at: usize) -> Option<Class> {
        Class::ALL.into_iter().find(|&class| self.range(class).contains(&at))
    }
}

impl Chunk {
    /// All air.
    pub const AIR: Self = Self(Form::Uniform(MaterialId::AIR, None));

    /// A chunk of `level` that is all one material.
    pub fn uniform(material: MaterialId, materials: &MaterialTable, level: u8) -> Self {
        Self(Form::Uniform(material, materials.class(material, level)))
    }

    /// Packs the cells of a node of `level`.
    pub fn pack(cells: &Cells, materials: &MaterialTable, level: u8) -> Self {
        let number = |id: MaterialId| usize::from(id.0);
        let numbers = packing::used(&cells.0, number, materials.iter().len() + 1);
        let used = Vec::from_iter(numbers.into_iter().map(|n| (n, MaterialId(n as u16))));
        Self::pack_numbered(&cells.0, number, &used, materials, level)
    }

    /// The inverse of [`Self::indices`], for indices of any width. `None` if one is outside
    /// `palette`.
    pub fn from_indices<T: Copy + Ord + Into<usize>>(
        indices: &[[T; EDGE]; EDGE * EDGE],
        palette: &[MaterialId],
        materials: &MaterialTable,
        level: u8,
    ) -> Option<Self> {
        let last = vectorised!(indices.as_flattened().iter().copied().fold(indices[0][0], T::max));
        palette.get(last.into())?;
        let numbers = packing::used(indices, T::into, palette.len());
        let used = Vec::from_iter(numbers.into_iter().map(|n| (n, palette[n])));
        Some(Self::pack_numbered(indices, T::into, &used, materials, level))
    }

    /// Packs rows of values that `number` maps to integers. `used` lists each integer that occurs,
    /// in order, with its material.
    fn pack_numbered<T: Copy + PartialEq>(
        rows: &[[T; EDGE]],
        number: impl Fn(T) -> usize,
        used: &[(usize, MaterialId)],
        materials: &MaterialTable,
        level: u8,
    ) -> Self {
        let _zone = zone!("pack chunk");
        let mut ids = Vec::from_iter(used.iter().map(|(_, id)| *id));
        ids.sort_unstable();
        ids.dedup();
        if let [only] = ids[..] {
            return Self::uniform(only, materials, level);
        }
        let palette = Palette::new(ids, materials, level);
        let code = |(id, is_opaque, index)| (id, (index as u16) << 1 | u16::from(is_opaque));
        let by_id = FxHashMap::from_iter(palette.entries().map(code));
        let mut codes = vec![0; used[used.len() - 1].0 + 1];
        used.iter().for_each(|(number, id)| codes[*number] = by_id[id]);
        let mut opaque = Box::new(Plane::EMPTY);
        let mut planes = vec![Plane::EMPTY; palette.plane_count()];
        let all = std::iter::once(&mut *opaque).chain(&mut planes);
        packing::split(rows, |cell| codes[number(cell)], all);
        Self::from_planes(palette, planes, opaque)
    }

    pub(crate) fn from_planes(palette: Palette, planes: Vec<Plane>, opaque: Box<Plane>) -> Self {
        let opaque_sides = opaque.sides();
        let opaque = (1..palette.ids.len()).contains(&palette.ends[3]).then_some(opaque);
        let clear_sides = [None, None];
        let mut packed =
            Packed { palette, planes: planes.into(), opaque, opaque_sides, clear_sides };
        packed.clear_sides = [Class::Glass, Class::Liquid].map(|class| {
            (!packed.palette.range(class).is_empty()).then(|| {
                let mut mask = Plane::EMPTY;
                vectorised!(packed.write_mask(class, &mut mask));
                Box::new(mask.sides())
            })
        });
        Self(Form::Packed(Arc::new(packed)))
    }

    /// Unpacks every cell.
    pub fn cells(&self) -> Cells {
        let packed = match &self.0 {
            Form::Uniform(material, _) => return Cells::filled(*material),
            Form::Packed(packed) => packed,
        };
        let mut cells = Cells::default();
        vectorised!(for (row, ids) in cells.0.iter_mut().enumerate() {
            let indices = packed.indices(row);
            if is_uniform(&indices) {
                ids.fill(packed.palette.ids[usize::from(indices[0])]);
            } else {
                ids.iter_mut()
                    .zip(indices)
                    .for_each(|(id, at)| *id = packed.palette.ids[usize::from(at)]);
            }
        });
        cells
    }

    /// Each cell's index into [`Self::materials`], in the order of [`Cells`].
    pub fn indices(&self) -> Vec<[u16; EDGE]> {
        let mut indices = vec![[0; EDGE]; EDGE * EDGE];
        if let Form::Packed(packed) = &self.0 {
            vectorised!(for (row, indices) in indices.iter_mut().enumerate() {
                *indices = packed.indices(row);
            });
        }
        indices
    }

    /// One cell's material.
    pub fn material(&self, cell: CellPos) -> MaterialId {
        match &self.0 {
            Form::Uniform(material, _) => *material,
            Form::Packed(packed) => packed.palette.ids[packed.place(cell)],
        }
    }

    /// One cell's class, or `None` for air.
    pub fn class(&self, cell: CellPos) -> Option<Class> {
        match &self.0 {
            Form::Uniform(_, class) => *class,
            Form::Packed(packed) => packed.palette.class_at(packed.place(cell)),
        }
    }

    /// Every material in use, air included.
    pub fn materials(&self) -> &[MaterialId] {
        match &self.0 {
            Form::Uniform(material, _) => std::slice::from_ref(material),
            Form::Packed(packed) => &packed.palette.ids,
        }
    }

    /// The materials of one class that are in use.
    #[inline]
    pub fn materials_of(&self, class: Class) -> &[MaterialId] {
        match &self.0 {
            Form::Uniform(_, own) => &self.materials()[..usize::from(*own == Some(class))],
            Form::Packed(packed) => &packed.palette.ids[packed.palette.range(class)],
        }
    }

    /// Whether any cell is of this class.
    #[inline]
    pub fn has(&self, class: Class) -> bool {
        !self.materials_of(class).is_empty()
    }

    /// Whether every cell is of this class.
    #[inline]
    pub fn is_all(&self, class: Class) -> bool {
        self.materials_of(class).len() == self.materials().len()
    }

    /// The palette that the index planes refer to in cells of this class.
    #[inline]
    pub fn palette(&self, class: Class) -> &[MaterialId] {
        match class {
            Class::Opaque => self.materials_of(class),
            _ => self.materials(),
        }
    }

    /// The index planes, lowest bit first. There are 0 to 15.
    #[inline]
    pub fn planes(&self) -> &[Plane] {
        match &self.0 {
            Form::Uniform(..) => &[],
            Form::Packed(packed) => &packed.planes,
        }
    }

    /// Which cells are opaque.
    #[inline]
    pub fn opaque(&self) -> &Plane {
        match &self.0 {
            Form::Uniform(_, Some(Class::Opaque)) => &Plane::FULL,
            Form::Uniform(..) => &Plane::EMPTY,
            Form::Packed(packed) => packed.opaque(),
        }
    }

    /// Which cells are not air.
    pub fn occupied(&self) -> Plane {
        if self.materials()[0] != MaterialId::AIR {
            return Plane::FULL;
        }
        // Air is index 0 among the cells that are not opaque.
        let mut cells = self.opaque().clone();
        self.planes().iter().for_each(|plane| cells.combine(plane, |a, b| a | b));
        cells
    }

    /// Writes the mask of the cells of `class` to `mask`.
    #[inline(always)]
    pub fn write_mask(&self, class: Class, mask: &mut Plane) {
        match &self.0 {
            Form::Uniform(_, own) if *own == Some(class) => *mask = Plane::FULL,
            Form::Uniform(..) => *mask = Plane::EMPTY,
            Form::Packed(packed) => packed.write_mask(class, mask),
        }
    }

    /// The number of cells that are not air, and their bounding box if the chunk is the node `key`.
    pub fn occupancy(&self, key: NodeKey) -> (u32, BlockBox) {
        if *self == Self::AIR {
            return (0, BlockBox::default());
        } else if self.materials()[0] != MaterialId::AIR {
            return (EDGE.pow(3) as u32, key.blocks());
        }
        // Air is index 0 among the cells that are not opaque.
        let (count, seen) = vectorised!({
            let (mut count, mut heights, mut shadow) = (0, 0, [0; EDGE]);
            for (y, mut rows) in self.opaque().0.into_iter().enumerate() {
                for plane in self.planes() {
                    one_at_a_time();
                    (0..EDGE).for_each(|z| rows[z] |= plane[y][z]);
                }
                let cells: u32 = rows.iter().map(|row| row.count_ones()).sum();
                (0..EDGE).for_each(|z| shadow[z] |= rows[z]);
                (count, heights) = (count + cells, heights | u32::from(cells > 0) << y);
            }
            let depths = shadow.iter().rfold(0, |bits, row| bits << 1 | u32::from(*row != 0));
            (count, [shadow.iter().fold(0, |bits, row| bits | row), heights, depths])
        });
        let corner = |cell: fn(u32) -> u32| {
            let cell = I64Vec3::from_array(seen.map(|bits| i64::from(cell(bits))));
            BlockPos(key.origin().0 + (cell << key.level))
        };
        (count, BlockBox::new(corner(u32::trailing_zeros), corner(|bits| bits.ilog2() + 1)))
    }

    /// The liquid surfaces in the full-detail node `key`: each liquid, paired with each height at
    /// which it may have air above it.
    pub fn surfaces(&self, key: NodeKey) -> Vec<(MaterialId, i32)> {
        if !self.has(Class::Liquid) {
            return Vec::new();
        }
        let (mut liquid, occupied) = (Plane::EMPTY, self.occupied());
        self.write_mask(Class::Liquid, &mut liquid);
        let is_open =
            |y: usize| y + 1 == EDGE || (0..EDGE).any(|z| liquid[y][z] & !occupied[y + 1][z] != 0);
        let heights = (0..EDGE).filter(|&y| liquid[y] != [0; EDGE] && is_open(y));
        let heights = heights.map(|y| (key.origin().0.y + y as i64 + 1) as i32);
        heights
            .flat_map(|y| self.materials_of(Class::Liquid).iter().map(move |&id| (id, y)))
            .collect()
    }

    /// The memory that the chunk holds.
    pub fn bytes(&self) -> usize {
        let Form::Packed(packed) = &self.0 else { return size_of::<Self>() };
        size_of::<(Self, Packed)>()
            + size_of_val(&*packed.palette.ids)
            + size_of::<Plane>() * (packed.planes.len() + usize::from(packed.opaque.is_some()))
            + size_of::<[Slice; 6]>() * packed.clear_sides.iter().flatten().count()
    }

    /// Which cells of each outermost slice are of `class`, which is not cut-out.
    #[inline]
    pub(crate) fn sides(&self, class: Class) -> &[Slice; 6] {
        const NONE: &[Slice; 6] = &[[0; EDGE]; 6];
        match &self.0 {
            Form::Uniform(_, own) if *own == Some(class) => &[[!0; EDGE]; 6],
            Form::Uniform(..) => NONE,
            Form::Packed(packed) if class == Class::Opaque => &packed.opaque_sides,
            Form::Packed(packed) => packed.clear_sides[class as usize - Class::Glass as usize]
                .as_deref()
                .unwrap_or(NONE),
        }
    }
}

impl Packed {
    /// The index into the whole palette of each cell in a row.
    #[inline(always)]
    fn indices(&self, row: usize) -> [u16; EDGE] {
        #[inline(always)]
        fn add_where(indices: &mut [u16; EDGE], bits: u32, amount: u16) {
            one_at_a_time();
            for (x, place) in indices.iter_mut().enumerate() {
                *place += if bits & 1 << x != 0 { amount } else { 0 };
            }
        }
        let mut indices = [0; EDGE];
        add_where(&mut indices, self.opaque().rows()[row], self.palette.ends[3] as u16);
        for (k, plane) in self.planes.iter().enumerate() {
            add_where(&mut indices, plane.rows()[row], 1 << k);
        }
        indices
    }

    #[inline]
    fn opaque(&self) -> &Plane {
        match &self.opaque {
            Some(mask) => mask,
            None if self.palette.ends[3] == 0 => &Plane::FULL,
            None => &Plane::EMPTY,
        }
    }

    /// A cell's index into the whole palette, in which opaque materials follow the others.
    fn place(&self, cell: CellPos) -> usize {
        let bits = self.planes.iter().rev();
        let index = bits.fold(0, |index, plane| index << 1 | usize::from(plane.get(cell)));
        index + if self.opaque().get(cell) { self.palette.ends[3] } else { 0 }
    }

    #[inline(always)]
    fn write_mask(&self, class: Class, mask: &mut Plane) {
        if class == Class::Opaque {
            return mask.clone_from(self.opaque());
        }
        let Range { start, end } = self.palette.range(class);
        for y in 0..EDGE {
            let (from, beyond) = (self.at_least(start, y), self.at_least(end, y));
            let opaque = &self.opaque()[y];
            for z in 0..EDGE {
                mask[y][z] = from[z] & !beyond[z] & !opaque[z];
            }
        }
    }

    /// The cells of slice `y` whose index is `index` or more: a bit-sliced comparison.
    #[inline(always)]
    fn at_least(&self, index: usize, y: usize) -> Slice {
        if index >> self.planes.len() != 0 {
            return [0; EDGE];
        }
        let mut rows = [!0; EDGE];
        for (k, plane) in self.planes.iter().enumerate() {
            for (row, bits) in rows.iter_mut().zip(&plane[y]) {
                *row = if index >> k & 1 == 1 { *row & bits } else { *row | bits };
            }
        }
        rows
    }
}
