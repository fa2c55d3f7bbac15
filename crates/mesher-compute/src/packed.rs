//! A node as the shaders read it: its own bit planes, palette and apron, end to end. The planes leave out
//! the slices at the bottom and the top that only repeat their neighbour, such as rock and air.

use std::ops::RangeInclusive;

use farfield_mesher::MeshOptions;
use farfield_profile::zone;
use farfield_shaders::constants::{MESH_ALL_OPAQUE, MESH_NONE_OPAQUE};
use farfield_shaders::shared::MeshNode;
use farfield_storage::{Chunk, Class, EDGE, Facing, Node, Plane, Slice};

const HEAD_WORDS: usize = size_of::<MeshNode>() / 4;
const OPAQUE_WALLS_BYTES: usize = size_of::<[[u64; EDGE + 2]; 6]>();
const HIDING_WALLS_BYTES: usize = size_of::<[Slice; 6]>();

/// A set of classes, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Classes(u8);

impl Classes {
    pub(crate) fn iter(self) -> impl Iterator<Item = Class> {
        Class::ALL.into_iter().filter(move |&class| self.0 >> class as u8 & 1 == 1)
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }
}

/// The input of one job. Making it needs no GPU, and looks at no single cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackedNode {
    pub(crate) words: Box<[u32]>,
    /// The classes that may have faces.
    pub(crate) classes: Classes,
    pub(crate) has_ao: bool,
    /// The size of the node's palette.
    pub(crate) materials: usize,
}

impl PackedNode {
    /// The size of a node with 16 planes, every class, and a different material in every cell.
    pub const MAX_BYTES: u64 = Self::size_bytes(16, EDGE.pow(3), 2) as u64;

    /// Packs `node`. The mesh is always the greedy one, whatever `options.algorithm` says.
    pub fn new(node: &Node, options: MeshOptions) -> Self {
        let _zone = zone!("pack for compute");
        let shown = Class::ALL.into_iter().filter(|&class| may_show(node, class, options));
        let classes = Classes(shown.map(|class| 1 << class as u8).sum());
        if classes.len() == 0 {
            return Self::default();
        }
        let (chunk, palette) = (&node.chunk, node.chunk.materials());
        let masked = chunk.has(Class::Opaque) && !chunk.is_all(Class::Opaque);
        let blended = || classes.iter().filter(|&class| class >= Class::Glass);
        let planes = chunk.planes().len() + usize::from(masked);
        let mut words =
            Vec::with_capacity(Self::size_bytes(planes, palette.len(), blended().count()) / 4);
        let here = |words: &[u32]| (words.len() - HEAD_WORDS) as u32;
        let mut head =
            MeshNode { ao: options.ao.into(), caps: options.caps.into(), ..MeshNode::default() };

        let held = held_slices(chunk);
        (head.first_y, head.last_y) = (*held.start() as u32, *held.end() as u32);
        words.resize(HEAD_WORDS, 0);
        for side in Facing::ALL {
            words.extend_from_slice(bytemuck::cast_slice(node.apron.opaque(side)));
        }
        for class in blended() {
            head.hiding_at[class as usize] = here(&words);
            Facing::ALL.into_iter().for_each(|side| words.extend(node.apron.hiding(class, side)));
        }
        head.opaque_at = if chunk.has(Class::Opaque) { MESH_ALL_OPAQUE } else { MESH_NONE_OPAQUE };
        if masked {
            head.opaque_at = here(&words);
            words.extend_from_slice(chunk.opaque().0[held.clone()].as_flattened());
        }
        (head.planes_at, head.plane_count) = (here(&words), chunk.planes().len() as u32);
        chunk
            .planes()
            .iter()
            .for_each(|plane| words.extend_from_slice(plane.0[held.clone()].as_flattened()));
        head.palette_at = here(&words);
        let pairs = palette.chunks(2).map(|pair| pair.iter().rev());
        words.extend(pairs.map(|pair| pair.fold(0, |word, id| word << 16 | u32::from(id.0))));
        for class in classes.iter() {
            let own = chunk.materials_of(class);
            let start = palette.iter().take_while(|id| **id != own[0]).count();
            head.class_starts[class as usize] = start as u32;
            head.class_sizes[class as usize] = own.len() as u32;
        }
        words[..HEAD_WORDS].copy_from_slice(bytemuck::cast_slice(&[head]));
        Self { words: words.into(), classes, has_ao: options.ao, materials: palette.len() }
    }

    /// The node's size, on the heap and on the GPU alike. It is zero if the node plainly has no
    /// faces.
    pub fn bytes(&self) -> u64 {
        size_of_val(&*self.words) as u64
    }

    const fn size_bytes(planes: usize, materials: usize, blended_classes: usize) -> usize {
        size_of::<MeshNode>()
            + OPAQUE_WALLS_BYTES
            + blended_classes * HIDING_WALLS_BYTES
            + planes * size_of::<Plane>()
            + materials.div_ceil(2) * 4
    }
}

/// The slices of a chunk from which all others follow, by repeating the first or the last.
fn held_slices(chunk: &Chunk) -> RangeInclusive<usize> {
    let planes = || chunk.planes().iter().chain([chunk.opaque()]);
    let changes = |&y: &usize| planes().any(|plane| plane[y] != plane[y - 1]);
    (1..EDGE).find(changes).map_or(0, |y| y - 1)..=(1..EDGE).rfind(changes).unwrap_or(0)
}

/// Whether a class may have faces: the chunk has the class, and is not a uniform chunk hidden on
/// all six sides.
fn may_show(node: &Node, class: Class, options: MeshOptions) -> bool {
    let buried = class.is_hidden_by(Some(class))
        && node.chunk.is_all(class)
        && Facing::ALL.into_iter().all(|side| node.apron.hiding(class, side) == [!0; EDGE]);
    node.chunk.has(class) && (!buried || (options.caps && class == Class::Opaque))
}
