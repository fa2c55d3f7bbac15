//! Finds a scenic view near the origin: water and forest in front, and snowy peaks behind.

use farfield_profile::zone;
use glam::{DVec2, DVec3, I64Vec2};

use crate::blocks::Block;
use crate::cover::{Climate, cover};
use crate::hash::hash;
use crate::relief::Relief;
use crate::window::Window;

/// The eye's height above the ground or the sea.
const EYE_BLOCKS: f32 = 110.0;
const CANDIDATE_SEEDS: i64 = 192;
/// How many promising districts are searched closely.
const DISTRICTS: usize = 5;
/// Lines of sight around each place. A view spans five adjacent ones, which is a quarter of a turn.
const BEARINGS: usize = 16;
/// The length of a line of sight, in cells of a district.
const BEARING_CELLS: i64 = 64;

/// The heights and cover of a square of ground.
struct Map {
    window: Window,
    heights: Vec<f32>,
    cover: Vec<Block>,
}

impl Map {
    fn around(seed: u64, level: u8, block: I64Vec2, radius_cells: i64) -> Self {
        let window =
            Window::around(level, (block >> level) - radius_cells, 2 * radius_cells as usize + 1);
        let relief = Relief::sample(seed, window);
        Self {
            window,
            heights: relief.height.values.to_vec(),
            cover: cover(&relief, Climate::of(seed, &relief).as_ref()),
        }
    }

    /// The height of the land or the water.
    fn surface(&self, cell: I64Vec2) -> f32 {
        self.heights[self.window.index(cell)].max(0.0)
    }

    fn centre_block(&self, cell: I64Vec2) -> I64Vec2 {
        (2 * cell + 1) << self.window.level >> 1_u8
    }

    /// The shares of a picture's height that snow, forest and water take along one line of sight.
    fn bearing_shares(&self, from: I64Vec2, direction: DVec2) -> DVec3 {
        let eye = self.surface(from) + EYE_BLOCKS;
        let (mut shares, mut horizon) = (DVec3::ZERO, -0.7);
        for step in 1..BEARING_CELLS {
            let cell = from + (direction * step as f64).as_i64vec2();
            let rise = (self.surface(cell) - eye) / (step as f32 * self.window.cell_blocks());
            if rise > horizon {
                let at = self.window.index(cell);
                shares += f64::from(rise - horizon)
                    * match self.cover[at] {
                        _ if self.heights[at] < 0.0 => DVec3::Z,
                        Block::Snow | Block::Firn if step > 16 => DVec3::X,
                        Block::OakFloor | Block::PineFloor if step < 8 => DVec3::Y,
                        _ => DVec3::ZERO,
                    };
                horizon = rise;
            }
        }
        // A wall that hides the sky spoils the view.
        shares * f64::from((2.6 - 5.0 * horizon).clamp(0.0, 1.0))
    }
}

/// Cells in a square grid around `centre`.
fn grid(centre: I64Vec2, radius: i64, step: usize) -> impl Iterator<Item = I64Vec2> {
    let line = move || (-radius..=radius).step_by(step);
    line().flat_map(move |z| line().map(move |x| centre + I64Vec2::new(x, z)))
}

/// Derives many seeds from the user's, and picks the one that best puts high mountains beside water
/// at the origin. Otherwise the origin would often be in open ocean.
pub(crate) fn scenic_seed(seed: u64) -> u64 {
    let _zone = zone!("choose seed");
    let promise = |seed: &u64| {
        let relief = Relief::sample(*seed, Window::around(11, I64Vec2::splat(-8), 16));
        let count = |is: fn(&&f32) -> bool| relief.height.values.iter().filter(is).count();
        count(|height| **height > 2200.0) * count(|height| **height < 0.0).min(24)
    };
    (0..CANDIDATE_SEEDS).map(|n| hash(seed, [n])).max_by_key(promise).expect("there are candidates")
}

/// Blocks on low ground with high mountains near, the most promising first.
fn districts(seed: u64) -> Vec<I64Vec2> {
    let map = Map::around(seed, 10, I64Vec2::ZERO, 36);
    let promise = |cell: I64Vec2| {
        let peak = grid(cell, 4, 2).map(|near| map.surface(near)).fold(0.0, f32::max);
        peak - 4.0 * map.surface(cell) - 2.0 * cell.as_vec2().length()
    };
    let low = grid(I64Vec2::ZERO, 32, 1)
        .filter(|&cell| map.heights[map.window.index(cell)].abs() < 400.0);
    let mut cells: Vec<_> = low.chain([I64Vec2::ZERO]).map(|cell| (promise(cell), cell)).collect();
    let mut chosen = Vec::new();
    while chosen.len() < DISTRICTS
        && let Some(&(_, best)) = cells.iter().max_by(|a, b| a.0.total_cmp(&b.0))
    {
        chosen.push(map.centre_block(best));
        cells.retain(|(_, cell)| cell.distance_squared(best) > 64);
    }
    chosen
}

/// The best view in a district: its score, its position and its direction.
fn best_view(seed: u64, district: I64Vec2) -> (f64, I64Vec2, DVec2) {
    const LEVEL: u8 = 7;
    const RADIUS_CELLS: i64 = 24;
    let map = Map::around(seed, LEVEL, district, RADIUS_CELLS + BEARING_CELLS + 1);
    let directions: [DVec2; BEARINGS] = std::array::from_fn(|n| {
        let first = DVec2::from([(1.0, 0.0), (12.0, 5.0), (1.0, 1.0), (5.0, 12.0)][n % 4]);
        (0..n / 4).fold(first.normalize(), |direction, _| direction.perp())
    });
    let mut best = (f64::MIN, district, DVec2::X);
    for cell in grid(district >> LEVEL, RADIUS_CELLS, 3).filter(|&cell| map.surface(cell) < 600.0) {
        let sights = directions.map(|direction| map.bearing_shares(cell, direction));
        for (n, direction) in directions.into_iter().enumerate() {
            let weighted = [1.0, 2.0, 3.0, 2.0, 1.0].into_iter().enumerate();
            let seen: DVec3 = weighted
                .map(|(k, weight)| sights[(n + BEARINGS + k - 2) % BEARINGS] * weight / 9.0)
                .sum();
            // Multiplying the shares favours views that have snow, forest and water together.
            let merit = (seen.x * seen.x.sqrt() + 0.0001)
                * (seen.y.min(0.3) + 0.02)
                * (seen.z.min(0.2) + 0.01);
            if merit > best.0 {
                best = (merit, map.centre_block(cell), direction);
            }
        }
    }
    best
}

/// An eye and its target.
pub(crate) fn viewpoint(seed: u64) -> [DVec3; 2] {
    let _zone = zone!("find viewpoint");
    let views = districts(seed).into_iter().map(|district| best_view(seed, district));
    let (_, block, direction) =
        views.max_by(|a, b| a.0.total_cmp(&b.0)).expect("the origin is a district");
    let ground = Map::around(seed, 0, block, 1).surface(block).round();
    let eye =
        DVec3::new(block.x as f64 + 0.5, f64::from(ground + EYE_BLOCKS), block.y as f64 + 0.5);
    [eye, eye + (DVec3::new(direction.x, 0.08, direction.y) * 1000.0).round()]
}
