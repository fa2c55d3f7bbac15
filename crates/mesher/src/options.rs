//! The choice of algorithm, and of what a mesh holds.

use farfield_options::Plugin;

use crate::CustomMesher;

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
    /// A registered mesher.
    Custom(Plugin<dyn CustomMesher>),
}

/// What a mesh should hold. The default is greedy, with AO and without caps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshOptions {
    /// How faces become quads.
    pub algorithm: Algorithm,
    /// Whether to compute ambient occlusion. Faces then merge only where their AO is the same.
    pub ao: bool,
    /// Whether to make [`Layer::Cap`](crate::Layer::Cap). A naive mesh is closed without it.
    pub caps: bool,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { algorithm: Algorithm::default(), ao: true, caps: false }
    }
}
