//! Checks the shadow cache: after each kind of change, cached shadow maps must give the same
//! picture as fresh ones.

use std::sync::Arc;

use farfield_engine::{Camera, Engine, Error, Settings, Technique, View};
use glam::{DQuat, DVec3};

use crate::culling::turned;
use crate::equal::Pairs;
use crate::shadows::PAINT;
use crate::verifier::without;
use crate::{Check, Finding, Verifier, test_scene};

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let mut settings = verifier.settings.clone();
    if [Technique::Shadows, Technique::ShadowCache].iter().any(|&one| settings.off.contains(one)) {
        return Ok(Finding::skipped(Check::ShadowCache, "it is switched off by --off"));
    } else if !settings.draw.draws_quads() {
        return Ok(Finding::skipped(Check::ShadowCache, "the ray marcher has no shadow maps"));
    }
    settings.view = View::Shaded;
    let mut walk = Walk::new(verifier.engine(settings.clone(), &[], &verifier.camera)?);
    walk.around(verifier.camera)?;
    let in_world = walk.pairs.compared();

    // The test scene can always be edited, and always has shadows.
    (settings.size, settings.sun, settings.lod_pixels) = (test_scene::SIZE, test_scene::SUN, 0.0);
    (settings.distance_blocks, settings.shadow_blocks) = (256.0, 256.0);
    let (whole, camera) = (PAINT.on(&test_scene::source()), test_scene::camera());
    let engine = Engine::new(&verifier.gpu, &verifier.pool, Arc::clone(&whole), settings)?;
    let mut walk = Walk { engine, ..walk };
    walk.around(camera)?;
    // Walk low across the yard, further than the first cascade is wide, so that its tiles are
    // reused.
    let low = |n: i32| {
        let (x, z) = (14.0 * f64::from(n % 4) - 20.0, 16.0 - 11.0 * f64::from(n / 4));
        Camera { eye: DVec3::new(x, 5.5, z), ..camera }
    };
    (0..11).try_for_each(|n| walk.engine.draw(&low(n)))?;
    walk.compare(&low(11), "a walk")?;
    walk.compare(&camera, "the way back")?;
    let (roofless, changed) = test_scene::without_roof();
    for (source, change) in
        [(PAINT.on(&roofless), "blocks were removed"), (whole, "blocks were added")]
    {
        walk.engine.set_source(source, changed);
        walk.compare(&camera, change)?;
    }
    let finding = walk.pairs.finding();
    let reason = (in_world == 0).then(|| "nothing is in view".into());
    Ok(Finding { compared_in_test_scene: finding.compared - in_world, reason, ..finding })
}

struct Walk {
    engine: Engine,
    pairs: Pairs,
}

impl Walk {
    fn new(engine: Engine) -> Self {
        Self { engine, pairs: Pairs::new(Check::ShadowCache, View::Shaded) }
    }

    /// Compares pictures after moves, a teleport, and changes of level and of the sun. Ends at
    /// `start`.
    fn around(&mut self, start: Camera) -> Result<(), Error> {
        let moved = |by: DVec3| Camera { eye: start.eye + by, ..start };
        self.engine.settle(&start, |_| {})?;
        self.engine.draw(&start)?;
        self.engine.draw(&turned(moved(DVec3::new(2.3, 0.4, -3.1)), 0.1))?;
        self.compare(&turned(moved(DVec3::new(-6.2, 1.5, -7.7)), -0.5), "moves and turns")?;
        self.compare(&moved(DVec3::new(70.0, 30.0, 90.0)), "a teleport")?;
        self.compare(&start, "the way back")?;
        self.change(|settings| settings.lod_pixels *= 1.7)?;
        self.compare(&start, "changes of level")?;
        self.change(|settings| settings.sun = DQuat::from_rotation_y(0.3) * settings.sun)?;
        self.compare(&start, "a change of the sun")
    }

    fn change(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        let mut settings = self.engine.settings().clone();
        change(&mut settings);
        self.engine.set_settings(settings)
    }

    fn compare(&mut self, camera: &Camera, change: &str) -> Result<(), Error> {
        self.engine.settle(camera, |_| {})?;
        let (kept, settings) = (self.engine.snapshot(camera)?.0, self.engine.settings().clone());
        self.engine.set_settings(without(settings.clone(), &[Technique::ShadowCache]))?;
        self.pairs.compare(&kept, &self.engine.snapshot(camera)?.0, &format!("after {change}"));
        self.engine.set_settings(settings)
    }
}
