//! Worlds to draw, and a short way to draw them.

use std::sync::Arc;

use farfield_engine::*;
use farfield_storage::*;
use fastrand::Rng;
use glam::{DVec3, I64Vec3, IVec3};

pub(crate) type Source = Arc<dyn VoxelSource>;

pub(crate) const AIR: MaterialId = MaterialId::AIR;
pub(crate) const WHITE: MaterialId = MaterialId(1);
pub(crate) const RED: MaterialId = MaterialId(2);
pub(crate) const GREEN: MaterialId = MaterialId(3);
pub(crate) const WATER: MaterialId = MaterialId(4);
pub(crate) const YELLOW_GLASS: MaterialId = MaterialId(5);
pub(crate) const PINK_GLASS: MaterialId = MaterialId(6);
pub(crate) const LEAVES: MaterialId = MaterialId(7);

pub(crate) fn materials() -> MaterialTable {
    let mut table = MaterialTable::default();
    for material in [
        Material::new("white", Class::Opaque, Srgb::hex(0xb4b4b4)),
        Material::new("red", Class::Opaque, Srgb::hex(0xc81e0a)),
        Material::new("green", Class::Opaque, Srgb::hex(0x01fe37)),
        Material::new("water", Class::Liquid, Srgb::hex(0x35699a)),
        Material::new("yellow glass", Class::Glass, Srgb::hex(0xffff40)),
        Material::new("pink glass", Class::Glass, Srgb::hex(0xff40ff)),
        Material::new("leaves", Class::Cutout, Srgb::hex(0x467034)).textured("leaves"),
    ] {
        table.add(material).unwrap();
    }
    table
}

/// A box of blocks from one corner up to another, and what fills it.
pub(crate) type Brick = ([i64; 3], [i64; 3], MaterialId);

/// A world of boxes, moved by `shift` on every axis. Later ones overwrite earlier ones.
pub(crate) fn bricks(shift: i64, bricks: &[Brick]) -> Source {
    let mut builder = WorldBuilder::default();
    for &(min, max, material) in bricks {
        let [min, max] = [min, max].map(|corner| BlockPos(I64Vec3::from(corner) + shift));
        builder.fill(BlockBox::new(min, max), |_| material);
    }
    Arc::new(builder.finish(materials()))
}

/// A floor with boxes on it and over it, across the chunk borders around the origin.
pub(crate) fn town(seed: u64) -> Vec<Brick> {
    let mut rng = Rng::with_seed(seed);
    let mut town = vec![([-70, -8, -70], [70, -4, 70], WHITE)];
    town.extend((0..90).map(|_| {
        let min = [rng.i64(-66..56), rng.i64(-14..14).max(-4), rng.i64(-66..56)];
        (min, min.map(|low| low + rng.i64(1..11)), [WHITE, RED, GREEN][rng.usize(..3)])
    }));
    town
}

pub(crate) fn builtin(name: &str) -> Source {
    World::open(name.as_ref(), &WorldOptions::default(), &pool(), &mut |_, _| {}).unwrap().source
}

/// An endless world that is asked for each cell, by its centre and its level.
pub(crate) struct Formula {
    pub(crate) materials: MaterialTable,
    pub(crate) cell: fn(DVec3, u8) -> MaterialId,
    pub(crate) fill: fn(NodeKey) -> Fill,
}

impl VoxelSource for Formula {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        (self.fill)(key)
    }

    fn node(&self, key: NodeKey) -> Node {
        let centre = |cell: IVec3| {
            key.origin().0.as_dvec3() + (cell.as_dvec3() + 0.5) * key.cell_blocks() as f64
        };
        let at = |cell| (self.cell)(centre(cell), key.level);
        Node {
            chunk: Chunk::pack(
                &Cells::from_fn(|cell| at(cell.to_ivec3())),
                &self.materials,
                key.level,
            ),
            apron: Apron::from_fn(|cell| self.materials.class(at(cell), key.level)),
        }
    }

    fn resident_bytes(&self) -> usize {
        0
    }
}

pub(crate) fn pool() -> Pool {
    Pool::new(2.try_into().unwrap()).unwrap()
}

