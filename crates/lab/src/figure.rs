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
            /// Those that every comparison and summary has.
            pub(crate) const HEADLINES: &'static [Figure<'static>] = &[$(Figure::$variant),*];

            /// What `compare` and `summary.csv` call it.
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
    /// Its 99th percentile.
    FrameMsP99 "frame_ms.p99" run => run.frame_ms.p99;
    /// The median of the main thread's time to stream and record a frame.
    CpuMsP50 "cpu_ms.p50" run => run.cpu_ms.p50;
    /// The median of the GPU's time.
    GpuMsP50 "gpu_ms.p50" run => run.gpu_ms?.p50;
    /// From the last move or edit to a complete frame.
    FullDetailMs "full_detail_ms" run => run.full_detail_ms;
    /// The median time from an edit to a frame that shows it.
    EditLatencyMsP50 "edit_latency_ms.p50" run => run.edit_latency_ms?.p50;
    /// The peak of the world's data on the CPU, plus its peak on the GPU.
    MemoryMib "memory_mib" run => run.memory_mib();
    /// The median of the main thread's time to submit a frame.
    SubmitMsP50 "submit_ms.p50" run => run.submit_ms?.p50;
    /// The time to stream the first view in, before the frames.
    SettleMs "settle_ms" run => run.settle_ms;
    /// From the first frame to the first that covered the view.
    FirstCoverMs "first_cover_ms" run => run.first_cover_ms;
    /// The mean of the quads drawn in the main view.
    QuadsDrawn "quads_drawn" run => run.quads_drawn_mean;
    /// The mean of the quads on the GPU.
    QuadsResident "quads_resident" run => Figure::Counter("quads_resident").of(run);
    /// The mean of the quads drawn into shadow maps.
    ShadowQuads "shadow_quads" run => Figure::Counter("shadow_quads").of(run);
    /// The mean of the nodes with a mesh on the GPU.
    NodesResident "nodes_resident" run => Figure::Counter("nodes_resident").of(run);
    /// The distance to the farthest surface in its picture.
    FarthestVisibleBlocks "farthest_visible_blocks" run => run.farthest_visible_blocks;
    /// The mean FLIP of its picture against the truth.
    Flip "flip" run => run.quality.as_ref()?.flip;
    /// The same without the sky.
    FlipGround "flip_ground" run => run.quality.as_ref()?.flip_ground;
    /// The mean share of the ground that flickers.
    FlickerShare "flicker_share.mean" run => run.flicker_share?.mean;
}

impl Figure<'_> {
    /// Whether only a case's first run measures it.
    pub(crate) fn is_of_quality(self) -> bool {
        matches!(self, Self::Flip | Self::FlipGround | Self::FlickerShare)
    }
}
