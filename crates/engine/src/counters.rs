//! Every counter of a frame. The CSV, the JSON, the overlay and Tracy's plots all follow from this.

use farfield_profile::plot;

use crate::FrameStats;

/// What a counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Quads, nodes, calls or jobs, as the counter's name says.
    Count,
    /// The mean of a count, which need not be whole.
    Mean,
    /// Memory.
    Bytes,
    /// A width on screen.
    Pixels,
    /// A part of a whole, from 0 to 1.
    Share,
    /// 1 for yes and 0 for no.
    Flag,
}

/// One number of a [`FrameStats`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Counter {
    /// The name of the CSV column, the JSON key and the Tracy plot.
    pub name: &'static str,
    /// The counter's heading in the overlay.
    pub group: &'static str,
    /// The counter's unit.
    pub unit: Unit,
    /// The counter's description in the manual.
    pub meaning: &'static str,
    read: fn(&FrameStats) -> f64,
}

impl Counter {
    /// The counter's value in a frame.
    pub fn of(&self, frame: &FrameStats) -> f64 {
        (self.read)(frame)
    }

    /// Whether the value is known only once the GPU has finished the frame.
    fn is_from_gpu(&self) -> bool {
        [CULLING, RAYS].contains(&self.group) || self.unit == Unit::Share
    }
}

const CULLING: &str = "Culling";
const RAYS: &str = "Rays";
const STREAMING: &str = "Streaming";
const MEMORY: &str = "Memory";

/// Plots in Tracy either the counters that the GPU counts, or all the others.
pub(crate) fn plot_counters(frame: &FrameStats, from_gpu: bool) {
    let chosen = COUNTERS.iter().filter(|counter| counter.is_from_gpu() == from_gpu);
    chosen.for_each(|counter| plot(counter.name, counter.of(frame)));
}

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
    quads_listed CULLING Count culling.quads_listed: "quads of the nodes on the draw list, with the caps in use";
    quads_in_range CULLING Count culling.quads_in_range: "those of nodes within the view distance";
    quads_in_frustum CULLING Count culling.quads_in_frustum: "those left by frustum culling";
    quads_facing CULLING Count culling.quads_facing: "those left by facing culling";
    quads_drawn CULLING Count culling.quads_drawn: "those left by occlusion and fine culling, and drawn in the main view";
    shadow_quads CULLING Count culling.shadow_quads: "quads drawn into the shadow maps in this frame";
    indirect_commands CULLING Count culling.commands: "the commands that drew the main view";
    terrain_draw_calls CULLING Count terrain_draw_calls: "draw calls for the quads of the main view";
    upload_bytes STREAMING Bytes upload_bytes: "what the frame sent to the GPU";
    pending_nodes STREAMING Count residency.pending_nodes: "nodes that are known to be wanted and have not arrived";
    nodes_resident STREAMING Count residency.nodes_resident: "nodes with a mesh on the GPU";
    covered STREAMING Flag residency.covered: "whether all in view has a node, however coarse";
    complete STREAMING Flag residency.complete: "whether the frame has every edit, and all the detail that memory allows";
    lod_pixels_achieved STREAMING Pixels residency.lod_pixels_achieved: "the largest error of a coarse node that shows, by `--lod-metric`";
    arena_bytes MEMORY Bytes residency.arena_bytes: "all meshes, with those that wait to be freed";
    cpu_bytes MEMORY Bytes residency.cpu_bytes: "the world's data on the heap";
    gpu_bytes MEMORY Bytes residency.gpu_bytes: "the world's data in Vulkan memory";
    shadow_bytes MEMORY Bytes residency.shadow_bytes: "the shadow maps, which are outside the budget";
    outstanding_jobs STREAMING Count residency.outstanding_jobs: "requests that the workers have not handed back";
    widest_cell_pixels STREAMING Pixels residency.widest_cell_pixels: "the widest coarse cell that shows, whatever the metric";
    quads_tested CULLING Count culling.quads_tested: "quads that fine culling looked at one by one, each counted once";
    draw_slots CULLING Count draw_slots: "the sum of `maxDrawCount` over all multi-draws, the shadows' too";
    shadow_commands CULLING Count culling.shadow_commands: "the commands that drew into the shadow maps";
    spilled_commands CULLING Count spilled_commands: "commands that found no slot, and were drawn through the last one";
    mesh_workgroups CULLING Count culling.mesh_workgroups: "workgroups of `--draw mesh-shader`";
    quads_in_compute CULLING Count culling.quads_in_compute: "drawn quads that `--draw hybrid` rasterised in compute";
    coarse_pixel_share STREAMING Share coarse_pixel_share: "the share of the ground's pixels that show a node whose error is over the pixel target";
    device_bytes MEMORY Bytes residency.device_bytes: "all Vulkan memory: the world, shadow maps, render targets, textures and staging";
    ray_steps RAYS Mean ray_steps: "the mean steps of a pixel's rays from the eye, with `--draw ray-march`";
    exhausted_rays RAYS Count exhausted_rays: "rays that ran out of steps, from the eye or to the sun";
    barriers CULLING Count barriers: "pipeline barriers in the frame";
}
