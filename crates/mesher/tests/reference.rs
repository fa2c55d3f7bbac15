//! Every mesher against faces worked out cell by cell, on seeded nodes.

use std::collections::BTreeMap;

use farfield_mesher::*;
use farfield_storage::*;
use fastrand::Rng;
use glam::IVec3;

/// A face's material and its corners `[dv][du]`, by its place `[w, v, u]`.
type Faces = BTreeMap<[usize; 3], (MaterialId, [[u8; 2]; 2])>;

fn options(algorithm: Algorithm, ao: bool, caps: bool) -> MeshOptions {
    let mut options = MeshOptions::default();
    (options.algorithm, options.ao, options.caps) = (algorithm, ao, caps);
    options
}

fn mesh_of(mesher: &mut Mesher, node: &Node, options: MeshOptions) -> Mesh {
    let mut mesh = Mesh::default();
    mesher.mesh(node, options, &mut mesh);
    mesh
}

/// Boxes over a background, then noise: large flat areas, odd corners and every class.
fn random_node(seed: u64) -> Node {
    let mut rng = Rng::with_seed(seed);
    let kinds = [1, 2, 3, 6, 40, 3000][seed as usize % 6];
    let classes = if seed % 5 < 2 { 1 } else { 4 };
    let mut materials = MaterialTable::default();
    for n in 0..kinds {
        let class = Class::ALL[rng.usize(..classes)];
        materials.add(Material::new(format!("m{n}"), class, Srgb::default())).unwrap();
    }
    let pick = |rng: &mut Rng| MaterialId(if rng.u8(..3) == 0 { 0 } else { rng.u16(1..=kinds) });
    let index = |p: IVec3| (p + 1).dot(IVec3::new(1, 34, 34 * 34)) as usize;
    let mut cells = vec![pick(&mut rng); 34 * 34 * 34];
    for _ in 0..rng.usize(..30) {
        let corner = |rng: &mut Rng| [0; 3].map(|_| rng.i32(-6..38).clamp(-1, 32));
        let (a, b, id) = (IVec3::from(corner(&mut rng)), corner(&mut rng).into(), pick(&mut rng));
        let (min, max) = (a.min(b), a.max(b));
        for (y, z) in (min.y..=max.y).flat_map(|y| (min.z..=max.z).map(move |z| (y, z))) {
            cells[index(IVec3::new(min.x, y, z))..=index(IVec3::new(max.x, y, z))].fill(id);
        }
    }
    for _ in 0..[0, 0, 20, 1000, 60_000][rng.usize(..5)] {
        let at = rng.usize(..cells.len());
        cells[at] = pick(&mut rng);
    }
    Node {
        chunk: Chunk::pack(&Cells::from_fn(|cell| cells[index(cell.to_ivec3())]), &materials, 0),
        apron: Apron::from_fn(|cell| materials.class(cells[index(cell)], 0)),
    }
}

fn place(cell: CellPos, facing: Facing) -> [usize; 3] {
    let [u, v, w] = facing.axis().to_uvw(cell.xyz());
    [w, v, u]
}

fn expected_faces(node: &Node, layer: Layer, facing: Facing, ao: bool) -> Faces {
    let opaque = |cell| node.class(cell) == Some(Class::Opaque);
    let step = |u, v| IVec3::from(facing.axis().to_xyz([u, v, 0]));
    let own = CellPos::all().filter(|cell| node.chunk.class(*cell) == Some(layer.class()));
    own.filter_map(|cell| {
        let front = cell.to_ivec3() + facing.normal();
        let shown = match layer {
            Layer::Opaque | Layer::Cutout => !opaque(front),
            Layer::Cap => opaque(front) && CellPos::checked(front).is_none(),
            Layer::Glass | Layer::Liquid => {
                !opaque(front) && node.class(front) != Some(layer.class())
            }
        };
        let corner = |du, dv| {
            let around = [step(du, 0), step(0, dv), step(du, dv)].map(|step| opaque(front + step));
            match around {
                _ if !ao || !matches!(layer, Layer::Opaque | Layer::Cutout) => 0,
                [true, true, _] => 3,
                _ => around.map(u8::from).iter().sum(),
            }
        };
        shown.then(|| {
            let corners = [-1, 1].map(|dv| [-1, 1].map(|du| corner(du, dv)));
            (place(cell, facing), (node.chunk.material(cell), corners))
        })
    })
    .collect()
}

