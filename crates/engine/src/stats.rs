//! What an engine measures.

use farfield_gpu::PassTime;
use farfield_renderer::CullStats;

use crate::LevelStats;

/// What is resident, and what it costs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Residency {
    /// Whether streaming has nothing left to do for the view.
    pub settled: bool,
    /// Whether the view is covered, and has every edit and all the detail that memory allows. Unlike
    /// `settled`, this does not wait for detail that is no longer needed to be dropped.
    pub complete: bool,
    /// Whether every place in view has a node, however coarse.
    pub covered: bool,
    /// The largest error of a coarse node that shows, by the metric in use.
    pub lod_pixels_achieved: f64,
    /// The widest coarse cell on screen. With the default metric it equals `lod_pixels_achieved`.
    pub widest_cell_pixels: f64,
    /// Nodes that are known to be wanted and have not arrived.
    pub pending_nodes: usize,
    /// Requests that the workers have not handed back.
    pub outstanding_jobs: usize,
    /// Nodes with a mesh on the GPU.
    pub nodes_resident: usize,
    /// The quads of those meshes, seam caps included.
    pub quads_resident: u64,
    /// The size of all meshes in the arena, with those that wait to be freed.
    pub arena_bytes: u64,
    /// The world's data on the heap: the source, the tables, and the meshes on their way to the GPU.
    pub cpu_bytes: u64,
    /// The world's data in Vulkan memory: the arena's pages, the tables and the staging buffer.
    pub gpu_bytes: u64,
    /// The memory of the shadow maps, which is outside the budget.
    pub shadow_bytes: u64,
    /// All Vulkan memory of the device: the world, shadow maps, render targets, textures and staging.
    pub device_bytes: u64,
    /// The most that `cpu_bytes` has been.
    pub peak_cpu_bytes: u64,
    /// The most that `gpu_bytes` has been.
    pub peak_gpu_bytes: u64,
}

/// One frame that the GPU has finished.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The main thread's time to stream and record the frame, without its waits for the driver.
    pub cpu_ms: f64,
    /// The main thread's time in the call that submits the frame to the driver.
    pub submit_ms: f64,
    /// The GPU's time for each pass, in order. Empty on a device without timestamps.
    pub passes: Vec<PassTime>,
    /// The quads that each stage of culling left.
    pub culling: CullStats,
    /// The draw calls for the quads of the main view.
    pub terrain_draw_calls: u32,
    /// The sum of `maxDrawCount` over all multi-draws, the shadows' too.
    pub draw_slots: u32,
    /// The indirect commands that exceeded `draw_slots`, which is estimated from earlier frames.
    pub spilled_commands: u32,
    /// The pipeline barriers of the frame's submission.
    pub barriers: u32,
    /// The mean steps of a pixel's rays from the eye, with [`DrawMode::RayMarch`](crate::DrawMode).
    pub ray_steps: f64,
    /// The rays that ran out of steps.
    pub exhausted_rays: u32,
    /// The share of the ground's pixels that show a node whose error is over the pixel target. It is
    /// 1 if the view is not covered and shows no ground.
    pub coarse_pixel_share: f64,
    /// The bytes that the frame uploaded.
    pub upload_bytes: u64,
    /// What was resident when the frame was recorded.
    pub residency: Residency,
    /// What each level cost, from 0 to the coarsest that has been made.
    pub levels: Vec<LevelStats>,
}

impl FrameStats {
    /// Whether the frame drew no quad, and had no ray that came near a node.
    pub fn is_blank(&self) -> bool {
        self.culling.quads_drawn == 0 && self.ray_steps == 0.0
    }

    /// A warning, if any of the frame's rays ran out of steps.
    pub fn exhaustion_warning(&self) -> Option<String> {
        let (rays, remedy) = (self.exhausted_rays, "raise --lod-pixels or lower --distance");
        (rays > 0).then(|| {
            format!("{rays} rays ran out of steps, and show as magenta or as shadow: {remedy}")
        })
    }

    /// The GPU's time for the whole frame.
    pub fn gpu_ms(&self) -> f64 {
        self.passes.iter().map(|pass| pass.gpu_ms).sum()
    }
}
