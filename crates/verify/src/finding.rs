//! The checks, and what one of them found.

use std::fmt;

/// One cross-check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// The meshers' faces against those of the cell-by-cell reference.
    Meshers,
    /// The compute mesher's bytes against the CPU's.
    Compute,
    /// Pictures with culling against pictures without.
    Culling,
    /// The depths of a full-detail picture against rays cast through the blocks.
    RayCast,
    /// That no pixel sees through solid ground, at any level of detail.
    Holes,
}

impl Check {
    /// All of them.
    pub const ALL: [Self; 5] =
        [Self::Meshers, Self::Compute, Self::Culling, Self::RayCast, Self::Holes];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Meshers => "meshers",
            Self::Compute => "compute",
            Self::Culling => "culling",
            Self::RayCast => "ray-cast",
            Self::Holes => "holes",
        }
    }
}

/// The result of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Which check.
    pub check: Check,
    /// The meshes or the pixels that had something to compare.
    pub compared: u64,
    /// Those that were wrong.
    pub mismatches: u64,
    /// How many may be.
    pub allowed: u64,
    /// Where the first was, and how it was wrong.
    pub first_mismatch: Option<String>,
}

impl Finding {
    pub(crate) fn new(check: Check) -> Self {
        Self { check, compared: 0, mismatches: 0, allowed: 0, first_mismatch: None }
    }

    /// Counts one comparison, with what was wrong if anything was.
    pub(crate) fn count(&mut self, mismatch: Option<String>) {
        self.compared += 1;
        self.mismatches += u64::from(mismatch.is_some());
        self.first_mismatch = self.first_mismatch.take().or(mismatch);
    }

    /// Whether no more were wrong than may be.
    pub fn passed(&self) -> bool {
        self.mismatches <= self.allowed
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.check {
            Check::Meshers => "meshes differ from the reference",
            Check::Compute => "meshes differ from the CPU's",
            Check::Culling => "pixels differ from those drawn without culling",
            Check::RayCast => "pixels differ from a ray cast",
            Check::Holes => "pixels see through solid ground",
        };
        let Self { compared, mismatches, allowed, .. } = *self;
        let verdict = match (self.passed(), compared) {
            (false, _) => "FAILED",
            (true, 0) => "empty",
            (true, _) => "ok",
        };
        write!(f, "{verdict:<8}{:<10}{mismatches} of {compared} {what}", self.check.name())?;
        if mismatches > 0 && allowed > 0 {
            write!(f, "; {allowed} may")?;
        }
        match self.first_mismatch.as_ref().filter(|_| !self.passed()) {
            Some(first) => write!(f, "\n{:18}the first: {first}", ""),
            None => Ok(()),
        }
    }
}
