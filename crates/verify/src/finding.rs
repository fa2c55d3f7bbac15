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
    /// The shaded picture's shadows against rays cast to the sun.
    Shadows,
    /// What shows of the bed under a liquid, against the way of a ray through it.
    Water,
    /// What shows behind glass, against the panes that a ray passes.
    Glass,
    /// The shapes, the water and the colours of coarse pictures, against a finer one.
    Levels,
    /// Pictures with the culling of clusters and quads against pictures without.
    FineCulling,
    /// Pictures with kept shadow maps against pictures with fresh ones.
    ShadowCache,
    /// Pictures by mesh shaders against indirect ones, and against a ray cast.
    MeshShader,
    /// The same for the compute rasteriser.
    Hybrid,
}

impl Check {
    /// The checks of meshes and depths. [`Self::all`] has the others too.
    pub const ALL: [Self; 5] =
        [Self::Meshers, Self::Compute, Self::Culling, Self::RayCast, Self::Holes];

    /// Every check.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let shaded = [Self::Shadows, Self::Water, Self::Glass];
        Self::ALL.into_iter().chain(shaded).chain([
            Self::Levels,
            Self::FineCulling,
            Self::ShadowCache,
            Self::MeshShader,
            Self::Hybrid,
        ])
    }

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Meshers => "meshers",
            Self::Compute => "compute",
            Self::Culling => "culling",
            Self::RayCast => "ray-cast",
            Self::Holes => "holes",
            Self::Shadows => "shadows",
            Self::Water => "water",
            Self::Glass => "glass",
            Self::Levels => "levels",
            Self::FineCulling => "fine-culling",
            Self::ShadowCache => "shadow-cache",
            Self::MeshShader => "mesh-shader",
            Self::Hybrid => "hybrid",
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

    /// Gives `reason`, if nothing was compared and no reason is known yet.
    pub(crate) fn or_skipped(mut self, reason: &str) -> Self {
        if self.compared == 0 {
            self.reason.get_or_insert_with(|| reason.into());
        }
        self
    }

    /// Counts one comparison, with what was wrong if anything was.
    pub(crate) fn count(&mut self, mismatch: Option<String>) {
        self.compared += 1;
        self.mismatches += u64::from(mismatch.is_some());
        self.first_mismatch = self.first_mismatch.take().or(mismatch);
    }

    /// Whether no more were wrong than may be. That is also so if nothing was compared: judge a
    /// whole run by its [`Verdict`].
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

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.check {
            Check::Meshers => "meshes differ from the reference",
            Check::Compute => "meshes differ from the CPU's",
            Check::Culling => "pixels differ from those drawn without culling",
            Check::RayCast => "pixels differ from a ray cast",
            Check::Holes => "pixels see through solid ground",
            Check::Shadows => "pixels are lit otherwise than a ray to the sun says",
            Check::Water => "pixels differ from a ray through the water",
            Check::Glass => "pixels differ from a ray through the glass",
            Check::Levels => "coarse pixels differ from finer detail",
            Check::FineCulling => "pixels differ from those of whole nodes",
            Check::ShadowCache => "pixels differ from those with fresh shadows",
            Check::MeshShader | Check::Hybrid => {
                "pixels differ from the indirect picture or a ray cast"
            }
        };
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

/// What a run of checks comes to.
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
