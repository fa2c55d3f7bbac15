//! Saving a flight as a scenario.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use farfield_engine::Camera;
use farfield_files::write_whole;
use glam::DVec3;

use crate::measure::FRAMES_PER_SECOND;
use crate::options::is_path;
use crate::{Error, Options};

/// The cameras of a flight, each with its frame number at 60 FPS.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    cameras: Vec<(u64, Camera)>,
}

impl Recording {
    /// Notes where the camera is, `elapsed` after the flight began.
    pub fn push(&mut self, elapsed: Duration, camera: Camera) {
        let frame = (elapsed.as_secs_f64() * FRAMES_PER_SECOND).round() as u64;
        match &mut self.cameras[..] {
            [.., (last, _)] if *last >= frame => {}
            // A camera that stands still needs a waypoint only at each end of the wait.
            [.., (_, a), (last, b)] if *a == camera && *b == camera => *last = frame,
            _ => self.cameras.push((frame, camera)),
        }
    }

    /// Writes a streaming scenario that replays the flight with `options`.
    pub fn save(&self, file: &Path, options: &Options) -> Result<(), Error> {
        let (Some((first, _)), Some((last, _))) = (self.cameras.first(), self.cameras.last())
        else {
            return Err(Error::Usage(format!(
                "no frame was drawn to record in {}",
                file.display()
            )));
        };
        let mut text = String::from("description = \"A recorded flight\"\nmode = \"streaming\"\n");
        let _ = writeln!(text, "frames = {}", (last - first + 1).min(1_000_000));
        let replayed = |name: &str| !["camera", "look-at", "gpu", "frames"].contains(&name);
        for (name, value) in options.iter().filter(|(name, _)| replayed(name)) {
            let path = is_path(name, value).then(|| seen_from(file, value.as_ref())).flatten();
            let value = path.as_deref().and_then(Path::to_str).unwrap_or(value);
            let _ = writeln!(text, "{name} = {}", toml::Value::from(value));
        }
        text += "\n[path]\nkind = \"waypoints\"\nwaypoints = [\n";
        let point = |at: DVec3| format!("[{:.3}, {:.3}, {:.3}]", at.x, at.y, at.z);
        for (frame, Camera { eye, forward, .. }) in &self.cameras {
            let (frame, eye, target) = (frame - first, point(*eye), point(eye + forward * 100.0));
            let _ =
                writeln!(text, "    {{ frame = {frame}, camera = {eye}, look-at = {target} }},");
        }
        Ok(write_whole(file, |out| writeln!(out, "{text}]"))?)
    }
}

/// The path to write in `scenario` for `file`. It is relative if the file lies in or under the
/// scenario's folder, so that the two can be moved together.
fn seen_from(scenario: &Path, file: &Path) -> Option<PathBuf> {
    let folder_of = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    let whole = match file.file_name() {
        Some(name) => folder_of(file)?.join(name),
        None => file.canonicalize().ok()?,
    };
    Some(match whole.strip_prefix(folder_of(scenario)?) {
        // Without `./`, a name that has no extension could be mistaken for a built-in world.
        Ok(below) if below.extension().is_none() => Path::new(".").join(below),
        Ok(below) => below.into(),
        Err(_) => whole,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scenario;

    #[test]
    fn a_flight_at_any_frame_rate_replays_at_its_own_speed() {
        let at = |seconds: f64| {
            let eye = DVec3::new(1e9 + 30.0 * seconds.min(1.0), 8.0, -3.0);
            Camera { eye, forward: DVec3::Z, fov_degrees: 70.0 }
        };
        let mut recording = Recording::default();
        for tenth in (0..=20).map(|n| f64::from(n) / 10.0) {
            recording.push(Duration::from_secs_f64(5.0 + tenth), at(tenth));
        }
        assert_eq!(recording.cameras.len(), 12);
        let (folder, mut options) = (tempfile::tempdir().unwrap(), Options::default());
        options.set("world", "flat").unwrap();
        let file = folder.path().join("flight.toml");
        recording.save(&file, &options).unwrap();

        let scenario = Scenario::open(&file).unwrap();
        assert_eq!(scenario.options.label(), "frames=121 world=flat");
        let flat = farfield_terrain::builtin("flat", 0, false).unwrap();
        for (frame, camera) in (0..).zip(scenario.path.cameras(at(9.0), &*flat, 121).1) {
            assert!(camera.eye.abs_diff_eq(at(f64::from(frame) / 60.0).eye, 1e-3), "{frame}");
            assert!(camera.forward.abs_diff_eq(DVec3::Z, 1e-4));
        }
    }
}
