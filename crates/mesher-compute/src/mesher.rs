//! The life of a meshing job on the GPU: it is uploaded and counted, and later emitted or
//! discarded.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use farfield_gpu::{Address, Budget, Gpu, GpuError, Recorder};
use farfield_mesher::{PackedFormat, Quad, QuadCounts};
use farfield_profile::zone;
use rustc_hash::FxHashMap;

use crate::heap::Heap;
use crate::kernels::Kernels;
use crate::packed::Classes;
use crate::tasks::{Emit, Task, count_tasks, take_reports};
use crate::{ComputeError, PackedNode};

/// The eight children of a node always fit, in the inputs and in one submission's uploads.
const LEAST_BYTES: u64 = 8 * PackedNode::MAX_BYTES;
/// There is room for a task, which is one class of one node, for each this many bytes of input.
const BYTES_PER_TASK: u64 = 4096;

/// A node on the GPU. It holds its room until it is emitted or discarded.
#[derive(Debug, PartialEq, Eq, Hash)]
#[must_use = "a job holds its room until it is emitted or discarded"]
pub struct Job(u64);

struct Input {
    place: Range<u64>,
    classes: Classes,
    has_ao: bool,
    materials: usize,
    counts: Option<QuadCounts>,
}

/// The work of one submission, in the order of its reports.
#[derive(Default)]
struct Batch {
    counted: Vec<(u64, Classes)>,
    emitted: Vec<Emit>,
}

/// A mesher that never waits for the GPU.
///
/// Within each submission: [`Self::begin`], any other calls, then [`Self::record`]. All of its
/// submissions must come from one [`Frames`](farfield_gpu::Frames).
pub struct ComputeMesher {
    gpu: Arc<Gpu>,
    kernels: Kernels,
    heap: Heap,
    /// How many more tasks there is room for. In one submission, a job has tasks in at most one
    /// pass.
    spare_tasks: usize,
    upload_allowance_bytes: u64,
    jobs: FxHashMap<u64, Input>,
    next_job: u64,
    /// Jobs that ended in this submission, whose passes may still use their room.
    ended: Vec<Input>,
    recording: bool,
    batch: Batch,
    count_tasks: Vec<Task>,
    emit_tasks: Vec<Task>,
    /// Batches whose reports are unread, each with its submission and its frame index.
    in_flight: VecDeque<(u64, usize, Batch)>,
    faults: VecDeque<ComputeError>,
}

impl ComputeMesher {
    /// A mesher that holds `input_bytes` of packed nodes, and uploads half of that in a submission.
    /// Both are raised to what eight of the largest nodes need, which is just over 1 MiB.
    ///
    /// It charges `budget` 3.2 MiB at the least, and 2.1 times `input_bytes` from 2 MiB up.
    pub fn new(gpu: &Arc<Gpu>, budget: &Budget, input_bytes: u64) -> Result<Self, GpuError> {
        let [input_bytes, upload_bytes] =
            [input_bytes, input_bytes / 2].map(|b| b.max(LEAST_BYTES));
        let tasks = input_bytes / BYTES_PER_TASK;
        Ok(Self {
            gpu: Arc::clone(gpu),
            kernels: Kernels::new(gpu, budget, [input_bytes, upload_bytes], tasks)?,
            heap: Heap::new(input_bytes),
            spare_tasks: tasks as usize,
            upload_allowance_bytes: upload_bytes,
            jobs: FxHashMap::default(),
            next_job: 0,
            ended: Vec::new(),
            recording: false,
            batch: Batch::default(),
            count_tasks: Vec::new(),
            emit_tasks: Vec::new(),
            in_flight: VecDeque::new(),
            faults: VecDeque::new(),
        })
    }

    /// Starts a submission, and collects the counts of those that have finished.
    ///
    /// Each emit that was not written whole is the error of one call. The submission has begun
    /// all the same, and the mesher goes on working.
    pub fn begin(&mut self, recorder: &Recorder<'_>) -> Result<(), ComputeError> {
        let _zone = zone!("collect counts");
        assert!(!self.has_tasks(), "the last submission's work was never recorded");
        self.kernels.begin(recorder);
        self.recording = true;
        for input in self.ended.drain(..).filter(|input| !input.place.is_empty()) {
            self.spare_tasks += input.classes.len();
            self.heap.free(input.place);
        }
        let finished = self.gpu.finished_submission()?;
        while let Some((_, frame, batch)) = self.in_flight.pop_front_if(|sent| sent.0 <= finished) {
            let mut reports = self.kernels.reports(frame).iter();
            for (job, classes) in batch.counted {
                let (counts, _) = take_reports(classes, &mut reports);
                self.jobs.entry(job).and_modify(|input| input.counts = Some(counts));
            }
            self.faults.extend(batch.emitted.iter().filter_map(|e| e.check(&mut reports).err()));
        }
        self.faults.pop_front().map_or(Ok(()), Err)
    }

