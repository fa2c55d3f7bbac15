//! Walking a .vox scene graph to find where each visible model goes.

use dot_vox::{Dict, Layer, Model, SceneNode};
use farfield_storage::{BlockBox, BlockPos};
use glam::I64Vec3;

use super::file::VoxFile;
use crate::error::Fault;

/// The deepest scene graph that is read. The limit also catches cycles.
const MAX_DEPTH: usize = 256;
/// The most nodes visited, counting a shared one each time.
const MAX_VISITS: u32 = 1 << 22;

/// A signed permutation of the axes and then a shift, in the file's space, where Z is up.
#[derive(Clone, Copy)]
struct Transform {
    rows: [I64Vec3; 3],
    shift: I64Vec3,
}

impl Transform {
    const IDENTITY: Self = Self { rows: I64Vec3::AXES, shift: I64Vec3::ZERO };

    /// Parses the rotation `_r` and the translation `_t` of a key frame.
    fn of_frame(frame: &Dict) -> Result<Self, String> {
        let mut transform = Self::IDENTITY;
        if let Some(text) = frame.get("_r") {
            let rows = text.trim().parse().ok().and_then(rotation_rows);
            transform.rows = rows.ok_or_else(|| format!("{text:.20} is not a valid rotation"))?;
        }
        if let Some(text) = frame.get("_t") {
            let parts = text.split_whitespace().map(|part| part.parse::<i32>().ok().map(i64::from));
            let Some(&[x, y, z]) = parts.collect::<Option<Vec<_>>>().as_deref() else {
                return Err(format!("{text:.40} is not a valid translation"));
            };
            transform.shift = I64Vec3::new(x, y, z);
        }
        Ok(transform)
    }

    fn rotate(self, vector: I64Vec3) -> I64Vec3 {
        I64Vec3::from_array(self.rows.map(|row| row.dot(vector)))
    }

    /// Composes the transforms: `inner` is applied first.
    fn after(self, inner: Self) -> Self {
        let [x, y, z] = inner.rows;
        let rows = self.rows.map(|row| row.x * x + row.y * y + row.z * z);
        Self { rows, shift: self.rotate(inner.shift) + self.shift }
    }
}

/// Decodes a packed rotation. Two 2-bit fields give the column of the non-zero entry in the first
/// two rows, and three more bits give the signs.
fn rotation_rows(code: u8) -> Option<[I64Vec3; 3]> {
    let (first, second) = (usize::from(code & 3), usize::from(code >> 2 & 3));
    (first != second && first < 3 && second < 3 && code < 128).then(|| {
        let columns = [first, second, 3 - first - second];
        let sign = |row| if code >> (4 + row) & 1 == 1 { -1 } else { 1 };
        [0, 1, 2].map(|row| I64Vec3::AXES[columns[row]] * sign(row))
    })
}

/// One instance of a model.
pub(super) struct Placement {
    pub(super) model: usize,
    /// Maps a voxel's coordinates in the model to those in the scene.
    transform: Transform,
}

impl Placement {
    fn new(file: &VoxFile, model: usize, outer: Transform) -> Result<Self, String> {
        let missing = || format!("its scene uses model {model}, which is missing");
        let pivot = size_of_model(file.data.models.get(model).ok_or_else(missing)?) / 2;
        // Voxels rotate about the pivot by their centres. The rotated half-voxel offset floors to
        // 0, or to −1 on a reversed axis.
        let shift = outer.shift - outer.rotate(pivot) + (outer.rotate(I64Vec3::ONE) >> 1);
        Ok(Self { model, transform: Transform { shift, ..outer } })
    }

    /// The block that a voxel of the model fills.
    #[inline]
    pub(super) fn block(&self, voxel: [i64; 3]) -> BlockPos {
        let cell = self.transform.rotate(voxel.into()) + self.transform.shift;
        BlockPos::new(cell.x, cell.z, -1 - cell.y)
    }

    /// The blocks that the model's box spans.
    pub(super) fn blocks(&self, model: &Model) -> BlockBox {
        let [a, b] = [I64Vec3::ZERO, size_of_model(model) - 1].map(|v| self.block(v.into()).0);
        BlockBox::new(BlockPos(a.min(b)), BlockPos(a.max(b) + 1))
    }
}

fn size_of_model(model: &Model) -> I64Vec3 {
    I64Vec3::from_array([model.size.x, model.size.y, model.size.z].map(i64::from))
}

/// Every visible instance, in the order of the scene. Without a scene, the first model.
pub(super) fn placements(file: &VoxFile) -> Result<Vec<Placement>, Fault> {
    let mut walk = Walk { file, visits: 0, path: Vec::new(), placements: Vec::new() };
    if !file.data.scenes.is_empty() {
        walk.visit(0, Transform::IDENTITY, 0)?;
    } else if !file.data.models.is_empty() {
        walk.placements.push(Placement::new(file, 0, Transform::IDENTITY)?);
    }
    Ok(walk.placements)
}

struct Walk<'a> {
    file: &'a VoxFile,
    visits: u32,
    /// The nodes from the root to the one being visited.
    path: Vec<u32>,
    placements: Vec<Placement>,
}

impl Walk<'_> {
    fn visit(&mut self, id: u32, outer: Transform, depth: usize) -> Result<(), Fault> {
        self.visits += 1;
        self.path.truncate(depth);
        if depth > MAX_DEPTH && self.path.contains(&id) {
            return Err("its scene has a cycle".into());
        } else if depth > MAX_DEPTH {
            return Err(Fault::OverLimit(format!("its scene is more than {MAX_DEPTH} nodes deep")));
        } else if self.visits > MAX_VISITS {
            return Err(Fault::OverLimit(format!(
                "its scene unfolds to more than {MAX_VISITS} nodes"
            )));
        }
        self.path.push(id);
        let missing = || format!("its scene uses node {id}, which is missing");
        let node = self.file.node(id).ok_or_else(missing)?;
        let (SceneNode::Transform { attributes, .. }
        | SceneNode::Group { attributes, .. }
        | SceneNode::Shape { attributes, .. }) = node;
        if attributes.get("_hidden").is_some_and(|hidden| hidden == "1") {
            return Ok(());
        }
        match node {
            SceneNode::Transform { layer_id, .. }
                if self.file.layer(*layer_id).is_some_and(Layer::hidden) => {}
            SceneNode::Transform { frames, child, .. } => {
                let own = frames.first().map(|frame| Transform::of_frame(&frame.attributes));
                let own = own.transpose()?.unwrap_or(Transform::IDENTITY);
                self.visit(*child, outer.after(own), depth + 1)?;
            }
            SceneNode::Group { children, .. } => {
                children.iter().try_for_each(|&child| self.visit(child, outer, depth + 1))?;
            }
            SceneNode::Shape { models, .. } => {
                if let Some(first) = models.first() {
                    let placement = Placement::new(self.file, first.model_id as usize, outer)?;
                    self.placements.push(placement);
                }
            }
        }
        Ok(())
    }
}
