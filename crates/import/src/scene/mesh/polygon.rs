//! Cutting a polygon into triangles by ear clipping, so that a concave face keeps its outline.

use glam::DVec3;

/// Ear clipping takes up to cubic time, so a polygon with more corners than this is cut as a fan.
const MOST_CORNERS: usize = 1024;

/// Triangles that cover a polygon, as indices of its `points`, with the same winding.
pub(super) fn triangulate(points: &[DVec3]) -> Vec<[usize; 3]> {
    let spoke = |point: DVec3| point - points[0];
    let normal: DVec3 = points.array_windows().map(|[a, b]| spoke(*a).cross(spoke(*b))).sum();
    let turn =
        |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]).dot(normal);
    let (mut ring, mut triangles) = (Vec::from_iter(0..points.len()), Vec::new());
    let corner = |ring: &[usize], n: usize| [n, n + 1, n + 2].map(|n| ring[n % ring.len()]);
    let is_concave = (0..ring.len()).any(|n| turn(corner(&ring, n)) < 0.0);
    while is_concave && (4..=MOST_CORNERS).contains(&ring.len()) {
        let is_ear = |n: &usize| {
            let ear @ [a, b, c] = corner(&ring, *n);
            let is_inside = |&other: &usize| {
                [[a, b, other], [b, c, other], [c, a, other]].into_iter().all(|it| turn(it) >= 0.0)
                    && ear.iter().all(|own| points[*own] != points[other])
            };
            turn(ear) > 0.0 && !ring.iter().any(is_inside)
        };
        // Only a polygon that crosses itself has no ear.
        let Some(n) = (0..ring.len()).find(is_ear) else { break };
        triangles.push(corner(&ring, n));
        ring.remove((n + 1) % ring.len());
    }
    triangles.extend(ring[1..].array_windows().map(|[b, c]| [ring[0], *b, *c]));
    triangles
}
