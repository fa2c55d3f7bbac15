//! Ground that is lit from appearance maps, against its own blocks.

use std::sync::Arc;

use farfield_engine::*;
use farfield_storage::*;
use glam::DVec3;

use crate::rig::*;

const SLOPE: [f32; 2] = [0.12, -0.05];
const VIEW: &str =
    "size=96x64 distance=3000 camera=0,300,0 look-at=200,0,60 fov=40 sun=0.3,0.8,0.5";

/// An endless plane that rises by [`SLOPE`]. Its maps are of `cover`, if it has one.
struct Ramp {
    cells: Formula,
    cover: Option<Cover>,
}

fn height_at(place: DVec3) -> f64 {
    f64::from(SLOPE[0]) * place.x + f64::from(SLOPE[1]) * place.z
}

fn ramp(cover: Option<Cover>) -> Source {
    Arc::new(Ramp { cells: ramp_cells(), cover })
}

fn ramp_cells() -> Formula {
    Formula {
        materials: materials(),
        cell: |centre, _| if centre.y < height_at(centre) { WHITE } else { AIR },
        fill: |key| {
            let half = 16.0 * key.cell_blocks() as f64;
            let centre = key.origin().0.as_dvec3() + half;
            match (centre.y - height_at(centre)) / half {
                1.3.. => Fill::Air,
                ..-1.3 => Fill::Solid,
                _ => Fill::Mixed,
            }
        },
    }
}

impl VoxelSource for Ramp {
    fn materials(&self) -> &MaterialTable {
        &self.cells.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        self.cells.fill(key)
    }

    fn node(&self, key: NodeKey) -> Node {
        self.cells.node(key)
    }

    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        let map = |cover| AppearanceMap(Box::new([[Texel::new(SLOPE, 0.0, cover); EDGE]; EDGE]));
        (self.node(key), self.cover.map(map))
    }

    fn resident_bytes(&self) -> usize {
        0
    }
}

/// The share of pixels that differ clearly from the one above them.
fn lines(picture: &Picture) -> f64 {
    let below = &picture.colours[picture.size[0] as usize..];
    share(picture.colours.iter().zip(below).map(|(above, below)| gap(*above, *below) > 6))
}

#[test]
fn a_gentle_slope_has_no_contour_lines_and_the_tone_of_its_terraces_in_every_way_to_draw() {
    let (mapped, view) = (ramp(Some(Cover::of(WHITE))), format!("{VIEW} lod-pixels=8"));
    let tone = |picture: &Picture| {
        let sum: f64 = picture.colours.iter().map(|colour| f64::from(colour[1])).sum();
        sum / picture.colours.len() as f64
    };
    let plain = render(&mapped, &format!("{view} off=smoothing"));
    assert!(lines(&plain) > 0.05, "{}", lines(&plain));
    let blocks = tone(&render(&mapped, &format!("{VIEW} lod-pixels=1 off=smoothing")));
    for way in ["draw=indirect", "draw=hybrid", "draw=ray-march", "mesher=compute"] {
        let filtered = render(&mapped, &format!("{view} {way}"));
        assert!(lines(&filtered) < 0.002, "{way}: {}", lines(&filtered));
        assert!((tone(&filtered) - blocks).abs() < 5.0, "{way}: {} {blocks}", tone(&filtered));
    }
    assert!(plain == render(&ramp(None), &format!("{view} off=smoothing")));
}

#[test]
fn a_source_without_maps_loses_its_contour_lines_and_keeps_its_walls() {
    let view = format!("{VIEW} lod-pixels=8");
    let [plain, filtered] =
        [ramp(None), Arc::new(ramp_cells())].map(|source| lines(&render(&source, &view)));
    assert!(filtered < plain / 3.0, "{filtered} {plain}");

    let blocks = bricks(0, &[([-64, -8, -64], [64, 0, 64], WHITE), ([0; 3], [16; 3], RED)]);
    let view = "size=64x64 camera=60,80,70 look-at=8,8,8 lod-pixels=4";
    assert!(render(&blocks, view) == render(&blocks, &format!("{view} off=smoothing")));
}

#[test]
fn two_materials_show_in_their_shares() {
    let greenness = |cover| {
        let [red, green, _] =
            centre_colour(&render(&ramp(Some(cover)), &format!("{VIEW} lod-pixels=16")));
        i32::from(green) - i32::from(red)
    };
    let covers = [
        Cover::of(RED),
        Cover::mixed(RED, GREEN, 1),
        Cover::mixed(RED, GREEN, 3),
        Cover::of(GREEN),
    ];
    let steps = covers.map(greenness);
    assert!(steps.is_sorted_by(|a, b| a + 20 < *b), "{steps:?}");
}

#[test]
fn an_edit_shows_through_the_map_of_the_ground_that_it_replaced() {
    let mut world = farfield_world::Edited::new(ramp(Some(Cover::of(WHITE))), false).unwrap();
    world.fill_sphere(DVec3::new(200.0, 10.0, 60.0), 24.0, RED).unwrap();
    let picture = render(&(Arc::new(world) as Source), &format!("{VIEW} lod-pixels=4"));
    let [red, green, _] = centre_colour(&picture);
    assert!(red > green.saturating_add(60), "{red} {green}");
}
