//! The heads-up display: the crosshair, the outline of the picked block, and the hotbar.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};
use farfield_engine::Camera;
use farfield_storage::{Axis, BlockPos, VoxelSource};
use glam::DVec3;

use super::session::Session;

pub(super) const CONTROLS: [&str; 4] = [
    "Click to look around, Escape frees the mouse",
    "WASD moves, Space jumps, Shift sprints, F flies",
    "left click digs, right click builds, 1 to 9 choose the block",
    "F2 takes a screenshot, F3 shows the overlay, Ctrl+Q quits",
];
const SHADE: Color32 = Color32::from_black_alpha(150);
const HOTBAR_SLOT_POINTS: f32 = 28.0;

/// Returns the part of the screen below the notice, which panels may cover.
pub(super) fn draw(
    painter: &Painter,
    session: &mut Session,
    notice: Option<&str>,
    help: bool,
) -> Rect {
    let screen = painter.ctx().content_rect();
    if let Some(target) = session.target() {
        outline(painter, screen, &session.camera(), target.block);
    }
    for (width, colour) in [(3.5, SHADE), (1.5, Color32::WHITE)] {
        for arm in [vec2(6.0 + width / 2.0, 0.0), vec2(0.0, 6.0 + width / 2.0)] {
            painter.line_segment([screen.center() - arm, screen.center() + arm], (width, colour));
        }
    }
    hotbar(painter, screen, session);
    let Some(text) = notice.map(String::from).or(help.then(|| CONTROLS.join("\n"))) else {
        return screen;
    };
    let place = caption(painter, screen.center_top() + vec2(0.0, 12.0), Align2::CENTER_TOP, text);
    screen.with_min_y(place.bottom())
}

fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: String) -> Rect {
    let width = (painter.ctx().content_rect().width() - 24.0).max(24.0);
    let lines = painter.layout(text, FontId::proportional(13.0), Color32::WHITE, width);
    let place = anchor.anchor_size(at, lines.size());
    painter.rect_filled(place.expand2(vec2(6.0, 3.0)), 4.0, SHADE);
    painter.galley(place.min, lines, Color32::WHITE);
    place
}

fn hotbar(painter: &Painter, screen: Rect, session: &Session) {
    let (blocks, middle) =
        (session.world.building_blocks(), screen.center_bottom() - vec2(0.0, 22.0));
    let bar = Rect::from_center_size(middle, vec2(blocks.len() as f32, 1.0) * HOTBAR_SLOT_POINTS);
    painter.rect_filled(bar.expand(2.0), 5.0, SHADE);
    let materials = blocks.iter().filter_map(|id| session.world.materials().get(*id));
    for (n, material) in materials.enumerate() {
        let corner = bar.min + vec2(n as f32 * HOTBAR_SLOT_POINTS, 0.0);
        let place =
            Rect::from_min_size(corner, vec2(HOTBAR_SLOT_POINTS, HOTBAR_SLOT_POINTS)).shrink(3.0);
        let [red, green, blue] = material.colour.0;
        painter.rect_filled(place, 3.0, Color32::from_rgb(red, green, blue));
        let ink = if green > 150 { Color32::BLACK } else { Color32::WHITE };
        painter.text(place.center(), Align2::CENTER_CENTER, n + 1, FontId::proportional(11.0), ink);
        if n == session.game.hotbar_slot {
            painter.rect_stroke(place, 3.0, (2.0, Color32::WHITE), StrokeKind::Outside);
            let (player, mut text) = (&session.game.player, material.name.replace('_', " "));
            if player.flying {
                text += &format!(", flying at {:.0} blocks/s", player.flight_speed());
            }
            caption(painter, bar.center_top() - vec2(0.0, 9.0), Align2::CENTER_BOTTOM, text);
        }
    }
}

/// Outlines the faces of `block` that face the camera.
fn outline(painter: &Painter, screen: Rect, camera: &Camera, block: BlockPos) {
    let corner = block.0.as_dvec3() - camera.eye;
    let right = camera.forward.cross(DVec3::Y).normalize_or(DVec3::X);
    let axes = [right, camera.forward.cross(right), camera.forward];
    let focal = f64::from(screen.height()) / 2.0 / (camera.fov_degrees.to_radians() / 2.0).tan();
    let project = |point: DVec3| {
        let across = point.truncate() * focal / point.z;
        screen.center() + vec2(across.x as f32, across.y as f32)
    };
    for axis in Axis::ALL {
        for [u, v] in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
            let ends = [0.0, 1.0].map(|w| corner + DVec3::from(axis.to_xyz([u, v, w])));
            let [from_u, from_v, _] = axis.to_uvw(ends[0].to_array());
            let faces_eye = |side: f64, offset: f64| (side == 0.0) == (offset > 0.0);
            let [a, b] = ends.map(|end| DVec3::from(axes.map(|axis| axis.dot(end))));
            let near = Camera::NEAR_BLOCKS;
            if (faces_eye(u, from_u) || faces_eye(v, from_v)) && a.z.max(b.z) > near {
                let cut = |end: DVec3| {
                    if end.z < near { a.lerp(b, (near - a.z) / (b.z - a.z)) } else { end }
                };
                painter.line_segment(
                    [a, b].map(cut).map(project),
                    Stroke::new(2.0, Color32::from_black_alpha(200)),
                );
            }
        }
    }
}
