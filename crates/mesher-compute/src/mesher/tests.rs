//! The guards of the emit pass. A count can be made wrong only from inside the crate.

use farfield_gpu::{Buffer, Frames, GpuOptions, Memory};
use farfield_mesher::{Mesh, MeshOptions, Mesher};
use farfield_storage::{Apron, Cells, Chunk, Class, Material, MaterialId, MaterialTable, Node};

use super::*;

const UNTOUCHED: u64 = 0xa5a5_a5a5_a5a5_a5a5;
/// The quads that lie before the range, and at least as many after it.
const MARGIN: usize = 1000;

/// Scattered stone and water, so that groups have many rounds.
fn node() -> Node {
    let mut materials = MaterialTable::default();
    for (name, class) in [("stone", Class::Opaque), ("water", Class::Liquid)] {
        materials.add(Material::new(name, class, Default::default())).unwrap();
    }
    let mut rng = fastrand::Rng::with_seed(4);
    let cells = Cells::from_fn(|_| MaterialId(rng.u16(..20).saturating_sub(17)));
    Node { chunk: Chunk::pack(&cells, &materials, 0), apron: Apron::AIR }
}

fn expected() -> (Vec<u64>, QuadCounts) {
    let mut mesh = Mesh::default();
    Mesher::default().mesh(&node(), MeshOptions::default(), &mut mesh);
    (bytemuck::cast_slice(mesh.quads()).to_vec(), *mesh.counts())
}

/// Emits the node twice to one place, with `counts` and `room_quads`. Checks that each emit is
/// reported once and that nothing outside the room changed. Returns an error, and the room.
fn emit_with(counts: QuadCounts, room_quads: usize) -> (ComputeError, Vec<u64>) {
    let mut options = GpuOptions::default();
    options.validate = true;
    let gpu = Gpu::new(&options).unwrap();
    let before = vec![UNTOUCHED; expected().0.len() + 2 * MARGIN];
    let fill = Buffer::holding(&gpu, "fill", &before).unwrap();
    let [target, readback] = [Memory::Device, Memory::Readback]
        .map(|memory| Buffer::new(&gpu, "quads", fill.bytes(), memory).unwrap());
    let mut frames = Frames::new(&gpu).unwrap();
    let mut mesher = ComputeMesher::new(&gpu, &Budget::new(u64::MAX), 1 << 20).unwrap();

    let (mut jobs, mut errors) = (Vec::new(), Vec::new());
    for step in 0..5 {
        let mut recorder = frames.begin().unwrap();
        errors.extend(mesher.begin(&recorder).err());
        if step == 0 {
            recorder.transfer(c"fill", |pass| pass.copy_all(&fill, &target));
            let packed = PackedNode::new(&node(), MeshOptions::default());
            jobs.extend([mesher.submit(&packed), mesher.submit(&packed)]);
        } else if let Some(job) = jobs.pop() {
            assert_eq!(mesher.counts(&job), Some(expected().1));
            mesher.jobs.get_mut(&job.0).unwrap().counts = Some(counts);
            mesher.emit(job, target.writes().offset(8 * MARGIN as u64), room_quads);
        }
        mesher.record(&mut recorder);
        recorder.transfer(c"read", |pass| pass.copy_all(&target, &readback));
        recorder.submit().unwrap();
        gpu.wait_idle().unwrap();
    }
    assert!(mesher.is_idle() && errors.len() == 2, "{errors:?}");
    gpu.check_validation().unwrap();
    let mut outside = readback.read::<u64>().to_vec();
    let room = outside.drain(MARGIN..MARGIN + room_quads).collect();
    assert!(outside.iter().all(|&quad| quad == UNTOUCHED));
    (errors.remove(0), room)
}

#[test]
fn a_range_too_small_is_reported_and_not_overrun() {
    let (quads, counts) = expected();
    for room in [0, quads.len() / 3, quads.len() - 1] {
        let (error, written) = emit_with(counts, room);
        let ComputeError::RangeTooSmall { room_quads, refused_quads, .. } = error else {
            panic!("{error}")
        };
        assert_eq!((room_quads, refused_quads), (room, quads.len() - room));
        assert!(written == quads[..room]);
    }
}

#[test]
fn a_wrong_count_is_reported_and_spoils_no_other_group() {
    let (quads, right) = expected();
    // Too few, none and too many, in the first, a middle and the last group.
    for (wrong, counted) in [(0, 5), (3, 0), (29, 100), (2, right.0[0][2] + 7)] {
        let mut counts = right;
        counts.0.as_flattened_mut()[wrong] = counted;
        let (error, written) = emit_with(counts, counts.total());
        let ComputeError::CountMismatch { group, counted_quads, found_quads, .. } = error else {
            panic!("{error}")
        };
        let sizes = right.0.as_flattened().iter().map(|&size| usize::from(size));
        let start: usize = sizes.take(wrong).sum();
        let found = usize::from(right.0.as_flattened()[wrong]);
        assert_eq!((group, counted_quads, found_quads), (wrong, counted.into(), found));

        let mut kept = quads[..start + found].to_vec();
        kept.resize(start + counted_quads, UNTOUCHED);
        kept.extend(&quads[start + found..]);
        assert!(written == kept, "group {wrong}");
    }
}
