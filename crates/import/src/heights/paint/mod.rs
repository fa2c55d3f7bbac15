//! Painting: the voxel source that makes nodes of a pyramid of heights.

mod cover;
mod drape;
mod node;
mod noise;
mod sampling;
mod source;
mod viewpoint;

use farfield_storage::{BlockBox, Downsample, MaterialId, MaterialTable};
use glam::DVec3;
use rustc_hash::FxHashMap;

pub(super) use self::drape::Drape;
use super::place::Shape;
use super::store::Pyramid;

pub(crate) struct Landscape {
    pyramid: Pyramid,
    shape: Shape,
    drape: Option<Drape>,
    materials: MaterialTable,
    /// The first of the stand-ins for the sea's surface, unless water is solid.
    first_surface: Option<MaterialId>,
    /// The stand-in for the surface of the lakes at each height in blocks.
    lake_surfaces: FxHashMap<i64, MaterialId>,
    bounds: BlockBox,
    rule: Downsample,
    viewpoint: Option<[DVec3; 2]>,
}
