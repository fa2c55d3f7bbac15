//! What a GPU queue puts on the timeline.

use tracy_client::{Client, GpuContext, GpuContextType};

/// The timeline row of one Vulkan queue.
pub struct GpuTimeline(GpuContext);

impl GpuTimeline {
    /// Makes the row from a timestamp just read on the queue and the length of a tick.
    /// `None` unless Tracy runs.
    pub fn new(name: &str, ticks_now: u64, tick_ns: f32) -> Option<Self> {
        let client = Client::running()?;
        let kind = GpuContextType::Vulkan;
        client.new_gpu_context(Some(name), kind, ticks_now as i64, tick_ns).ok().map(Self)
    }

    /// Lines the row up with the CPU's clock, given the queue's timestamp at this moment.
    pub fn calibrate(&self, ticks_now: u64) {
        if Client::is_connected() {
            self.0.sync_gpu_time(ticks_now as i64);
        }
    }

    /// Adds a zone that the GPU has finished. It is sent whole, because a viewer that joined
    /// between the start of a zone and its timestamps would crash.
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
