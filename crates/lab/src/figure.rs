//! The numbers of a run that are compared, summarised and plotted.

use serde_json::Value;

use crate::results::Figures;

macro_rules! figures {
    ($($(#[$doc:meta])* $variant:ident $name:literal $run:ident => $value:expr;)*) => {
        /// One number of a run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Figure<'a> {
            $($(#[$doc])* $variant,)*
            /// The mean over the frames of one of the engine's counters.
            Counter(&'a str),
            /// The mean time of one of the GPU's passes.
            PassMs(&'a str),
        }

        impl Figure<'_> {
            /// The figures that every comparison and summary lists.
            pub(crate) const HEADLINES: &'static [Figure<'static>] = &[$(Figure::$variant),*];

            /// The figure's name in `compare` and `summary.csv`.
            pub fn name(self) -> String {
                match self {
                    $(Self::$variant => $name.into(),)*
                    Self::Counter(name) => name.into(),
                    Self::PassMs(name) => format!("gpu_{}_ms", name.replace(' ', "_")),
                }
            }

            pub(crate) fn of(self, run: &Figures) -> Option<f64> {
                match self {
                    $(Self::$variant => { let $run = run; $value.into() })*
                    Self::Counter(name) => run.counter_means.get(name)?.as_f64(),
                    Self::PassMs(name) => run.gpu_ms.and(run.gpu_pass_mean_ms.get(name).map_or(Some(0.0), Value::as_f64)),
                }
            }
        }
    };
}

figures! {
    /// The median frame time.
    FrameMsP50 "frame_ms.p50" run => run.frame_ms.p50;
    /// The 99th percentile of the frame time.
    FrameMsP99 "frame_ms.p99" run => run.frame_ms.p99;
    /// The median of the main thread's time to stream and record a frame.
    CpuMsP50 "cpu_ms.p50" run => run.cpu_ms.p50;
    /// The median of the GPU's time.
    GpuMsP50 "gpu_ms.p50" run => run.gpu_ms?.p50;
    /// The time from the last move or edit to the first frame with full detail.
    FullDetailMs "full_detail_ms" run => run.full_detail_ms;
    /// The median time from an edit to a frame that shows it.
    EditLatencyMsP50 "edit_latency_ms.p50" run => run.edit_latency_ms?.p50;
    /// The peak CPU memory of the world's data, plus its peak GPU memory.
    MemoryMib "memory_mib" run => run.memory_mib();
    /// The median of the main thread's time to submit a frame.
    SubmitMsP50 "submit_ms.p50" run => run.submit_ms?.p50;
    /// The time to stream in the first view, before any frame is measured.
    SettleMs "settle_ms" run => run.settle_ms;
    /// The time from the first frame until the view is covered.
    FirstCoverMs "first_cover_ms" run => run.first_cover_ms;
    /// The mean number of quads drawn in the main view.
    QuadsDrawn "quads_drawn" run => run.quads_drawn_mean;
    /// The mean number of quads in GPU memory.
    QuadsResident "quads_resident" run => Figure::Counter("quads_resident").of(run);
    /// The mean number of quads drawn into shadow maps.
    ShadowQuads "shadow_quads" run => Figure::Counter("shadow_quads").of(run);
    /// The mean number of nodes with a mesh in GPU memory.
    NodesResident "nodes_resident" run => Figure::Counter("nodes_resident").of(run);
    /// The distance to the farthest surface in the run's picture.
    FarthestVisibleBlocks "farthest_visible_blocks" run => run.farthest_visible_blocks;
    /// The mean FLIP error of the run's picture against the reference picture.
    Flip "flip" run => run.quality.as_ref()?.flip;
    /// The mean FLIP error over the pixels that are not sky.
    FlipGround "flip_ground" run => run.quality.as_ref()?.flip_ground;
    /// The mean share of the ground that flickers.
    FlickerShare "flicker_share.mean" run => run.flicker_share?.mean;
    /// The most Vulkan memory of any frame.
    DeviceBytes "device_bytes" run => run.device_bytes? as f64;
    /// The peak physical memory of the run's process.
    PeakResidentBytes "peak_resident_bytes" run => run.peak_resident_bytes? as f64;
    /// The mean size of all meshes in GPU memory.
    MeshesMib "meshes_mib" run => Figure::Counter("arena_bytes").of(run)? / f64::from(1 << 20);
    /// The mean share of the ground's pixels that show too coarse a node.
    CoarsePixelShare "coarse_pixel_share" run => Figure::Counter("coarse_pixel_share").of(run);
    /// The frames from the last move to the first in which at most 1% of the ground is too coarse.
    FramesToDetail "frames_to_detail" run => f64::from(run.frames_to_detail?);
    /// The median number of frames from an edit to one that shows it.
    EditLatencyFramesP50 "edit_latency_frames.p50" run => run.edit_latency_frames?.p50;
    /// The mean FLIP error on the ground of the frames that `--quality-every` chose.
    FlipGroundOverFrames "flip_ground_over_frames" run => run.quality.as_ref()?.flip_ground_over_frames;
}

impl Figure<'_> {
    /// Whether only a case's first run measures it.
    pub(crate) fn is_of_quality(self) -> bool {
        matches!(
            self,
            Self::Flip | Self::FlipGround | Self::FlipGroundOverFrames | Self::FlickerShare
        )
    }
}