pub(crate) fn gpu() -> Arc<Gpu> {
    let mut device = GpuOptions::default();
    device.validate = true;
    Gpu::new(&device).unwrap()
}

/// An engine for `options`, which are `name=value` pairs over a small picture at full detail. It
/// has no clouds unless they ask for some, and no antialiasing unless they have `off=none`.
pub(crate) fn engine_on(
    gpu: &Arc<Gpu>,
    source: &Source,
    options: &str,
) -> Result<(Engine, Camera), Error> {
    let mut view = ViewOptions::default();
    for pair in
        ["size=160x120", "lod-pixels=0", "clouds=0"].into_iter().chain(options.split_whitespace())
    {
        let (name, text) = pair.split_once('=').unwrap();
        view.set(name, text).unwrap();
    }

    let (camera, mut settings) = view.resolve(&**source, gpu.adapter())?;
    if !options.contains("off=none") {
        let off = farfield_options::Value::text(&settings.off).unwrap();
        settings.off = Techniques::parse(&format!("{off},antialiasing")).unwrap();
    }
    Ok((Engine::new(gpu, &pool(), Arc::clone(source), settings)?, camera))
}

pub(crate) fn engine(source: &Source, options: &str) -> (Engine, Camera) {
    engine_on(&gpu(), source, options).unwrap()
}

pub(crate) fn shoot(engine: &mut Engine, camera: &Camera) -> (Picture, FrameStats) {
    engine.settle(camera, |_| {}).unwrap();
    engine.picture(camera).unwrap()
}

pub(crate) fn render(source: &Source, options: &str) -> Picture {
    let (mut engine, camera) = engine(source, options);
    shoot(&mut engine, &camera).0
}

pub(crate) fn aim(eye: DVec3, direction: DVec3, fov_degrees: f64) -> Camera {
    Camera::look_at(eye, eye + direction, fov_degrees).unwrap()
}

pub(crate) fn random_direction(rng: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| rng.f64() - 0.5)).normalize()
}

/// The unit ray of each pixel, in the order of a picture's.
pub(crate) fn rays(camera: &Camera, size: [u32; 2]) -> Vec<DVec3> {
    (0..size[0] * size[1])
        .map(|n| camera.ray(size, [n % size[0], n / size[0]]).normalize())
        .collect()
}

/// The part of `cases` that hold. There must be some.
pub(crate) fn share(cases: impl IntoIterator<Item = bool>) -> f64 {
    let cases = Vec::from_iter(cases);
    assert!(cases.len() >= 50, "only {} cases", cases.len());
    cases.iter().filter(|case| **case).count() as f64 / cases.len() as f64
}

/// The largest difference in any channel.
pub(crate) fn gap(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|n| a[n].abs_diff(b[n])).max().unwrap()
}

/// The part of the pixels whose colours are within `tolerance`.
pub(crate) fn alike(a: &Picture, b: &Picture, tolerance: u8) -> f64 {
    share(a.colours.iter().zip(&b.colours).map(|(a, b)| gap(*a, *b) <= tolerance))
}

pub(crate) fn centre_colour(picture: &Picture) -> [u8; 3] {
    picture.colours[(picture.size[1] / 2 * picture.size[0] + picture.size[0] / 2) as usize]
}

/// Grown quads tie in depth, so equal means every depth within 10⁻⁴ and 99.9% of the colours.
pub(crate) fn assert_same(a: &Picture, b: &Picture, context: impl std::fmt::Debug) {
    let close = |(a, b): (&f32, &f32)| a == b || (a / b - 1.0).abs() <= 1e-4;
    assert!(a.distances.iter().zip(&b.distances).all(close), "depths differ: {context:?}");
    assert!(alike(a, b, 0) >= 0.999, "colours differ: {context:?}");
}

/// The mean of each pixel's [`gap`].
pub(crate) fn mean_gap(a: &Picture, b: &Picture) -> f64 {
    let gaps = a.colours.iter().zip(&b.colours).map(|(a, b)| f64::from(gap(*a, *b)));
    gaps.sum::<f64>() / a.colours.len() as f64
}
