//! The life of a job: room, budget, discarding, and submissions that overlap.

use farfield_gpu::{Account, Budget, Buffer, Frames, GpuError, Memory};
use farfield_mesher::Quad;
use farfield_mesher_compute::{ComputeMesher, Job, PackedNode};
use farfield_storage::{Apron, Chunk, Class, MaterialId, Node};

use crate::common::*;

const MIB: u64 = 1 << 20;

/// Runs one submission to its end, and returns the names of its passes.
fn step(
    frames: &mut Frames,
    mesher: &mut ComputeMesher,
    work: impl FnOnce(&mut ComputeMesher),
) -> Vec<&'static str> {
    let mut recorder = frames.begin().unwrap();
    mesher.begin(&recorder).unwrap();
    work(mesher);
    mesher.record(&mut recorder);
    let slot = recorder.submit().unwrap();
    frames.finish(slot).unwrap().iter().map(|pass| pass.name).collect()
}

fn fill(mesher: &mut ComputeMesher, node: &PackedNode) -> Vec<Job> {
    std::iter::from_fn(|| mesher.has_room(&[node]).then(|| mesher.submit(node))).collect()
}

#[test]
fn its_memory_is_charged_and_refused() {
    validated(|gpu| {
        for (input_bytes, most_tenths) in [(MIB, 32), (16 * MIB, 22)] {
            let budget = Budget::new(input_bytes * most_tenths / 10);
            let _mesher = ComputeMesher::new(gpu, &budget, input_bytes).unwrap();
            assert!(budget.used_bytes(Account::Gpu) > 2 * input_bytes);
        }
        let refused = ComputeMesher::new(gpu, &Budget::new(2 * MIB), MIB).err();
        assert!(matches!(refused, Some(GpuError::OutOfMemory(_))));
    });
}

#[test]
fn discarded_jobs_leak_nothing_and_eight_of_the_largest_nodes_fit() {
    let largest = PackedNode::new(&largest_node(), options(true, true));
    assert_eq!(largest.bytes(), PackedNode::MAX_BYTES);
    let chunk = Chunk::uniform(MaterialId(1), &table([Class::Opaque]), 0);
    let smallest = PackedNode::new(&Node { chunk, apron: Apron::AIR }, options(true, true));
    validated(|gpu| {
        let frames = &mut Frames::new(gpu).unwrap();
        let mesher = &mut ComputeMesher::new(gpu, &Budget::new(u64::MAX), MIB).unwrap();
        // The largest nodes run out of bytes, and the smallest out of tasks.
        for (node, fitting) in [(&largest, 8), (&smallest, 262), (&largest, 8)] {
            let mut jobs = Vec::new();
            let mut discard = |mesher: &mut ComputeMesher, count| {
                if jobs.is_empty() {
                    assert!(mesher.has_room(&vec![node; fitting]));
                    jobs = fill(mesher, node);
                    assert_eq!(jobs.len(), fitting);
                    assert_eq!(mesher.upload_bytes(), fitting as u64 * node.bytes());
                }
                jobs.drain(..count).for_each(|job| mesher.discard(job));
            };
            // Before it is recorded, before its count is read, and after.
            let passes = step(frames, mesher, |mesher| discard(mesher, 2));
            assert_eq!(passes, ["mesh upload", "mesh count", "mesh reports"]);
            discard(mesher, 2);
            assert!(!mesher.is_idle());
            assert!(step(frames, mesher, |mesher| discard(mesher, fitting - 4)).is_empty());
            assert!(mesher.is_idle() && mesher.upload_bytes() == 0);
        }
    });
}

#[test]
fn jobs_that_overlap_and_end_out_of_order_keep_their_own_quads() {
    let with = options(true, true);
    let mut nodes = Vec::from_iter((0..60).map(|seed| random_node(seed, 1 + seed as usize % 9)));
    nodes.insert(7, Node::AIR);
    let expected = Vec::from_iter(nodes.iter().map(|node| cpu_mesh(node, with)));
    let packed = Vec::from_iter(nodes.iter().map(|node| PackedNode::new(node, with)));
    assert!(packed.iter().map(PackedNode::bytes).sum::<u64>() > MIB * 9 / 8, "room is reused");
    validated(|gpu| {
        let bytes = expected.iter().map(|mesh| size_of_val(mesh.quads()) as u64).sum();
        let [target, readback] = [Memory::Device, Memory::Readback]
            .map(|memory| Buffer::new(gpu, "quads", bytes, memory).unwrap());
        let mut frames = Frames::new(gpu).unwrap();
        let mut mesher = ComputeMesher::new(gpu, &Budget::new(u64::MAX), MIB).unwrap();
        let mut rng = fastrand::Rng::with_seed(9);
        let mut jobs: Vec<(usize, Job)> = Vec::new();
        let (mut next, mut placed, mut used) = (0, Vec::new(), 0);
        while next < packed.len() || !mesher.is_idle() {
            let mut recorder = frames.begin().unwrap();
            mesher.begin(&recorder).unwrap();
            for (n, job) in std::mem::take(&mut jobs) {
                match mesher.counts(&job) {
                    _ if n % 7 == 3 && rng.bool() => mesher.discard(job),
                    Some(counts) if n % 7 != 3 && rng.bool() => {
                        assert_eq!(&counts, expected[n].counts(), "node {n}");
                        mesher.emit(job, target.writes().offset(8 * used as u64), counts.total());
                        placed.push((n, used..used + counts.total()));
                        used += counts.total();
                    }
                    _ => jobs.push((n, job)),
                }
            }
            for node in packed[next..].iter().take(rng.usize(..12)) {
                if !mesher.has_room(&[node]) {
                    break;
                }
                jobs.push((next, mesher.submit(node)));
                next += 1;
            }
            mesher.record(&mut recorder);
            recorder.submit().unwrap();
        }
        let mut recorder = frames.begin().unwrap();
        recorder.transfer(c"read", |pass| pass.copy_all(&target, &readback));
        recorder.submit().unwrap();
        gpu.wait_idle().unwrap();
        assert_eq!(placed.len(), 52);
        for (n, place) in placed {
            assert!(readback.read::<Quad>()[place] == *expected[n].quads(), "node {n}");
        }
    });
}
