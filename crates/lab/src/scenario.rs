//! What to run: a world, and a camera path that advances by frame number.

use std::f64::consts::TAU;

use farfield_engine::{Camera, Error};
use glam::{DQuat, DVec3};
use serde::Deserialize;

/// A benchmark, as its TOML file gives it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scenario {
    /// The name of its file.
    #[serde(skip)]
    pub name: String,
    /// One line for `--list`.
    pub description: String,
    /// A built-in world or a path.
    pub world: String,
    /// The frames that are measured.
    pub frames: u32,
    /// The frames drawn before those.
    pub warmup: u32,
    path: CameraPath,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum CameraPath {
    Orbit { turns: f64, radius_blocks: f64 },
}

impl Scenario {
    /// Every built-in scenario.
    pub fn builtin() -> Vec<Self> {
        let parse = |&(name, text): &(&str, &str)| Self {
            name: name.into(),
            ..toml::from_str(text).expect("a test parses every built-in scenario")
        };
        farfield_scenarios::ALL.iter().map(parse).collect()
    }

    /// The built-in scenario called `name`.
    pub fn named(name: &str) -> Result<Self, Error> {
        let unknown =
            || Error::Usage(format!("there is no scenario \"{name}\": see farfield bench --list"));
        Self::builtin().into_iter().find(|scenario| scenario.name == name).ok_or_else(unknown)
    }

    /// The camera of a measured frame. `centre` is that of a bounded world.
    pub(crate) fn camera(&self, start: Camera, centre: Option<DVec3>, frame: u32) -> Camera {
        let CameraPath::Orbit { turns, radius_blocks } = self.path;
        let turn = DQuat::from_rotation_y(TAU * turns * f64::from(frame) / f64::from(self.frames));
        let pivot = centre.unwrap_or(start.eye + start.forward * radius_blocks);
        Camera { eye: pivot + turn * (start.eye - pivot), forward: turn * start.forward, ..start }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_orbit_looks_back_from_the_other_side() {
        let orbit = Scenario::named("orbit").unwrap();
        let start = Camera::look_at(DVec3::new(10.0, 5.0, 0.0), DVec3::ZERO, 70.0).unwrap();
        let half = orbit.camera(start, Some(DVec3::ZERO), orbit.frames / 2);
        assert!(half.eye.abs_diff_eq(DVec3::new(-10.0, 5.0, 0.0), 1e-9));
        assert!(half.forward.abs_diff_eq(-half.eye.normalize(), 1e-9));
    }
}
