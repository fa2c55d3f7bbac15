//! What a GPU queue puts on the timeline.

use tracy_client::{Client, GpuContext, GpuContextType, GpuSpan};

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

    /// Opens a zone while its commands are recorded. `None` while no viewer is connected,
    /// because a zone opened then crashes the capture tool when it joins.
    pub fn open(&self, name: &str) -> Option<GpuZone> {
        if !Client::is_connected() {
            return None;
        }
        self.0.span_alloc(name, "", "", 0).ok().map(GpuZone)
    }
}

/// A stretch of GPU work whose timestamps are not known yet.
pub struct GpuZone(GpuSpan);

impl GpuZone {
    /// Marks the end of the recording.
    pub fn close(&mut self) {
        self.0.end_zone();
    }

    /// Gives the timestamps, once the GPU has written them.
    pub fn resolve(self, start_ticks: u64, end_ticks: u64) {
        self.0.upload_timestamp_start(start_ticks as i64);
        self.0.upload_timestamp_end(end_ticks as i64);
    }
}
