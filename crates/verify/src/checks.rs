//! Which function runs each check.

use farfield_engine::{DrawMode, Error};
use farfield_profile::zone;

use crate::{
    Check, Finding, Verifier, culling, draw_paths, final_picture, glass, holes, levels, meshes,
    ray_march, rays, shaded, shadow_cache, shadows, visibility, water,
};

impl Verifier {
    /// Every check, except those of draw paths that the device lacks.
    pub fn checks(&self) -> Vec<Check> {
        let is_possible = |mode: DrawMode| mode.check(self.gpu.adapter()).is_ok();
        Check::all().filter(|check| draw_paths::mode_of(*check).is_none_or(is_possible)).collect()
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
            Check::ShadowCache => shadow_cache::check(self),
            Check::MeshShader => draw_paths::check(self, check, DrawMode::MeshShader),
            Check::Hybrid => draw_paths::check(self, check, DrawMode::Hybrid),
            Check::RayMarch => ray_march::check(self),
            Check::FinalPicture => final_picture::check(self),
            Check::Visibility => visibility::check(self),
        }?;
        self.source.check()?;
        self.gpu.check_validation()?;
        Ok(finding.or_skipped(match check {
            Check::Meshers | Check::Compute => "no surface was found in the world",
            _ => "nothing is in view",
        }))
    }
}
