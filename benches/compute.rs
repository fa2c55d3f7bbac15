//! The compute mesher against the CPU's, from a batch of nodes to quads that can be drawn.
//!
//! `cargo bench -p farfield-benches --bench compute [-- GPU]`, where `GPU` is an index or part of
//! a name. docs/compute-meshing.md says how to read it.

use std::collections::VecDeque;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use farfield_benches::write_results;
use farfield_gpu::{Arena, ArenaRange, Budget, Frames, Gpu, GpuOptions, Staging};
use farfield_jobs::{Affinity, JobPanic, Pool, Priority, Queue, Scratch};
use farfield_mesher::{Mesh, MeshOptions, Mesher, Quad};
use farfield_mesher_compute::{ComputeMesher, KERNEL_PASSES, PackedNode};
use farfield_storage::{BlockBox, BlockPos, Fill, Node, NodeKey, occupied_nodes};
use serde_json::json;

type Outcome<T> = Result<T, Box<dyn Error>>;

const BATCHES: [usize; 7] = [1, 4, 16, 64, 256, 1024, 4096];
/// The most bytes that either path uploads in one submission.
const UPLOAD_BYTES: u64 = 32 << 20;
const MOST_NODES_PER_JOB: usize = 16;

fn options() -> MeshOptions {
    let mut options = MeshOptions::default();
    options.caps = true;
    options
}

/// The full-detail nodes of `terrain` that have exposed faces, from around its viewpoint.
fn surface_nodes(pool: &Pool, count: usize) -> Outcome<Arc<[Node]>> {
    let source = farfield_terrain::builtin("terrain", 0, false).ok_or("no such world")?;
    let centre = BlockPos::containing(source.viewpoint().ok_or("no viewpoint")?[1]);
    let mut nodes = Vec::new();
    // Each column of nodes has a surface, so a square of `count` columns has enough.
    let (side, middle) = (count.isqrt() as i64 + 1, centre.locate(0).0.origin().0);
    let column = move |n: i64, scratch: &mut Scratch| {
        let [x, z] = [n % side, n / side].map(|at| 32 * (at - side / 2));
        let min = BlockPos::new(middle.x + x, -4096, middle.z + z);
        let blocks = BlockBox::new(min, BlockPos::new(min.0.x + 32, 8192, min.0.z + 32));
        let mut keys: Vec<NodeKey> = occupied_nodes(&*source, blocks).collect();
        keys.sort_by_key(|key| -key.index.y);
        let (mesher, mesh) = scratch.get::<(Mesher, Mesh)>();
        let mixed = keys.into_iter().filter(|key| source.fill(*key) == Fill::Mixed);
        let highest = mixed.map(|key| source.node(key)).find(|node| {
            mesher.mesh(node, MeshOptions::default(), mesh);
            !mesh.quads().is_empty()
        });
        highest.map(|node| (n, node))
    };
    pool.for_each(0..side * side, column, |found| {
        nodes.extend(found);
        Ok::<(), JobPanic>(())
    })?;
    // Shuffle the nodes, so that every batch, which is a prefix, samples the whole square.
    nodes.sort_by_key(|(n, _)| n.reverse_bits() as u64);
    assert!(nodes.len() >= count, "a column has no surface");
    Ok(nodes.into_iter().take(count).map(|(_, node)| node).collect())
}

/// The measurements of one batch.
#[derive(Clone, Copy, Default)]
struct Timing {
    /// The time from the request until the GPU has finished the last write.
    drawable_ms: f64,
    /// The GPU time of the count and the emit passes.
    kernels_ms: [f64; 2],
    upload_bytes: u64,
    quads: u64,
}

struct Bench {
    pool: Pool,
    nodes: Arc<[Node]>,
    frames: Frames,
    arena: Arena,
    staging: Staging,
    mesher: ComputeMesher,
}