    /// Whether this submission can still take all of `nodes`. An idle mesher takes any eight.
    pub fn has_room(&self, nodes: &[&PackedNode]) -> bool {
        let bytes = nodes.iter().map(|node| node.bytes()).sum();
        nodes.iter().map(|node| node.classes.len()).sum::<usize>() <= self.spare_tasks
            && bytes <= self.upload_allowance_bytes.saturating_sub(self.upload_bytes())
            && self.heap.fits(bytes)
    }

    /// Uploads and counts `node` in this submission. Panics unless [`Self::has_room`].
    pub fn submit(&mut self, node: &PackedNode) -> Job {
        assert!(self.recording, "jobs are submitted between begin and record");
        assert!(self.has_room(&[node]), "there is no room for the node");
        let (job, &PackedNode { classes, has_ao, materials, .. }) = (self.next_job, node);
        self.next_job += 1;
        let input = if node.bytes() == 0 {
            Input { place: 0..0, classes, has_ao, materials, counts: Some(QuadCounts::default()) }
        } else {
            let place = self.heap.allocate(node.bytes()).expect("there is room");
            self.spare_tasks -= classes.len();
            self.kernels.upload(&node.words, place.start);
            self.count_tasks.extend(count_tasks(self.kernels.input_address(place.start), classes));
            self.batch.counted.push((job, classes));
            Input { place, classes, has_ao, materials, counts: None }
        };
        self.jobs.insert(job, input);
        Job(job)
    }

    /// A job's counts, once they have been read back. A node of no bytes has them at once.
    pub fn counts(&self, job: &Job) -> Option<QuadCounts> {
        self.jobs[&job.0].counts
    }

    /// The format in which [`Self::store`] writes a job, once it has been counted.
    pub fn stored_format(&self, job: &Job) -> Option<PackedFormat> {
        let input = &self.jobs[&job.0];
        input.counts.map(|counts| PackedFormat::new(&counts, input.has_ao, input.materials))
    }

    /// Like [`Self::emit`], but writes the words of a `PackedMesh`. `address` must be that of as
    /// many bytes as [`Self::stored_format`] says.
    pub fn store(&mut self, job: Job, address: Address) {
        let format = self.stored_format(&job).expect("a job is stored after it is counted");
        self.write(job, address, usize::MAX, Some(format));
    }

    /// Writes a counted job's quads to `address`, for the passes after [`Self::record`] to use.
    /// Panics if the job has no counts yet.
    ///
    /// `address` must be that of `room_quads` quads of device memory, which stay allocated until
    /// this submission has finished. Nothing is written beyond them: if they are too few, a later
    /// [`Self::begin`] says so.
    pub fn emit(&mut self, job: Job, address: Address, room_quads: usize) {
        self.write(job, address, room_quads, None);
    }

    fn write(&mut self, job: Job, to: Address, room_quads: usize, format: Option<PackedFormat>) {
        assert!(self.recording, "jobs are emitted between begin and record");
        assert!(to.is_aligned_to(size_of::<Quad>()), "quads are aligned");
        let input = &self.jobs[&job.0];
        let counts = input.counts.expect("a job is emitted after it is counted");
        if counts.total() > 0 {
            let emit = Emit { classes: input.classes, counts, address: to, room_quads, format };
            self.emit_tasks.extend(emit.tasks(self.kernels.input_address(input.place.start)));
            self.batch.emitted.push(emit);
        }
        self.discard(job);
    }

    /// Gives up a job, at any stage and at any time. Its room is free from the next submission on.
    pub fn discard(&mut self, job: Job) {
        self.ended.push(self.jobs.remove(&job.0).expect("the job is this mesher's"));
    }

    /// Records this submission's passes, if it has any work.
    pub fn record(&mut self, recorder: &mut Recorder<'_>) {
        self.recording = false;
        if self.has_tasks() {
            let _zone = zone!("record meshing");
            self.kernels.record(recorder, [&self.count_tasks, &self.emit_tasks]);
            self.count_tasks.clear();
            self.emit_tasks.clear();
            let batch = std::mem::take(&mut self.batch);
            self.in_flight.push_back((self.gpu.next_submission(), recorder.frame_index(), batch));
        }
    }

    /// Makes the pipelines again, from the shaders that the device now has.
    pub fn reload_shaders(&mut self) -> Result<(), ComputeError> {
        Ok(self.kernels.reload_shaders()?)
    }

    /// Whether every job has ended, and every emit has been checked and any fault reported.
    pub fn is_idle(&self) -> bool {
        self.jobs.is_empty()
            && !self.has_tasks()
            && self.in_flight.is_empty()
            && self.faults.is_empty()
    }

    /// What this submission has staged: its nodes and, once recorded, its tasks.
    pub fn upload_bytes(&self) -> u64 {
        self.kernels.staged_bytes()
    }

    fn has_tasks(&self) -> bool {
        !self.count_tasks.is_empty() || !self.emit_tasks.is_empty()
    }
}

#[cfg(test)]
mod tests;
