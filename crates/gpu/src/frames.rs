//! Frames in flight, and the recorder that gives every pass its label and timestamp.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk::{self, PipelineStageFlags2 as Stages};
use farfield_profile::{GpuTimeline, zone};

use crate::barriers::Barriers;
use crate::device::Handover;
use crate::owned::Owned;
use crate::pass::Commands;
use crate::{Feature, Gpu, GpuError, Image, Result};

/// How many submissions the CPU may be ahead of the GPU. Whatever the CPU writes or reads for
/// one submission exists this many times, indexed by [`Recorder::frame_index`].
pub const FRAMES_IN_FLIGHT: usize = 2;

const MAX_PASSES: u32 = 64;

/// The GPU time of one pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// The name that the pass was recorded with.
    pub name: &'static str,
    /// The time from the end of the previous pass to the end of this one.
    pub gpu_ms: f64,
}

struct InFlight {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    /// The start of the submission, then the end of each pass.
    timestamps: Option<Owned<vk::QueryPool>>,
    submission: u64,
    /// The passes whose timestamps have not been read yet.
    passes: Vec<&'static CStr>,
    times: Vec<PassTime>,
}

/// A ring of command buffers.
pub struct Frames {
    gpu: Arc<Gpu>,
    ring: Vec<InFlight>,
    next: usize,
    /// The stages of the last pass recorded.
    last_stages: Stages,
    /// Set from `begin` until `submit`. A recording that is never submitted leaves the tracked
    /// image layouts and uploads wrong, so no other may follow it.
    recording: bool,
    tracy: Option<GpuTimeline>,
    is_timed: bool,
}

impl Frames {
    /// A ring on `gpu`. If Tracy is running, the ring gets a row on its timeline.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let ring = (0..FRAMES_IN_FLIGHT).map(|_| InFlight::new(gpu)).collect::<Result<_>>()?;
        let last_stages = Stages::ALL_COMMANDS;
        let (gpu, tracy) = (Arc::clone(gpu), None);
        let mut frames =
            Self { gpu, ring, next: 0, last_stages, recording: false, tracy, is_timed: true };
        // An empty submission reads the GPU's clock, to line it up with the CPU's.
        let index = frames.begin()?.submit()?;
        if let Some(&now) = frames.ring[index].read_timestamps()?.first() {
            let (name, period) = (&frames.gpu.adapter().name, frames.gpu.limits().timestamp_period);
            frames.tracy = GpuTimeline::new(name, now, period);
        } else {
            farfield_profile::message("The GPU has no timestamps, so there are no GPU zones.");
        }
        Ok(frames)
    }

    /// Sets whether passes get timestamps, which they always do while Tracy is running. On some drivers
    /// each timestamp ends a batch of commands.
    pub fn time_passes(&mut self, is_wanted: bool) {
        self.is_timed = is_wanted || self.tracy.is_some();
    }

    /// The [`Recorder::frame_index`] that [`Self::begin`] will use.
    pub fn next_frame_index(&self) -> usize {
        self.next
    }

    /// Waits for the last submission with `frame_index`, and returns the time of each of its
    /// passes. There are none on a device without timestamps.
    pub fn finish(&mut self, frame_index: usize) -> Result<&[PassTime]> {
        let frame = &mut self.ring[frame_index];
        self.gpu.wait_for(frame.submission)?;
        if !frame.passes.is_empty() {
            let ticks = frame.read_timestamps()?;
            // The two clocks drift apart, so they are lined up again for each submission.
            if let (Some(tracy), Some(now)) = (&self.tracy, self.gpu.ticks_now()) {
                tracy.calibrate(now);
            }
            let valid = u64::MAX.unbounded_shr(64 - self.gpu.adapter().timestamp_bits);
            let tick_ms = f64::from(self.gpu.limits().timestamp_period) / 1e6;
            for (name, ticks) in frame.passes.drain(..).zip(ticks.windows(2)) {
                let gpu_ms = (ticks[1].wrapping_sub(ticks[0]) & valid) as f64 * tick_ms;
                let name = name.to_str().unwrap_or_default();
                frame.times.push(PassTime { name, gpu_ms });
                if let Some(tracy) = &self.tracy {
                    tracy.zone(name, ticks[0], ticks[1]);
                }
            }
        }
        Ok(&frame.times)
    }

    /// Starts a submission, once the oldest in flight has finished.
    pub fn begin(&mut self) -> Result<Recorder<'_>> {
        let _zone = zone!("begin submission");
        if std::mem::replace(&mut self.recording, true) {
            return Err(GpuError::Abandoned);
        }
        self.finish(self.next)?;
        self.gpu.destroy_retired(self.gpu.finished_submission()?);
        let (device, frame) = (&self.gpu.device, &mut self.ring[self.next]);
        frame.times.clear();
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the frame's last submission has finished.
        unsafe {
            device.reset_command_pool(frame.pool.raw, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(frame.commands, &info)?;
            if let Some(pool) = &frame.timestamps {
                device.cmd_reset_query_pool(frame.commands, pool.raw, 0, MAX_PASSES + 1);
            }
        }
        let barriers = Barriers::after(self.last_stages);
        let recorder = Recorder { passes: Vec::new(), handover: None, barriers, frames: self };
        recorder.timestamp();
        Ok(recorder)
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // Tracy is still owed the timestamps of the last zones. A lost device has none to give.
        for n in 0..FRAMES_IN_FLIGHT {
            let _ = self.finish((self.next + n) % FRAMES_IN_FLIGHT);
        }
    }
}