fn faces_of(mesh: &Mesh, layer: Layer, facing: Facing) -> Faces {
    let mut faces = Faces::new();
    for quad in mesh.group(layer, facing) {
        assert_eq!((quad.facing(), quad.is_cap()), (facing, layer == Layer::Cap));
        let corners = [0, 1].map(|dv| [0, 1].map(|du| quad.occlusion().corner(du, dv)));
        for cell in quad.cells() {
            let earlier = faces.insert(place(cell, facing), (quad.material(), corners));
            assert_eq!(earlier, None, "quads overlap at {cell:?}");
        }
    }
    faces
}

/// The definition of the greedy mesh: sizes by the place of the first cell.
fn stacked_runs(faces: &Faces) -> BTreeMap<[usize; 3], [usize; 2]> {
    let mut widths: Vec<([usize; 3], usize)> = Vec::new();
    for (&[w, v, u], face @ (_, corners)) in faces {
        let flat = corners.iter().all(|row| row[0] == row[1]);
        if u > 0 && flat && faces.get(&[w, v, u - 1]) == Some(face) {
            widths.last_mut().unwrap().1 += 1;
        } else {
            widths.push(([w, v, u], 1));
        }
    }
    // From the last row back, each run swallows an equal one in the row after it.
    let mut quads = BTreeMap::<[usize; 3], [usize; 2]>::new();
    for &([w, v, u], width) in widths.iter().rev() {
        let (face, after) = (faces[&[w, v, u]], [w, v + 1, u]);
        let stacks = face.1[0] == face.1[1]
            && faces.get(&after) == Some(&face)
            && quads.get(&after).is_some_and(|size| size[0] == width);
        let height = if stacks { quads.remove(&after).unwrap()[1] + 1 } else { 1 };
        quads.insert([w, v, u], [width, height]);
    }
    quads
}

#[test]
fn greedy_and_culled_meshes_hold_exactly_the_exposed_faces() {
    let mut mesher = Mesher::default();
    for seed in 0..120 {
        let (node, ao) = (random_node(seed), seed % 7 != 0);
        let greedy = mesh_of(&mut mesher, &node, options(Algorithm::Greedy, ao, true));
        let culled = mesh_of(&mut mesher, &node, options(Algorithm::Culled, ao, true));
        for (layer, facing) in Layer::ALL.into_iter().flat_map(|l| Facing::ALL.map(|f| (l, f))) {
            let (expected, at) = (expected_faces(&node, layer, facing, ao), (seed, layer, facing));
            assert!(faces_of(&culled, layer, facing) == expected, "culled, {at:?}");
            assert!(faces_of(&greedy, layer, facing) == expected, "greedy, {at:?}");
            let sizes = greedy.group(layer, facing).iter();
            let sizes =
                sizes.map(|quad| (place(quad.cells().next().unwrap(), facing), quad.size()));
            assert!(BTreeMap::from_iter(sizes) == stacked_runs(&expected), "merging, {at:?}");
        }
    }
}

#[test]
fn every_cpu_path_gives_the_same_bytes_whatever_it_meshed_before() {
    let (mut fastest, paths) = (Mesher::default(), CpuPath::all_to_test());
    for seed in 1000..1600 {
        let (node, options) =
            (random_node(seed), options(Algorithm::Greedy, seed % 4 > 0, seed % 11 > 4));
        let fresh = CpuPath::PORTABLE.scope(|| mesh_of(&mut Mesher::default(), &node, options));
        for path in paths.clone() {
            assert!(
                path.scope(|| mesh_of(&mut fastest, &node, options)) == fresh,
                "seed {seed} on {path}"
            );
        }
    }
}

#[test]
fn the_naive_mesh_has_six_faces_a_cell() {
    let mut mesher = Mesher::default();
    for node in (0..6).map(random_node) {
        let cells = CellPos::all().filter(|cell| node.chunk.class(*cell).is_some()).count();
        let mesh = mesh_of(&mut mesher, &node, options(Algorithm::Naive, true, true));
        assert_eq!(mesh.quads().len(), 6 * cells);
    }
}

#[test]
fn the_worst_cases_fit() {
    let mut materials = MaterialTable::default();
    let mut add = |name, class| materials.add(Material::new(name, class, Srgb::default())).unwrap();
    let [stone, oak, birch] =
        [add("stone", Class::Opaque), add("oak", Class::Cutout), add("birch", Class::Cutout)];
    for (pair, quads) in [([stone, MaterialId::AIR], 98_304), ([oak, birch], 196_608)] {
        let cells = Cells::from_fn(|cell| pair[cell.xyz().iter().sum::<usize>() % 2]);
        let node = Node { chunk: Chunk::pack(&cells, &materials, 0), apron: Apron::AIR };
        let mesh = mesh_of(&mut Mesher::default(), &node, MeshOptions::default());
        assert_eq!((mesh.quads().len(), mesh.counts().total()), (quads, quads));
    }
}
