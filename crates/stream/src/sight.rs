//! Which nodes show, and how much coarser the others may be.

use std::f64::consts::FRAC_PI_2;

use farfield_storage::NodeKey;
use farfield_view::Camera;
use glam::{DQuat, DVec3};

use crate::{Occluders, Outlook, Viewer};

/// Detail is fetched for where the camera will be after this many frames. A fade takes eight of them.
const TRAVEL_FRAMES: f64 = 10.0;
/// Detail is fetched for where the camera will look after this many frames. Nothing fades out of view.
const TURN_FRAMES: f64 = 6.0;
/// A caster this close to the sun, as seen from the eye, has full detail. Its shadow falls so near the
/// eye that its cells are magnified. Farther from the sun, cells may grow with the angle.
const SUN_CONE_RADIANS: f64 = 8.0_f64.to_radians();

/// Whether a node shows.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Showing {
    Unseen,
    /// The node is in the margin around the view, or in the view that the camera is moving towards.
    Soon,
    Now,
}

/// An eye, and the inward normals of the four sides of its view.
#[derive(Clone, Copy)]
struct Frustum {
    eye: DVec3,
    normals: [DVec3; 4],
}

impl Frustum {
    fn new(camera: &Camera, size: [u32; 2], margin_radians: f64) -> Self {
        let [[left, right], [bottom, top]] = camera.half_extents(size).map(|extent| {
            let angle = extent.length().atan() + margin_radians;
            let normal =
                |side: DVec3| angle.sin() * camera.forward + angle.cos() * side.normalize();
            // Two sides that are over a half turn apart bound nothing.
            [extent, -extent].map(|side| if angle < FRAC_PI_2 { normal(side) } else { DVec3::ZERO })
        });
        Self { eye: camera.eye, normals: [left, right, bottom, top] }
    }

    fn touches(&self, key: NodeKey) -> bool {
        let (offset, half) = (key.blocks().centre() - self.eye, key.blocks().size().x as f64 / 2.0);
        self.normals
            .iter()
            .all(|normal| normal.dot(offset) + half * normal.abs().element_sum() >= 0.0)
    }
}

/// A viewer's frustums.
pub(crate) struct Sight {
    outlook: Outlook,
    view: Frustum,
    /// The view with its margin.
    wide: Frustum,
    /// The wide view that the camera is moving towards.
    ahead: Frustum,
    /// The rotation from the camera of `ahead` back to the present one.
    unturn: DQuat,
}

impl Sight {
    /// `None` if the viewer has no outlook.
    pub(crate) fn new(viewer: &Viewer) -> Option<Self> {
        let (outlook, motion) = (viewer.outlook?, viewer.motion);
        let half_height = f64::from(outlook.size[1]) / 2.0 / viewer.focal_pixels;
        let fov_degrees = 2.0 * half_height.atan().to_degrees();
        let camera = Camera { eye: viewer.eye, forward: viewer.forward, fov_degrees };
        let turn = (TURN_FRAMES * motion.turn).clamp_length_max(FRAC_PI_2);
        let later = Camera {
            eye: camera.eye + TRAVEL_FRAMES * motion.velocity,
            forward: DQuat::from_scaled_axis(turn) * camera.forward,
            fov_degrees,
        };
        let margin_radians = outlook.margin_degrees.to_radians();
        // A turning camera needs no margin on the side that it turns away from.
        let lean = DQuat::from_scaled_axis(turn.clamp_length_max(margin_radians));
        let leaning = Camera { forward: lean * camera.forward, ..camera };
        Some(Self {
            outlook,
            view: Frustum::new(&camera, outlook.size, 0.0),
            wide: Frustum::new(&leaning, outlook.size, margin_radians),
            ahead: Frustum::new(&later, outlook.size, margin_radians),
            unturn: DQuat::from_scaled_axis(-turn),
        })
    }

    /// Whether a node is in the frustum, hidden or not.
    pub(crate) fn frames(&self, key: NodeKey) -> bool {
        self.view.touches(key)
    }

    pub(crate) fn showing(&self, key: NodeKey, occluders: &Occluders) -> Showing {
        let is_hidden = || match occluders {
            Occluders::Nothing => false,
            Occluders::Everything => true,
            Occluders::Surfaces(depths) => {
                let centre = key.blocks().centre();
                let drift = self.unturn * (centre - self.ahead.eye) - (centre - self.view.eye);
                depths.hides(key, self.ahead.eye, drift)
            }
        };
        let is_near_view = [&self.view, &self.wide, &self.ahead].iter().any(|it| it.touches(key));
        if !is_near_view || is_hidden() {
            Showing::Unseen
        } else if self.frames(key) {
            Showing::Now
        } else {
            Showing::Soon
        }
    }

    /// How many times nearer than `distance_blocks` the camera's path is about to come to a node.
    pub(crate) fn approach(&self, key: NodeKey, distance_blocks: f64) -> f64 {
        let (blocks, path) = (key.blocks(), self.ahead.eye - self.view.eye);
        if path == DVec3::ZERO {
            return 1.0;
        }
        let share = (blocks.centre() - self.view.eye).dot(path) / path.length_squared();
        let nearest = self.view.eye + share.clamp(0.0, 1.0) * path;
        (distance_blocks / blocks.distance_from(nearest).max(0.5)).max(1.0)
    }

    /// How many times the pixel target the error of an unseen node may be.
    pub(crate) fn unseen_scale(&self, key: NodeKey) -> f64 {
        let Outlook { unseen_scale, sun, .. } = self.outlook;
        let offset = key.blocks().centre() - self.view.eye;
        let radius = key.blocks().size().x as f64 * 3.0_f64.sqrt() / 2.0;
        let along = offset.dot(sun);
        if along <= 0.0 {
            return unseen_scale;
        }
        // The tangent stands in for the angle.
        let radians = (offset.reject_from_normalized(sun).length() - radius) / along;
        (radians / SUN_CONE_RADIANS).clamp(1.0, unseen_scale)
    }
}
