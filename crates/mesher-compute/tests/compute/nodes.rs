//! Single nodes give the CPU's bytes.

use std::sync::Arc;

use farfield_gpu::Gpu;
use farfield_mesher::{Layer, Mesh, MeshOptions};
use farfield_mesher_compute::{BlockingMesher, PackedNode};
use farfield_storage::*;

use crate::common::*;

fn assert_same(gpu: &Arc<Gpu>, cases: &[(Node, MeshOptions)]) -> Vec<Mesh> {
    let packed = Vec::from_iter(cases.iter().map(|(node, with)| PackedNode::new(node, *with)));
    let meshes = BlockingMesher::new(gpu).unwrap().mesh(&packed).unwrap();
    assert_eq!(meshes.len(), cases.len());
    for (n, ((node, options), mesh)) in cases.iter().zip(&meshes).enumerate() {
        let expected = cpu_mesh(node, *options);
        assert_eq!(mesh.counts(), expected.counts(), "case {n}");
        let wrong = mesh.quads().iter().zip(expected.quads()).find(|(a, b)| a != b);
        assert!(wrong.is_none(), "case {n}: {wrong:x?}");
    }
    meshes
}

#[test]
fn random_nodes_of_1_to_16_planes() {
    let case = |seed: u64| {
        let (planes, turn) = (seed as usize % 16 + 1, seed / 16);
        (random_node(seed, planes), options(turn % 3 != 2, turn % 2 == 1))
    };
    validated(|gpu| {
        let meshes = assert_same(gpu, &Vec::from_iter((0..16 * 12).map(case)));
        for (layer, facing) in Layer::ALL.into_iter().flat_map(|l| Facing::ALL.map(|f| (l, f))) {
            let mut quads = meshes.iter().flat_map(|mesh| mesh.group(layer, facing));
            assert!(quads.any(|quad| quad.size().iter().all(|&cells| cells > 4)), "{layer:?}");
        }
    });
}

#[test]
fn every_uniform_chunk_beside_every_neighbour() {
    let (materials, mut cases) = (table(Class::ALL), Vec::new());
    for (inside, outside) in (0..5).flat_map(|a| (0..5).map(move |b| (a, b))) {
        let chunk = Chunk::uniform(MaterialId(inside), &materials, 0);
        let node = Node { chunk, apron: Apron::uniform(materials.class(MaterialId(outside), 0)) };
        cases.extend([false, true].map(|caps| (node.clone(), options(true, caps))));
    }
    validated(|gpu| drop(assert_same(gpu, &cases)));
}

#[test]
fn chunks_without_a_mask() {
    let layered = |class, apron| {
        let cells = Cells::from_fn(|cell| {
            let [x, y, z] = cell.xyz();
            MaterialId(1 + (x / 7 + y / 5 + z / 11) as u16 % 4)
        });
        let chunk = Chunk::pack(&cells, &table([class; 4]), 0);
        (Node { chunk, apron: Apron::uniform(apron) }, options(true, true))
    };
    let cases = Class::ALL.map(|class| [layered(class, None), layered(class, Some(class))]);
    validated(|gpu| drop(assert_same(gpu, cases.as_flattened())));
}

#[test]
fn the_worst_cases() {
    let materials = table([Class::Opaque, Class::Cutout, Class::Cutout]);
    let pattern = |pair: [u16; 2], steps: [usize; 3]| {
        let cells = Cells::from_fn(|cell| {
            let sum: usize = cell.xyz().iter().zip(steps).map(|(at, step)| at * step).sum();
            MaterialId(pair[sum % 2])
        });
        Node { chunk: Chunk::pack(&cells, &materials, 0), apron: Apron::AIR }
    };
    // Two checkerboards have the most quads. Stripes have the tallest, and so the longest loops.
    let nodes = [
        pattern([1, 0], [1, 1, 1]),
        pattern([2, 3], [1, 1, 1]),
        pattern([2, 3], [1, 0, 0]),
        pattern([2, 3], [1, 1, 0]),
        largest_node(),
    ];
    validated(|gpu| {
        let meshes = assert_same(gpu, &nodes.map(|node| (node, options(true, true))));
        assert_eq!([meshes[0].quads().len(), meshes[1].quads().len()], [98_304, 196_608]);
    });
}
