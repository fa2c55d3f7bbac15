//! Stored meshes hold every quad, and both meshers store the same words.

use farfield_gpu::{Budget, Buffer, Frames, Memory};
use farfield_mesher::{Layer, Mesh, PackedMesh, Quad};
use farfield_mesher_compute::{ComputeMesher, PackedNode};
use farfield_storage::MaterialId;

use crate::common::*;

/// The quads of a stored mesh, read by the table in its module. Holds each to its cluster's box.
fn unpack(stored: &PackedMesh) -> Vec<u64> {
    let (words, bits, quads) = (&stored.words, stored.format.bits(), stored.counts.total());
    let (has_ao, palette_words) = (bits >> 24 & 1 == 1, bits as usize >> 25);
    let materials_at = quads + if has_ao { quads.div_ceil(4) } else { 0 };
    let mut cluster_at =
        materials_at + if palette_words > 0 { palette_words } else { quads.div_ceil(2) };
    let quad = |n: usize| {
        let entry = if palette_words > 0 { words[n] as usize >> 28 } else { n };
        let material = words[materials_at + entry / 2] >> (entry % 2 * 16) & 0xffff;
        let ao = if has_ao { words[quads + n / 4] >> (n % 4 * 8) & 0xff } else { 0 };
        let (mut shape, side) = (words[n] & 0xfff_ffff, words[n] >> 25 & 1);
        if shape >> 25 >= 6 {
            let facing = 2 * (shape >> 10 & 31) + side;
            shape = shape & 0x1ff_83ff | (31 * side) << 10 | facing << 25 | 1 << 28;
        }
        u64::from(shape) | u64::from(material | ao << 16) << 32
    };
    let (all, mut first) = (Vec::from_iter((0..quads).map(quad)), 0);
    for (group, &count) in stored.counts.0.as_flattened().iter().enumerate() {
        let is_clustered = matches!(Layer::ALL[group / 6], Layer::Opaque | Layer::Cutout);
        for cluster in all[first..][..count.into()].chunks(32).filter(|_| is_clustered) {
            let cells =
                || bytemuck::cast_slice::<_, Quad>(cluster).iter().flat_map(|quad| quad.cells());
            let cells = || cells().map(|cell| cell.to_ivec3());
            let corners = [cells().reduce(|a, b| a.min(b)), cells().reduce(|a, b| a.max(b))];
            let [low, high] = corners.map(Option::unwrap).map(|at| at.x | at.y << 5 | at.z << 10);
            assert_eq!(words[cluster_at..][..2], [(low | high << 15) as u32, 0]);
            cluster_at += 2;
        }
        first += usize::from(count);
    }
    assert_eq!(cluster_at.next_multiple_of(2), words.len());
    all
}

#[track_caller]
fn assert_holds(stored: &PackedMesh, mesh: &Mesh) {
    let (mut got, mut right) = (unpack(stored), bytemuck::cast_slice(mesh.quads()).to_vec());
    let mut first = 0;
    for count in mesh.counts().0.as_flattened().iter().copied().map(usize::from) {
        [&mut got, &mut right].iter_mut().for_each(|all| all[first..][..count].sort_unstable());
        first += count;
    }
    assert!(got == right);
}

#[test]
fn materials_and_shading_that_a_custom_mesher_made_up_are_stored_too() {
    let mesh = cpu_mesh(&random_node(3, 3), options(true, true));
    assert_holds(&PackedMesh::new(&mesh, &[MaterialId(999)], false), &mesh);
}

#[test]
fn both_meshers_store_every_quad_in_the_same_words() {
    validated(|gpu| {
        let mut frames = Frames::new(gpu).unwrap();
        let mut mesher = ComputeMesher::new(gpu, &Budget::new(u64::MAX), 1 << 20).unwrap();
        for seed in 0..24 {
            let (node, with) =
                (random_node(seed, 2 + seed as usize % 6), options(seed / 6 % 2 == 0, seed < 12));
            let mesh = cpu_mesh(&node, with);
            let right = PackedMesh::new(&mesh, node.chunk.materials(), with.ao);
            assert_holds(&right, &mesh);

            let [target, readback] = [Memory::Device, Memory::Readback]
                .map(|memory| Buffer::new(gpu, "mesh", right.format.bytes(), memory).unwrap());
            let mut job = None;
            for _ in 0..2 {
                let mut recorder = frames.begin().unwrap();
                mesher.begin(&recorder).unwrap();
                match job.take() {
                    None => job = Some(mesher.submit(&PackedNode::new(&node, with))),
                    Some(job) => mesher.store(job, target.writes()),
                }
                recorder.transfer(c"zero", |pass| pass.zero(&target));
                mesher.record(&mut recorder);
                recorder.transfer(c"read", |pass| pass.copy_all(&target, &readback));
                recorder.submit().unwrap();
                gpu.wait_idle().unwrap();
            }
            assert!(readback.read::<u32>() == &*right.words, "seed {seed}");
        }
    });
}
