//! What the tests share: a validating device, and seeded nodes.

use std::sync::Arc;

use farfield_gpu::{Gpu, GpuOptions};
use farfield_mesher::{Mesh, MeshOptions, Mesher};
use farfield_storage::*;
use fastrand::Rng;
use glam::IVec3;

/// Runs `test` on a device of its own, and fails if the validation layer spoke.
pub(crate) fn validated(test: impl FnOnce(&Arc<Gpu>)) {
    let mut options = GpuOptions::default();
    options.validate = true;
    let gpu = Gpu::new(&options).unwrap();
    test(&gpu);
    gpu.check_validation().unwrap();
}

pub(crate) fn options(ao: bool, caps: bool) -> MeshOptions {
    let mut options = MeshOptions::default();
    (options.ao, options.caps) = (ao, caps);
    options
}

pub(crate) fn cpu_mesh(node: &Node, options: MeshOptions) -> Mesh {
    let mut mesh = Mesh::default();
    Mesher::default().mesh(node, options, &mut mesh);
    mesh
}

/// A table with materials of these classes, from id 1 on.
pub(crate) fn table(classes: impl IntoIterator<Item = Class>) -> MaterialTable {
    let mut materials = MaterialTable::default();
    for (n, class) in classes.into_iter().enumerate() {
        materials.add(Material::new(format!("m{n}"), class, Srgb::default())).unwrap();
    }
    materials
}

/// A node of exactly `planes` planes, counting the mask, whose longer palette is the opaque one or
/// the other. It is boxes and noise of every class that fits, which run on into the apron.
pub(crate) fn random_node(seed: u64, planes: usize) -> Node {
    let mut rng = Rng::with_seed(seed);
    let (most, clear_first) = (1_usize << (planes - 1), rng.usize(..3));
    let (longer, shorter) =
        (most / 2 + 1 + rng.usize(..most.div_ceil(16)), rng.usize(1..=most.min(9)));
    let [opaque, clear] = if rng.bool() { [longer, shorter] } else { [shorter, longer] };
    // Air is one of the chunk's clear materials. The last three are for the apron alone.
    let clear_classes = (0..clear + 2).map(|n| Class::ALL[1 + (n + clear_first) % 3]);
    let materials = table(std::iter::repeat_n(Class::Opaque, opaque).chain(clear_classes));
    let pick = |rng: &mut Rng| match rng.u8(..3) {
        0 => MaterialId::AIR,
        1 => MaterialId(rng.usize(1..=opaque) as u16),
        _ => MaterialId(rng.usize(opaque..opaque + clear) as u16),
    };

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
    // Every material is used at least once, which fixes the number of planes.
    let mut places = Vec::from_iter(CellPos::all());
    rng.shuffle(&mut places);
    for (id, cell) in (0..opaque + clear).zip(places) {
        cells[index(cell.to_ivec3())] = MaterialId(id as u16);
    }
    let chunk = Chunk::pack(&Cells::from_fn(|cell| cells[index(cell.to_ivec3())]), &materials, 0);
    assert_eq!(chunk.planes().len() + 1, planes);

    let neighbour = |n: usize| Class::ALL.get(n).copied();
    let apron = match rng.usize(..10) {
        n @ 0..5 if rng.bool() => Apron::uniform(neighbour(n)),
        0..5 => {
            let noise = Vec::from_iter(cells.iter().map(|_| neighbour(rng.usize(..5))));
            Apron::from_fn(|cell| noise[index(cell)])
        }
        _ => Apron::from_fn(|cell| materials.class(cells[index(cell)], 0)),
    };
    Node { chunk, apron }
}

/// The largest input: 16 planes, every class, and a different material in every cell.
pub(crate) fn largest_node() -> Node {
    let materials = table((0..1 << 15).map(|n| Class::ALL[if n < 4 { n } else { 1 }]));
    let mut ids = (1..).map(MaterialId);
    let chunk = Chunk::pack(&Cells::from_fn(|_| ids.next().unwrap()), &materials, 0);
    Node { chunk, apron: Apron::AIR }
}
