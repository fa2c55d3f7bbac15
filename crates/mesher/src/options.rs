//! The choice of algorithm, and of what a mesh holds.

use farfield_storage::Node;

use crate::Mesh;

/// How faces become quads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Six quads for every cell, hidden or not.
    Naive,
    /// One quad for every exposed face, found cell by cell: the reference for the others.
    Culled,
    /// Exposed faces as maximal runs in a row, stacked where consecutive rows have equal runs.
    #[default]
    Greedy,
    /// A mesher from outside this crate, in the options that a registered one gives.
    Custom,
}

/// A mesher from outside this crate.
#[derive(Clone, Copy, Debug)]
pub struct CustomAlgorithm {
    pub(crate) id: usize,
    pub(crate) mesh: fn(usize, &Node, MeshOptions) -> Mesh,
}

impl CustomAlgorithm {
    /// `mesh` is called with `id`, which tells this mesher from every other.
    #[doc(hidden)]
    pub fn new(id: usize, mesh: fn(usize, &Node, MeshOptions) -> Mesh) -> Self {
        Self { id, mesh }
    }
}

impl PartialEq for CustomAlgorithm {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for CustomAlgorithm {}

/// What a mesh should hold. The default is greedy, with AO and without caps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshOptions {
    /// How faces become quads.
    pub algorithm: Algorithm,
    /// Whether corners are darkened. Faces then merge only where their shading stays the same.
    pub ao: bool,
    /// Whether to make [`Layer::Cap`](crate::Layer::Cap). A naive mesh is closed without it.
    pub caps: bool,
    /// Which mesher [`Algorithm::Custom`] is.
    #[doc(hidden)]
    pub custom: Option<CustomAlgorithm>,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { algorithm: Algorithm::default(), ao: true, caps: false, custom: None }
    }
}
