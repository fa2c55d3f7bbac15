//! The names of a run's files, within the results' folder.

use std::path::{Path, PathBuf};

/// It holds what they all start with.
#[derive(Clone, Copy)]
pub(crate) struct RunFiles<'a>(pub(crate) &'a str);

impl RunFiles<'_> {
    pub(crate) fn csv(self) -> String {
        format!("{}.csv", self.0)
    }

    pub(crate) fn picture(self) -> String {
        format!("{}.png", self.0)
    }

    pub(crate) fn reference(self) -> String {
        format!("{}-reference.png", self.0)
    }

    pub(crate) fn error_map(self) -> String {
        format!("{}-error.png", self.0)
    }

    pub(crate) fn frames_dir(self) -> String {
        format!("{}-frames", self.0)
    }

    /// Every file that the run may write in `folder`. Of its frames, those that are there now.
    pub(crate) fn all(self, folder: &Path) -> Vec<PathBuf> {
        let named = [self.csv(), self.picture(), self.error_map(), self.reference()]
            .map(|name| folder.join(name));
        let depths = folder.join(self.reference()).with_extension("npy");
        let is_frame = |path: &PathBuf| {
            let number = path.file_stem().and_then(|stem| stem.to_str());
            number.is_some_and(|number| number.len() == 6 && number.parse::<u32>().is_ok())
                && path.extension().is_some_and(|end| end == "png" || end == "npy")
        };
        let frames = folder.join(self.frames_dir()).read_dir().into_iter().flatten().flatten();
        named
            .into_iter()
            .chain([depths])
            .chain(frames.map(|entry| entry.path()).filter(is_frame))
            .collect()
    }
}
