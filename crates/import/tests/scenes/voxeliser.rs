//! The voxeliser, against a separating axis test and a flood fill.

use std::collections::BTreeSet;

use farfield_import::Imported;
use farfield_storage::{Apron, Chunk};
use fastrand::Rng;
use glam::{DQuat, DVec3, I64Vec3, IVec3};

use crate::common::open_bytes;
use crate::common::scenes::{Triangle, cuboid, obj};
use crate::{at, cells, nodes};

fn voxelised(triangles: &[Triangle], resolution: u32) -> Imported {
    open_bytes("a.obj", obj(triangles).as_bytes(), &at(resolution)).unwrap()
}

fn random_point(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64())
}

/// Whether a triangle meets the cube that reaches `half` from the middle of `cell`.
fn touches(triangle: [DVec3; 3], cell: [i64; 3], half: f64) -> bool {
    let [a, b, c] = triangle.map(|corner| corner - I64Vec3::from(cell).as_dvec3() - 0.5);
    let crosses =
        [b - a, c - b, a - c].into_iter().flat_map(|edge| DVec3::AXES.map(|axis| edge.cross(axis)));
    DVec3::AXES.into_iter().chain([(b - a).cross(c - a)]).chain(crosses).all(|axis| {
        let (along, reach) =
            (DVec3::from([a, b, c].map(|it| it.dot(axis))), half * axis.abs().element_sum());
        along.min_element() <= reach && along.max_element() >= -reach
    })
}

#[test]
fn cells_are_touched_blocks_are_complete_and_aprons_agree() {
    let mut rng = Rng::with_seed(1);
    // The first triangle fixes the box, so that the file's units are blocks.
    let mut triangles = vec![[DVec3::ZERO, DVec3::splat(70.0), DVec3::new(3.0, 1.0, 2.0)]];
    for n in 0..45 {
        let (size, is_snapped) = ([0.7, 6.0, 45.0][n % 3], n % 5 == 0 && n % 3 > 0);
        let corner = random_point(&mut rng) * (70.0 - size);
        let triangle = [(); 3].map(|()| corner + random_point(&mut rng) * size);
        triangles.push(if is_snapped { triangle.map(DVec3::floor) } else { triangle });
    }
    let world = voxelised(&Vec::from_iter(triangles.iter().map(|it| it.map(Into::into))), 70);
    for level in 0..4 {
        let (found, scale) = (cells(&world, level), f64::from(1 << level));
        assert!(!found.is_empty());
        for cell in found.keys() {
            assert!(
                triangles.iter().any(|it| touches(it.map(|c| c / scale), *cell, 0.500_01)),
                "{cell:?} of level {level}"
            );
        }
        for key in nodes(&world, level) {
            let node = world.source.node(key);
            let class =
                |cell: IVec3| Some(found.get(&(key.index * 32 + cell).as_i64vec3().to_array())?.1);
            assert!(node.chunk == Chunk::AIR || node.apron == Apron::from_fn(class), "{key}");
        }
    }
    let blocks = cells(&world, 0);
    for triangle @ [a, b, c] in triangles {
        let (low, high) = (a.min(b).min(c).as_i64vec3(), a.max(b).max(c).as_i64vec3());
        for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
            for block in (low.z..=high.z).map(|z| [x, y, z]) {
                assert!(
                    !touches(triangle, block, 0.499_99) || blocks.contains_key(&block),
                    "{block:?}"
                );
            }
        }
    }
}

/// A closed, lumpy ball: a cube whose sides have `side` × `side` quads, pushed out and turned.
fn ball(rng: &mut Rng, side: usize) -> Vec<Triangle> {
    let turn = DQuat::from_scaled_axis(random_point(rng) * 3.0);
    let mut triangles = Vec::new();
    for (face, n) in (0..6).flat_map(|face| (0..side * side).map(move |n| (face, n))) {
        let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[u, v]| {
            let mut point =
                [face / 3 * side, n % side + u, n / side + v].map(|c| 2.0 * c as f64 - side as f64);
            point.rotate_right(face % 3);
            let way = turn * DVec3::from(point).normalize();
            (way * (1.0 + 0.1 * (7.0 * way.x).sin())).to_array()
        });
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    triangles
}

#[test]
fn no_path_of_air_leaves_a_closed_mesh_at_any_level() {
    let mut rng = Rng::with_seed(2);
    let meshes =
        [ball(&mut rng, 1), ball(&mut rng, 5), ball(&mut rng, 40), cuboid([0.0; 3], [1.0; 3])];
    for (n, mesh) in meshes.iter().enumerate() {
        for (resolution, level) in
            [(40, 0), (64, 1), (99, 2), (1000, 6), (65_536, 11), (1 << 21, 17)]
        {
            let world = voxelised(mesh, resolution);
            let (walls, last) =
                (cells(&world, level), (world.source.bounds().unwrap().max.0 - 1) >> level);
            let (mut pending, mut inside) = (vec![last / 2], BTreeSet::new());
            while let Some(cell) = pending.pop() {
                assert!(
                    cell.min_element() >= 0 && cell.cmple(last).all(),
                    "mesh {n} leaks at level {level}"
                );
                if !walls.contains_key(&cell.to_array()) && inside.insert(cell.to_array()) {
                    pending.extend(
                        I64Vec3::AXES.into_iter().flat_map(|step| [cell + step, cell - step]),
                    );
                }
            }
            assert!(inside.len() > 50, "mesh {n} is full at level {level}");
        }
    }
}

#[test]
fn a_railing_stays_open_at_every_level() {
    // Bars fill an eighth of the railing, at a spacing that is a whole number of cells.
    let bars = (0..256).flat_map(|n| {
        cuboid([8.0 * f64::from(n), 0.0, 0.0], [8.0 * f64::from(n) + 1.0, 64.0, 1.0])
    });
    let world = voxelised(&Vec::from_iter(bars), 2041);
    for level in 0..6 {
        let seen = BTreeSet::from_iter(cells(&world, level).into_keys().map(|[x, y, _]| [x, y]));
        let share = seen.len() as f64 / f64::from((2048 * 64) >> (2 * level));
        assert!((0.08..0.26).contains(&share), "{share} at level {level}");
    }
}
