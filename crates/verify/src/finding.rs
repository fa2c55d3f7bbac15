//! The list of checks, and their results.

use std::fmt;

/// Declares [`Check`]. Each entry has the check's name in reports, and the words for its mismatches.
macro_rules! checks {
    ($($(#[$doc:meta])* $check:ident = $name:literal, $mismatches:literal;)*) => {
        /// One cross-check.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Check {
            $($(#[$doc])* $check,)*
        }

        impl Check {
            /// Every check, in the order of reports.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$check),*];

            /// An iterator over [`Self::ALL`].
            pub fn all() -> impl Iterator<Item = Self> + Clone {
                Self::ALL.into_iter()
            }

            /// The check's name in reports.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            fn mismatch_words(self) -> &'static str {
                [$($mismatches),*][self as usize]
            }
        }
    };
}

checks! {
    /// The meshers' faces against those of the cell-by-cell reference.
    Meshers = "meshers", "meshes differ from the reference";
    /// The compute mesher's bytes against the CPU's.
    Compute = "compute", "meshes differ from the CPU's";
    /// Pictures with culling against pictures without.
    Culling = "culling", "pixels differ from those drawn without culling";
    /// The depths of a full-detail picture against rays cast through the blocks.
    RayCast = "ray-cast", "pixels differ from a ray cast";
    /// Holes and cracks in the ground, at any level of detail, against rays through solid cells.
    Holes = "holes", "pixels see through solid ground";
    /// The shaded picture's shadows against rays cast to the sun.
    Shadows = "shadows", "pixels are lit otherwise than a ray to the sun says";
    /// The light of the bed under a liquid, against the absorption along a ray.
    Water = "water", "pixels differ from a ray through the water";
    /// The light of blocks behind glass, against the panes that a ray crosses.
    Glass = "glass", "pixels differ from a ray through the glass";
    /// The shapes, the water and the colours of coarse pictures, against a finer one.
    Levels = "levels", "coarse pixels differ from finer detail";
    /// Pictures with the culling of clusters and quads against pictures without.
    FineCulling = "fine-culling", "pixels differ from those of whole nodes";
    /// Pictures with cached shadow maps against pictures with fresh ones.
    ShadowCache = "shadow-cache", "pixels differ from those with fresh shadows";
    /// Pictures by mesh shaders against indirect ones, and against a ray cast.
    MeshShader = "mesh-shader", "pixels differ from the indirect picture or a ray cast";
    /// Pictures by the compute rasteriser against indirect ones, and against a ray cast.
    Hybrid = "hybrid", "pixels differ from the indirect picture or a ray cast";
    /// Ray-marched pictures against indirect ones, and against rays cast on the CPU.
    RayMarch = "ray-march", "pixels differ from the indirect picture or a ray cast";
    /// The picture with TAA, still and after a move, against a supersampled one.
    FinalPicture = "final-picture", "pixels differ from the mean of many samples";
    /// Settled pictures against those with full detail in what does not show.
    Visibility = "visibility", "pixels differ from those with --off visibility";
}

/// The result of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The check that ran.
    pub check: Check,
    /// The number of meshes or pixels compared.
    pub compared: u64,
    /// How many of them were wrong.
    pub mismatches: u64,
    /// How many mismatches the check tolerates.
    pub allowed: u64,
    /// A description of the first mismatch.
    pub first_mismatch: Option<String>,
    /// The part of `compared` that was in the built-in test scene, and not in the world.
    pub compared_in_test_scene: u64,
    /// Why nothing of the world was compared, if nothing was.
    pub reason: Option<String>,
}

impl Finding {
    pub(crate) fn new(check: Check) -> Self {
        Self {
            check,
            compared: 0,
            mismatches: 0,
            allowed: 0,
            first_mismatch: None,
            compared_in_test_scene: 0,
            reason: None,
        }
    }

    /// The finding of a check that could not run.
    pub(crate) fn skipped(check: Check, reason: &str) -> Self {
        Self::new(check).or_skipped(reason)
    }

    /// Sets `reason`, if nothing was compared and no reason is set yet.
    pub(crate) fn or_skipped(mut self, reason: &str) -> Self {
        if self.compared == 0 {
            self.reason.get_or_insert_with(|| reason.into());
        }
        self
    }

    /// Counts one comparison. `mismatch` describes it if it failed.
    pub(crate) fn count(&mut self, mismatch: Option<String>) {
        self.compared += 1;
        self.mismatches += u64::from(mismatch.is_some());
        self.first_mismatch = self.first_mismatch.take().or(mismatch);
    }

    /// Whether the mismatches are within the allowance. This is also true if nothing was compared,
    /// so judge a whole run by its [`Verdict`].
    pub fn passed(&self) -> bool {
        self.mismatches <= self.allowed
    }

    /// `ok`, `failed`, or `skipped` if nothing was compared.
    pub fn status(&self) -> &'static str {
        match (self.passed(), self.compared) {
            (false, _) => "failed",
            (true, 0) => "skipped",
            (true, _) => "ok",
        }
    }
}

/// The first of `parts` that failed, so that the others cannot dilute it. If none failed, their sum.
pub(crate) fn combined(check: Check, parts: impl IntoIterator<Item = Finding>) -> Finding {
    let mut sum = Finding::new(check);
    for part in parts {
        if !part.passed() {
            return Finding { check, ..part };
        }
        sum.compared += part.compared;
        sum.compared_in_test_scene += part.compared_in_test_scene;
        sum.mismatches += part.mismatches;
        sum.allowed += part.allowed;
        sum.first_mismatch = sum.first_mismatch.or(part.first_mismatch);
    }
    sum
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = self.check.mismatch_words();
        let Self { compared, mismatches, allowed, .. } = *self;
        let status = if self.passed() { self.status() } else { "FAILED" };
        write!(f, "{status:<8}{:<14}", self.check.name())?;
        if compared == 0 {
            return f.write_str(self.reason.as_deref().unwrap_or_default());
        }
        write!(f, "{mismatches} of {compared} {what}")?;
        if mismatches > 0 && allowed > 0 {
            write!(f, "; {allowed} may")?;
        }
        if let Some(reason) = &self.reason {
            write!(f, "\n{:22}in the test scene only: {reason}", "")?;
        }
        match self.first_mismatch.as_ref().filter(|_| !self.passed()) {
            Some(first) => write!(f, "\n{:22}the first: {first}", ""),
            None => Ok(()),
        }
    }
}

/// The overall result of a run of checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Pictures of the world were compared, and no check failed.
    Passed,
    /// A check failed.
    Mismatch,
    /// No check failed, but none compared a picture of the world.
    NoPicture,
}

impl Verdict {
    /// The verdict on these findings.
    pub fn of(findings: &[Finding]) -> Self {
        let saw_world = |finding: &Finding| {
            !matches!(finding.check, Check::Meshers | Check::Compute)
                && finding.compared > finding.compared_in_test_scene
        };
        if !findings.iter().all(Finding::passed) {
            Self::Mismatch
        } else if findings.iter().any(saw_world) {
            Self::Passed
        } else {
            Self::NoPicture
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "passed",
            Self::Mismatch => "a check found mismatches",
            Self::NoPicture => {
                "no picture of the world was compared: check --camera, --look-at, --distance and --region"
            }
        })
    }
}
