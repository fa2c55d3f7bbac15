//! Every counter of a frame. The CSV, the JSON, the overlay and Tracy's plots all follow from this.

use crate::FrameStats;

/// What a counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Quads, nodes, calls or jobs, as its name says.
    Count,
    /// Memory.
    Bytes,
    /// A width on screen.
    Pixels,
    /// 1 for yes and 0 for no.
    Flag,
}

/// One number of a [`FrameStats`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Counter {
    /// Its CSV column, JSON key and Tracy plot.
    pub name: &'static str,
    /// The heading that the overlay shows it under.
    pub group: &'static str,
    /// What it counts.
    pub unit: Unit,
    /// What the manual says of it.
    pub meaning: &'static str,
    read: fn(&FrameStats) -> f64,
}

impl Counter {
    /// Its value in a frame.
    pub fn of(&self, frame: &FrameStats) -> f64 {
        (self.read)(frame)
    }
}

/// The group that is known only once the GPU has finished the frame.
pub(crate) const CULLING: &str = "Culling";
const STREAMING: &str = "Streaming";
const MEMORY: &str = "Memory";

macro_rules! counters {
    ($($name:ident $group:ident $unit:ident $($field:ident).+: $meaning:literal;)*) => {
        /// Every counter, in the order of the CSV's columns. New ones go at the end.
        pub const COUNTERS: &[Counter] = &[$(Counter {
            name: stringify!($name),
            group: $group,
            unit: Unit::$unit,
            meaning: $meaning,
            read: |frame| counters!(@number $unit frame.$($field).+),
        }),*];
    };
    (@number Flag $value:expr) => { f64::from($value) };
    (@number $unit:ident $value:expr) => { $value as f64 };
}

counters! {
    quads_resident STREAMING Count residency.quads_resident: "quads on the GPU, with all caps";
    quads_listed CULLING Count funnel.quads_listed: "quads of the nodes on the draw list, with the caps in use";
    quads_in_range CULLING Count funnel.quads_in_range: "those of nodes within the view distance";
    quads_in_frustum CULLING Count funnel.quads_in_frustum: "those left by frustum culling";
    quads_facing CULLING Count funnel.quads_facing: "those left by facing culling";
    quads_drawn CULLING Count funnel.quads_drawn: "those left by occlusion and fine culling, and drawn in the main view";
    shadow_quads CULLING Count funnel.shadow_quads: "quads drawn into the shadow maps in this frame";
    indirect_commands CULLING Count funnel.commands: "the commands that drew the main view";
    terrain_draw_calls CULLING Count terrain_draw_calls: "draw calls for the quads of the main view";
    upload_bytes STREAMING Bytes upload_bytes: "what the frame sent to the GPU";
    pending_nodes STREAMING Count residency.pending_nodes: "nodes that are known to be wanted and have not arrived";
    nodes_resident STREAMING Count residency.nodes_resident: "nodes with a mesh on the GPU";
    covered STREAMING Flag residency.covered: "whether all in view has a node, however coarse";
    complete STREAMING Flag residency.settled: "whether streaming has nothing left to do";
    lod_pixels_achieved STREAMING Pixels residency.lod_pixels_achieved: "the largest error of a coarse node in range, by `--lod-metric`";
    arena_bytes MEMORY Bytes residency.arena_bytes: "all meshes, with those that wait to be freed";
    cpu_bytes MEMORY Bytes residency.cpu_bytes: "the world's data on the heap";
    gpu_bytes MEMORY Bytes residency.gpu_bytes: "the world's data in Vulkan memory";
    shadow_bytes MEMORY Bytes residency.shadow_bytes: "the shadow maps, which are outside the budget";
    outstanding_jobs STREAMING Count residency.outstanding_jobs: "requests that the workers have not handed back";
    widest_cell_pixels STREAMING Pixels residency.widest_cell_pixels: "the widest coarse cell in range, whatever the metric";
    quads_tested CULLING Count funnel.quads_tested: "quads that fine culling looked at one by one, each counted once";
    draw_slots CULLING Count draw_slots: "the sum of `maxDrawCount` over all multi-draws, the shadows' too";
    shadow_commands CULLING Count funnel.shadow_commands: "the commands that drew into the shadow maps";
    spilled_commands CULLING Count spilled_commands: "commands that found no slot, and were drawn through the last one";
    mesh_workgroups CULLING Count funnel.mesh_workgroups: "workgroups of `--draw mesh-shader`";
    quads_in_compute CULLING Count funnel.quads_in_compute: "drawn quads that `--draw hybrid` rasterised in compute";
}
