//! GPU zones on Tracy's timeline.

use tracy_client::{Client, GpuContext, GpuContextType};

use crate::zone::distinct_row_name;

/// The timeline row of one Vulkan queue.
pub struct GpuTimeline(GpuContext);

impl GpuTimeline {
    /// Creates the row from the queue's current timestamp and the length of a tick. `None` unless
    /// Tracy is running.
    pub fn new(name: &str, ticks_now: u64, tick_ns: f32) -> Option<Self> {
        let client = Client::running()?;
        let kind = GpuContextType::Vulkan;
        client
            .new_gpu_context(Some(&distinct_row_name(name)), kind, ticks_now as i64, tick_ns)
            .ok()
            .map(Self)
    }

    /// Synchronizes the row with the CPU's clock, given the queue's current timestamp.
    pub fn calibrate(&self, ticks_now: u64) {
        if Client::is_connected() {
            self.0.sync_gpu_time(ticks_now as i64);
        }
    }

    /// Adds a zone that the GPU has finished. The zone is sent in one piece, because a viewer would
    /// crash if it connected between a zone's start and its timestamps.
    pub fn zone(&self, name: &str, start_ticks: u64, end_ticks: u64) {
        if Client::is_connected()
            && let Ok(mut span) = self.0.span_alloc(name, "", "", 0)
        {
            span.end_zone();
            span.upload_timestamp_start(start_ticks as i64);
            span.upload_timestamp_end(end_ticks as i64);
        }
    }
}
