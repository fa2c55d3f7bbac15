//! The lists that say what one frame shows of the resident meshes.

use farfield_gpu::{Address, Recorder, Result};
use farfield_shaders::constants::CULL_GROUP;
use farfield_storage::NodeKey;
use farfield_stream::{DrawItem, FadeWindow};

use super::tables::Tables;
use super::{Batch, MeshStore};
use crate::DrawMode;

/// Identifies a frame's items: their store, the draw list's version, and how many of it are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ListVersion([u64; 3]);

/// One frame's draw list and fade windows, in GPU memory.
///
/// The lists borrow their store, so no mesh can be added or released while a frame is recorded.
pub struct FrameLists<'a> {
    store: &'a mut MeshStore,
    pub(crate) frame_index: usize,
    pub(crate) items: &'a [DrawItem],
    /// The listed nodes whose pixels count as coarse.
    pub coarse_nodes: &'a [NodeKey],
    pub(crate) windows: Vec<FadeWindow>,
    /// Whether any node is part-way through a cross-fade.
    pub(crate) is_fading: bool,
}

impl<'a> FrameLists<'a> {
    /// Lists with no items yet, for the frame that `recorder` records. `store` must be flushed.
    ///
    /// `windows` has the window of every mesh that is fading, or whose fade has just ended.
    pub fn new(
        store: &'a mut MeshStore,
        recorder: &Recorder<'_>,
        windows: &[FadeWindow],
        mode: DrawMode,
    ) -> Result<Self> {
        let (tables, frame_index) = (store.tables_for_drawing(mode)?, recorder.frame_index());
        assert!(windows.len() <= tables.capacity as usize, "a mesh has at most one window");
        let offset = tables.frame_offset::<FadeWindow>(frame_index);
        tables.windows.write(offset, windows);
        let is_fading = windows.iter().any(|window| !window.is_whole());
        Ok(Self {
            store,
            frame_index,
            items: &[],
            coarse_nodes: &[],
            windows: windows.into(),
            is_fading,
        })
    }

    /// Has the frame draw the first `count` of `items`. A `version` of the draw list that the GPU
    /// already holds is not copied again.
    #[must_use]
    pub fn with_items(self, items: &'a [DrawItem], count: usize, version: u64) -> Self {
        let tables = &mut self.store.tables;
        assert!(items.len() <= tables.capacity as usize, "a mesh is listed at most once");
        if tables.list_versions[self.frame_index].replace(version) != Some(version) {
            let offset = tables.frame_offset::<DrawItem>(self.frame_index);
            tables.items.write(offset, items);
        }
        Self { items: &items[..count], ..self }
    }

    pub(crate) fn version(&self) -> ListVersion {
        let version = self.tables().list_versions[self.frame_index].unwrap_or(0);
        ListVersion([self.store.id, version, self.items.len() as u64])
    }

    pub(crate) fn meshes(&self) -> &MeshStore {
        self.store
    }

    pub(crate) fn tables(&self) -> &Tables {
        &self.store.tables
    }

    pub(crate) fn items_address(&self) -> Address {
        self.tables().items.reads().offset(self.tables().frame_offset::<DrawItem>(self.frame_index))
    }

    pub(crate) fn windows_address(&self) -> Address {
        let offset = self.tables().frame_offset::<FadeWindow>(self.frame_index);
        self.tables().windows.reads().offset(offset)
    }

    /// The size of a dispatch that has an invocation for each item.
    pub(crate) fn item_workgroups(&self) -> [u32; 2] {
        [(self.items.len() as u32).div_ceil(CULL_GROUP).max(1), 1]
    }

    /// Whether a ray can come out of any resident liquid at full detail, other than through its top.
    pub(crate) fn has_liquid_walls(&self) -> bool {
        self.store.demand.liquid_walls > 0
    }

    /// Whether any resident mesh has quads in `batch`.
    pub(crate) fn has(&self, batch: Batch) -> bool {
        self.store.demand.node_commands[batch as usize] > 0
    }
}
