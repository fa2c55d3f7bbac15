//! The names of a run's files, within the results' folder.

use std::path::{Path, PathBuf};

/// Builds the file names from their common stem.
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

    fn references_dir(self) -> String {
        format!("{}-references", self.0)
    }

    /// The reference for one frame.
    pub(crate) fn frame_reference(self, number: u32) -> String {
        format!("{}/{number:06}.png", self.references_dir())
    }

    /// The folders that hold a file for each of some frames.
    pub(crate) fn dirs(self) -> [String; 2] {
        [self.frames_dir(), self.references_dir()]
    }

    /// Every file that the run may write in `folder`. Kept frames are listed only if they exist.
    pub(crate) fn all(self, folder: &Path) -> Vec<PathBuf> {
        let named = [self.csv(), self.picture(), self.error_map(), self.reference()]
            .map(|name| folder.join(name));
        let depths = folder.join(self.reference()).with_extension("npy");
        let is_frame = |path: &PathBuf| {
            let number = path.file_stem().and_then(|stem| stem.to_str());
            number.is_some_and(|number| number.len() == 6 && number.parse::<u32>().is_ok())
                && path.extension().is_some_and(|end| end == "png" || end == "npy")
        };
        let frames =
            self.dirs().into_iter().flat_map(|dir| folder.join(dir).read_dir()).flatten().flatten();
        named
            .into_iter()
            .chain([depths])
            .chain(frames.map(|entry| entry.path()).filter(is_frame))
            .collect()
    }
}