impl InFlight {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let pool =
            vk::CommandPoolCreateInfo::default().queue_family_index(gpu.adapter().queue_family);
        let queries = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(MAX_PASSES + 1);
        let device = &gpu.device;
        // SAFETY: the queue family is the device's.
        unsafe {
            let pool = device.create_command_pool(&pool, None)?;
            let pool = Owned::new(gpu, pool, ash::Device::destroy_command_pool);
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.raw)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&one)?[0];
            let is_timed = gpu.adapter().has(Feature::Timestamps);
            let raw = is_timed.then(|| device.create_query_pool(&queries, None)).transpose()?;
            let timestamps = raw.map(|raw| Owned::new(gpu, raw, ash::Device::destroy_query_pool));
            Ok(Self { pool, commands, timestamps, submission: 0, passes: vec![], times: vec![] })
        }
    }

    fn read_timestamps(&self) -> Result<Vec<u64>> {
        let Some(pool) = &self.timestamps else { return Ok(Vec::new()) };
        let _zone = zone!("read timestamps");
        let (gpu, mut ticks) = (&self.pool.gpu, vec![0; self.passes.len() + 1]);
        gpu.wait_for(self.submission)?;
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the finished submission wrote each of these queries.
        unsafe { gpu.device.get_query_pool_results(pool.raw, 0, &mut ticks, flags) }?;
        Ok(ticks)
    }
}

/// One submission, being recorded.
#[must_use = "nothing runs until it is submitted"]
pub struct Recorder<'a> {
    frames: &'a mut Frames,
    /// Set once a pass writes to a swapchain's image.
    pub(crate) handover: Option<Handover>,
    barriers: Barriers,
    /// The passes that have a timestamp.
    passes: Vec<&'static CStr>,
}

impl Recorder<'_> {
    /// Which of the [`FRAMES_IN_FLIGHT`] copies of a resource this submission may use.
    pub fn frame_index(&self) -> usize {
        self.frames.next
    }

    /// The pipeline barriers that the submission has if no more is recorded.
    pub fn barriers(&self) -> u32 {
        self.barriers.count.get() + 1
    }

    /// Submits the passes to the GPU, and returns their frame index.
    pub fn submit(self) -> Result<usize> {
        // The last barrier makes the GPU's writes visible to the host. It is not a link of the chain.
        self.frames.last_stages = self.barriers.stages.get();
        self.commands().begin_pass(Stages::HOST, &[]);
        let (index, frames) = (self.frame_index(), self.frames);
        let frame = &mut frames.ring[index];
        // SAFETY: the command buffer is recording, outside any pass.
        unsafe { frames.gpu.device.end_command_buffer(frame.commands) }?;
        frame.submission = frames.gpu.submit(frame.commands, self.handover)?;
        (frame.passes, frames.recording) = (self.passes, false);
        frames.next = (index + 1) % FRAMES_IN_FLIGHT;
        Ok(index)
    }

    /// Records a pass that runs in `stages`, and needs `images` in the given layouts.
    pub(crate) fn pass(
        &mut self,
        name: &'static CStr,
        stages: Stages,
        images: &[(&Image, vk::ImageLayout)],
        record: impl FnOnce(Commands<'_>),
    ) {
        assert!(self.passes.len() < MAX_PASSES as usize, "too many passes in one submission");
        let (labels, pass) = (&self.frames.gpu.labels, self.commands());
        if let Some(labels) = labels {
            let label = vk::DebugUtilsLabelEXT::default().label_name(name);
            // SAFETY: the command buffer is recording.
            unsafe { labels.cmd_begin_debug_utils_label(pass.commands, &label) };
        }
        pass.begin_pass(stages, images);
        record(pass);
        if let Some(labels) = labels {
            // SAFETY: a label was begun above.
            unsafe { labels.cmd_end_debug_utils_label(pass.commands) };
        }
        self.passes.extend(self.frames.is_timed.then_some(name));
        self.timestamp();
    }

    fn commands(&self) -> Commands<'_> {
        let commands = self.frames.ring[self.frame_index()].commands;
        Commands { device: &self.frames.gpu.device, commands, barriers: &self.barriers }
    }

    fn timestamp(&self) {
        let pool = self.frames.ring[self.frame_index()].timestamps.as_ref();
        let Some(pool) = pool.filter(|_| self.frames.is_timed) else { return };
        let (Commands { device, commands, .. }, query) =
            (self.commands(), self.passes.len() as u32);
        // SAFETY: the query was reset by `begin`, and is written once.
        unsafe { device.cmd_write_timestamp2(commands, Stages::ALL_COMMANDS, pool.raw, query) };
    }
}
