//! Which function runs each check.

use farfield_engine::{DrawMode, Error};
use farfield_profile::zone;

use crate::{
    Check, Finding, Verifier, culling, glass, holes, kept_shadows, levels, meshes, rays, shaded,
    shadows, water, ways,
};

impl Verifier {
    /// Every check, but for those of a way to draw that the device lacks.
    pub fn checks(&self) -> Vec<Check> {
        let is_possible = |mode: DrawMode| mode.check(self.gpu.adapter()).is_ok();
        Check::all().filter(|check| ways::mode_of(*check).is_none_or(is_possible)).collect()
    }

    /// Runs one check. If it had nothing to compare, its finding says why. An error means that the
    /// device or the world failed.
    pub fn check(&self, check: Check) -> Result<Finding, Error> {
        let zone = zone!("check");
        zone.tag(check.name());
        let finding = match check {
            Check::Meshers => meshes::against_reference(self),
            Check::Compute => meshes::compute_against_cpu(self),
            Check::Culling => culling::check(self),
            Check::RayCast => rays::check(self),
            Check::Holes => holes::check(self),
            Check::Shadows => shaded::check(self, &shadows::CHECK),
            Check::Water => shaded::check(self, &water::CHECK),
            Check::Glass => shaded::check(self, &glass::CHECK),
            Check::Levels => levels::check(self),
            Check::FineCulling => culling::check_fine(self),
            Check::ShadowCache => kept_shadows::check(self),
            Check::MeshShader => ways::check(self, check, DrawMode::MeshShader),
            Check::Hybrid => ways::check(self, check, DrawMode::Hybrid),
        }?;
        self.source.check()?;
        self.gpu.check_validation()?;
        Ok(finding.or_skipped(match check {
            Check::Meshers | Check::Compute => "no surface was found in the world",
            _ => "nothing is in view",
        }))
    }
}