impl Bench {
    /// Hands the first `batch` nodes to the workers, in jobs small enough to occupy them all.
    fn request<T: Send + 'static>(
        &self,
        batch: usize,
        work: fn(&Node, &mut Scratch) -> T,
    ) -> Queue<Vec<T>> {
        let per_job = batch.div_ceil(self.pool.threads()).min(MOST_NODES_PER_JOB);
        let mut queue = self.pool.queue();
        for first in (0..batch).step_by(per_job) {
            let (nodes, own) = (Arc::clone(&self.nodes), first..batch.min(first + per_job));
            queue.submit(Priority::default(), Affinity::Any, move |scratch| {
                nodes[own].iter().map(|node| work(node, scratch)).collect()
            });
        }
        queue
    }

    /// Times the CPU path: workers mesh, and this thread uploads each mesh as it arrives.
    fn on_cpu(&mut self, batch: usize) -> Outcome<Timing> {
        let (start, mut timing, mut ranges) = (Instant::now(), Timing::default(), Vec::new());
        let mut queue = self.request(batch, |node, scratch| {
            let (mesher, mesh) = scratch.get::<(Mesher, Mesh)>();
            mesher.mesh(node, options(), mesh);
            mesh.clone()
        });
        let (mut meshes, mut slot) = (VecDeque::new(), 0);
        while ranges.len() < batch {
            let mut recorder = self.frames.begin()?;
            self.staging.begin(&recorder);
            while let Some(mesh) = next_if(&mut queue, &mut meshes, |mesh| {
                size_of_val(mesh.quads()) as u64 <= self.staging.room_bytes()
            })? {
                let range = allocate(&mut self.arena, mesh.quads().len())?;
                self.arena.write(&mut self.staging, &range, 0, mesh.quads());
                ranges.push(range);
            }
            recorder.transfer(c"upload", |pass| self.arena.flush(&self.staging, pass));
            timing.upload_bytes += self.staging.used_bytes();
            slot = recorder.submit()?;
        }
        self.frames.finish(slot)?;
        Ok(self.end(timing, start, ranges))
    }

    /// Times the compute path: workers pack the nodes. Each submission emits the quads that the
    /// previous one counted, and counts more.
    fn in_compute(&mut self, batch: usize) -> Outcome<Timing> {
        let (start, mut timing, mut ranges) = (Instant::now(), Timing::default(), Vec::new());
        let mut queue = self.request(batch, |node, _| PackedNode::new(node, options()));
        let (mut packed, mut jobs) = (VecDeque::new(), Vec::new());
        while ranges.len() < batch {
            let mut recorder = self.frames.begin()?;
            self.mesher.begin(&recorder)?;
            for job in jobs.drain(..) {
                let quads = self.mesher.counts(&job).ok_or("the counts are late")?.total();
                let range = allocate(&mut self.arena, quads)?;
                self.mesher.emit(job, range.writes(), quads);
                ranges.push(range);
            }
            while let Some(node) =
                next_if(&mut queue, &mut packed, |node| self.mesher.has_room(&[node]))?
            {
                jobs.push(self.mesher.submit(&node));
            }
            self.mesher.record(&mut recorder);
            timing.upload_bytes += self.mesher.upload_bytes();
            let slot = recorder.submit()?;
            for pass in self.frames.finish(slot)? {
                if let Some(kernel) = KERNEL_PASSES.iter().position(|name| *name == pass.name) {
                    timing.kernels_ms[kernel] += pass.gpu_ms;
                }
            }
        }
        let timing = self.end(timing, start, ranges);
        // Check the last emit passes outside the timing, since drawing does not wait for that
        // check.
        let recorder = self.frames.begin()?;
        self.mesher.begin(&recorder)?;
        let slot = recorder.submit()?;
        self.frames.finish(slot)?;
        Ok(timing)
    }

    fn end(&mut self, timing: Timing, start: Instant, ranges: Vec<ArenaRange>) -> Timing {
        let drawable_ms = start.elapsed().as_secs_f64() * 1e3;
        let quads = ranges.iter().map(ArenaRange::bytes).sum::<u64>() / size_of::<Quad>() as u64;
        ranges.into_iter().for_each(|range| self.arena.free(range));
        Timing { drawable_ms, quads, ..timing }
    }

    /// The median runs of the CPU path and of the compute path, which alternate after a warm-up.
    fn measure(&mut self, batch: usize) -> Outcome<[Timing; 2]> {
        let rounds = (1024 / batch).clamp(5, 31) | 1;
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..=rounds {
            runs[0].push(self.on_cpu(batch)?);
            runs[1].push(self.in_compute(batch)?);
        }
        Ok(runs.map(|mut runs| {
            runs.remove(0);
            runs.sort_by(|a, b| a.drawable_ms.total_cmp(&b.drawable_ms));
            runs[rounds / 2]
        }))
    }
}

