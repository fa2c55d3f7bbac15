//! The outermost cells of a chunk: all that its neighbours' aprons need of it.

use crate::{Chunk, Class, EDGE, Slice};

const NONE: [Slice; 6] = [[0; EDGE]; 6];

/// What [`Apron::of_rims`](crate::Apron::of_rims) needs of a chunk, in a small part of its memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rim {
    opaque: [Slice; 6],
    /// The sides of the glass mask and of the liquid mask, for each class that is present.
    clear: [Option<Box<[Slice; 6]>>; 2],
}

impl Rim {
    /// The rim of a chunk of air.
    pub const AIR: Self = Self { opaque: NONE, clear: [None, None] };

    /// The rim of a chunk.
    pub fn of(chunk: &Chunk) -> Self {
        let clear = [Class::Glass, Class::Liquid].map(|class| chunk.sides(class));
        let clear = clear.map(|sides| (*sides != NONE).then(|| Box::new(*sides)));
        Self { opaque: *chunk.sides(Class::Opaque), clear }
    }

    /// The rim's size in memory.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&NONE) * self.clear.iter().flatten().count()
    }

    /// Which cells of each outermost slice are of `class`, which is not cut-out.
    pub(crate) fn sides(&self, class: Class) -> &[Slice; 6] {
        match class {
            Class::Opaque => &self.opaque,
            _ => self.clear[class as usize - Class::Glass as usize].as_deref().unwrap_or(&NONE),
        }
    }
}
