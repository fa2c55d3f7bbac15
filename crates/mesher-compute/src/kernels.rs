//! The two pipelines, their buffers, and the passes of one submission.
//!
//! Every pass waits for all before it, in this submission or an earlier one. So the uploads come
//! after the last submission's reads of the same bytes, both kernels see the uploads, and the copy
//! sees their reports. Within a pass, no workgroup touches what another writes.

use std::ffi::CStr;
use std::sync::Arc;

use farfield_gpu::{
    Address, Budget, Buffer, FRAMES_IN_FLIGHT, Gpu, Layout, Memory, Pipeline, Recorder, Result,
    Staging, vk,
};
use farfield_shaders::constants::MESH_SHARED_BYTES;
use farfield_shaders::shared::{MeshPush, MeshTask};
use farfield_shaders::{MESH_COUNT_COMP, MESH_EMIT_COMP};

use crate::tasks::TaskReport;

/// The names of the count pass and the emit pass, as in [`farfield_gpu::PassTime`].
pub const KERNEL_PASSES: [&str; 2] = [text(PASSES[0]), text(PASSES[1])];

const PASSES: [&CStr; 2] = [c"mesh count", c"mesh emit"];
const TASK_BYTES: u64 = size_of::<MeshTask>() as u64;
const REPORT_BYTES: u64 = size_of::<TaskReport>() as u64;
/// The most workgroups along y that Vulkan promises.
const TASKS_PER_DISPATCH: usize = 65_535;

const fn text(name: &CStr) -> &str {
    let Ok(text) = name.to_str() else { panic!("the names are ASCII") };
    text
}

pub(crate) struct Kernels {
    /// Count, then emit.
    pipelines: [Pipeline; 2],
    layout: Layout,
    staging: Staging,
    inputs: Buffer,
    uploads: Vec<vk::BufferCopy>,
    tasks: Buffer,
    reports: Buffer,
    readback: Vec<Buffer>,
}

fn pipelines(layout: &Layout) -> Result<[Pipeline; 2]> {
    let pipeline = |shader| Pipeline::compute(layout, shader, &[]);
    Ok([pipeline(MESH_COUNT_COMP)?, pipeline(MESH_EMIT_COMP)?])
}

impl Kernels {
    pub(crate) fn reload_shaders(&mut self) -> Result<()> {
        pipelines(&self.layout).map(|pipelines| self.pipelines = pipelines)
    }

    /// Kernels that hold `input_bytes` of nodes. One submission may upload `upload_bytes` of nodes,
    /// and run `tasks` tasks.
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        budget: &Budget,
        [input_bytes, upload_bytes]: [u64; 2],
        tasks: u64,
    ) -> Result<Self> {
        if let Some(missing) = missing_limit(gpu.limits()) {
            return Err(gpu.adapter().lacks(format!("{missing}, which --mesher compute needs")));
        }
        let buffer =
            |bytes, memory| Buffer::charged(gpu, budget, "the compute mesher", bytes, memory);
        let layout = Layout::new(gpu, 0, 0)?;
        Ok(Self {
            inputs: buffer(input_bytes, Memory::Device)?,
            staging: Staging::new(gpu, budget, upload_bytes + tasks * TASK_BYTES)?,
            uploads: Vec::new(),
            tasks: buffer(tasks * TASK_BYTES, Memory::Device)?,
            reports: buffer(tasks * REPORT_BYTES, Memory::Device)?,
            readback: (0..FRAMES_IN_FLIGHT)
                .map(|_| buffer(tasks * REPORT_BYTES, Memory::Readback))
                .collect::<Result<_>>()?,
            pipelines: pipelines(&layout)?,
            layout,
        })
    }

    pub(crate) fn begin(&mut self, recorder: &Recorder<'_>) {
        self.staging.begin(recorder);
    }

    /// Stages a node, to be copied to `offset_bytes` in the input buffer.
    pub(crate) fn upload(&mut self, words: &[u32], offset_bytes: u64) {
        self.staging.stage(&mut self.uploads, words, offset_bytes);
    }

    /// The address of `offset_bytes` in the input buffer.
    pub(crate) fn input_address(&self, offset_bytes: u64) -> Address {
        self.inputs.reads().offset(offset_bytes)
    }

    pub(crate) fn staged_bytes(&self) -> u64 {
        self.staging.used_bytes()
    }

    /// Records the count pass and the emit pass, each with its tasks. At least one of them must
    /// have a task.
    pub(crate) fn record(&mut self, recorder: &mut Recorder<'_>, tasks: [&[MeshTask<Address>]; 2]) {
        let mut task_upload = Vec::new();
        self.staging.stage(&mut task_upload, &tasks.concat(), 0);
        recorder.transfer(c"mesh upload", |pass| {
            pass.copy(self.staging.buffer(), &self.inputs, &self.uploads);
            pass.copy(self.staging.buffer(), &self.tasks, &task_upload);
        });
        self.uploads.clear();

        let mut done = 0;
        let passes = PASSES.into_iter().zip(&self.pipelines).zip(tasks);
        for ((name, pipeline), tasks) in passes.filter(|(_, tasks)| !tasks.is_empty()) {
            recorder.compute(name, &[], |pass| {
                for part in tasks.chunks(TASKS_PER_DISPATCH) {
                    // The meshes are written through the addresses in the tasks.
                    let tasks = self.tasks.writes().offset(done * TASK_BYTES);
                    let reports = self.reports.writes().offset(done * REPORT_BYTES);
                    let push = MeshPush { tasks, reports };
                    pass.dispatch(pipeline, None, &push, [3, part.len() as u32]);
                    done += part.len() as u64;
                }
            });
        }
        let (readback, written) = (
            &self.readback[recorder.frame_index()],
            vk::BufferCopy::default().size(done * REPORT_BYTES),
        );
        recorder.transfer(c"mesh reports", |pass| {
            pass.copy(&self.reports, readback, &[written]);
        });
    }

    /// The reports of a finished submission, in the order of its tasks. Stale reports follow them.
    pub(crate) fn reports(&self, frame_index: usize) -> &[TaskReport] {
        self.readback[frame_index].read()
    }
}

fn missing_limit(limits: &vk::PhysicalDeviceLimits) -> Option<String> {
    // Vulkan promises workgroups of `MESH_GROUP` invocations.
    (limits.max_compute_shared_memory_size < MESH_SHARED_BYTES)
        .then(|| format!("{} KiB of workgroup memory", MESH_SHARED_BYTES >> 10))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_with_only_the_least_limits_is_told_what_it_lacks() {
        let missing = |max_compute_shared_memory_size| {
            missing_limit(&vk::PhysicalDeviceLimits {
                max_compute_shared_memory_size,
                ..Default::default()
            })
        };
        assert_eq!(missing(32_768), None);
        assert_eq!(missing(16_384).unwrap(), "32 KiB of workgroup memory");
    }
}