/// Waits for the workers' next result, and takes it if it `fits`.
fn next_if<T: Send + 'static>(
    queue: &mut Queue<Vec<T>>,
    ready: &mut VecDeque<T>,
    fits: impl FnOnce(&T) -> bool,
) -> Result<Option<T>, JobPanic> {
    if ready.is_empty() {
        ready.extend(queue.wait()?.unwrap_or_default());
    }
    Ok(ready.pop_front_if(|result| fits(result)))
}

fn allocate(arena: &mut Arena, quads: usize) -> Outcome<ArenaRange> {
    Ok(arena.allocate((quads * size_of::<Quad>()) as u64).ok_or("the arena is full")?)
}

fn main() -> Outcome<()> {
    let mut wanted = GpuOptions::default();
    wanted.device = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let (gpu, budget) = (Gpu::new(&wanted)?, Budget::new(u64::MAX));
    let (adapter, pool) = (gpu.adapter(), Pool::new(Pool::default_threads())?);
    println!("device: {} ({}); {} workers", adapter.name, adapter.driver, pool.threads());
    if adapter.is_software() {
        println!("This is a software driver: its times say nothing about a GPU's.");
    }
    if cfg!(debug_assertions) {
        println!("This is not a release build: the CPU's times are too long.");
    }
    let mut bench = Bench {
        nodes: surface_nodes(&pool, BATCHES[BATCHES.len() - 1])?,
        pool,
        frames: Frames::new(&gpu)?,
        arena: Arena::new(&gpu, &budget),
        staging: Staging::new(&gpu, &budget, UPLOAD_BYTES)?,
        mesher: ComputeMesher::new(&gpu, &budget, 2 * UPLOAD_BYTES)?,
    };
    // This allocation keeps the arena's first page alive, so that small batches do not time its
    // creation.
    let _resident = allocate(&mut bench.arena, 1)?;

    println!("\nsurface chunks of terrain, with AO and caps; the median run");
    println!("{:16} {:^21} {:^21} {:^21}", "", "kernel ms", "to drawable ms", "uploaded KiB");
    println!(
        "{:>6} {:>9} {:>10} {:>10} {:>10} {:>10} {:>10} {:>10}",
        "chunks", "quads", "count", "emit", "compute", "cpu", "compute", "cpu"
    );
    let (mut rows, mut break_even) = (Vec::new(), None);
    for batch in BATCHES {
        let [cpu, compute] = bench.measure(batch)?;
        assert_eq!(cpu.quads, compute.quads, "the two paths made different meshes");
        let (quads, [count_ms, emit_ms]) = (cpu.quads, compute.kernels_ms);
        println!(
            "{batch:>6} {quads:>9} {count_ms:>10.3} {emit_ms:>10.3} {:>10.3} {:>10.3} {:>10} {:>10}",
            compute.drawable_ms,
            cpu.drawable_ms,
            compute.upload_bytes >> 10,
            cpu.upload_bytes >> 10
        );
        break_even = (compute.drawable_ms <= cpu.drawable_ms).then(|| break_even.unwrap_or(batch));
        rows.push(json!({
            "chunks": batch, "quads": quads, "count_ms": count_ms, "emit_ms": emit_ms,
            "compute_drawable_ms": compute.drawable_ms, "cpu_drawable_ms": cpu.drawable_ms,
            "compute_upload_bytes": compute.upload_bytes, "cpu_upload_bytes": cpu.upload_bytes,
        }));
    }
    match break_even {
        Some(batch) => println!("\nbreak-even: compute is no slower from {batch} chunks a batch"),
        None => println!("\nbreak-even: none; the CPU path is faster at the largest batch"),
    }
    let results = json!({
        "device": adapter.name, "driver": adapter.driver, "software": adapter.is_software(),
        "workers": bench.pool.threads(), "break_even_chunks": break_even, "batches": rows,
    });
    Ok(write_results("compute", &results)?)
}
