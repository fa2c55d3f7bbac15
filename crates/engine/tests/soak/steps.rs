//! What happens in a step.

use std::sync::Arc;
use std::time::Duration;

use farfield_engine::*;
use farfield_options::Named;
use farfield_storage::{BlockBox, BlockPos, MaterialId};
use farfield_view::RayCaster;
use farfield_world::Edited;
use glam::DVec3;

use crate::Soak;

/// No leg's second half asks for more detail than this.
pub(crate) const FINEST_PIXELS: f64 = 1.0;
pub(crate) const FARTHEST_BLOCKS: f64 = 2048.0;
/// Above every world, where nothing is in view.
pub(crate) const SKY: DVec3 = DVec3::new(0.0, 1e8, 0.0);

/// The ground under `home`, at the origin, near each of those, and near the end of the world.
pub(crate) fn sites(world: &Edited, home: DVec3) -> Vec<DVec3> {
    let mut caster = RayCaster::new(world);
    let places = [home, home + 150.0, DVec3::ZERO, DVec3::splat(-900.0), DVec3::splat(-1e9)];
    let ground = |place: DVec3| {
        let hit = caster.cast(place.with_y(6000.0), DVec3::NEG_Y, 2e4).expect("there is ground");
        place.with_y(6000.0 - hit.distance_blocks)
    };
    places.map(ground).into()
}

impl Soak {
    /// The first half may ask for anything. The second keeps to what the budget holds, and to one
    /// view radius: a view that shrinks rightly keeps the coarse nodes of the larger one.
    pub(crate) fn leg(&mut self, steps: u64) {
        self.teleport();
        (0..steps / 2).for_each(|_| self.step(true));
        // The budget is met at least once in every leg, with edits and flight to follow.
        self.change(|s| (s.mesher, s.lod_pixels) = (MesherChoice::Naive, FINEST_PIXELS));
        self.tally.squeezes += match self.engine.settle(&self.camera, |_| {}) {
            // Within rock, the naive mesher's coarsest nodes alone can outgrow the budget.
            Err(Error::Uncovered) => 1,
            settled => u64::from(settled.unwrap().lod_pixels_achieved > FINEST_PIXELS),
        };
        (0..steps / 50).for_each(|_| self.step(true));

        self.camera.eye = SKY;
        self.change(|s| (s.mesher, s.lod_pixels) = (MesherChoice::Greedy, 2.0));
        self.settle();
        self.teleport();
        (steps / 2 + steps / 50..steps).for_each(|_| self.step(false));
    }

    fn step(&mut self, is_wild: bool) {
        match self.rng.u32(..1000) {
            0..8 => self.teleport(),
            8..28 => self.change_a_setting(is_wild),
            28..128 => self.edit(),
            128..140 => self.about_face(),
            _ => self.fly(),
        }
        if self.rng.u32(..100) == 0 {
            self.engine.draw(&self.camera).unwrap();
            self.tally.frames += 1;
        } else {
            self.engine.preload(&self.camera, Duration::from_micros(20)).unwrap();
        }
        while self.engine.take_finished().is_some() {}
        self.tally.unsettled += u64::from(self.engine.residency().pending_nodes > 0);
    }

    /// A point of a cube around the origin.
    fn offset(&mut self, reach: f64) -> DVec3 {
        DVec3::from([(); 3].map(|()| reach * (2.0 * self.rng.f64() - 1.0)))
    }

    /// The eye swings about the site as if on a spring, through the ground too.
    fn fly(&mut self) {
        self.velocity = 0.98 * self.velocity + self.offset(1.0);
        self.velocity += 0.002 * (self.site - self.camera.eye);
        self.camera.eye += self.velocity;
        self.camera.forward = self.velocity.normalize_or(DVec3::X);
    }

    fn about_face(&mut self) {
        (self.camera.forward, self.velocity) = (-self.camera.forward, -self.velocity);
    }

    fn teleport(&mut self) {
        self.site = self.sites[self.rng.usize(..self.sites.len())];
        self.camera.eye = self.site + self.offset(100.0);
        self.tally.teleports += 1;
    }

    fn edit(&mut self) {
        let centre = self.site + self.offset(20.0) * DVec3::new(1.0, 0.4, 1.0);
        let block = BlockPos::containing(centre);
        let built = self.world.building_blocks().get(self.rng.usize(..18)).copied();
        let material = built.unwrap_or(MaterialId::AIR);
        let changed = match self.rng.u32(..10) {
            0 => self.world.fill_sphere(centre, 1.0 + 4.0 * self.rng.f64(), material).unwrap(),
            1 => {
                let end = BlockPos(block.0 + self.offset(8.0).abs().as_i64vec3() + 1);
                self.world.fill_box(BlockBox::new(block, end), material).unwrap()
            }
            _ => self.world.set_block(block, material),
        };
        self.engine.set_source(Arc::new(self.world.clone()), changed.bounds);
        self.tally.edits += 1;
    }

    fn change_a_setting(&mut self, is_wild: bool) {
        let mut rng = self.rng.fork();
        fn any<T: Named>(rng: &mut fastrand::Rng) -> T {
            rng.choice(T::ALL).unwrap().1
        }
        let gpu = Arc::clone(&self.gpu);
        self.change(|settings| match rng.u32(..8) {
            0 if is_wild => settings.mesher = any(&mut rng),
            0 => {
                settings.mesher = rng.choice([MesherChoice::Greedy, MesherChoice::Compute]).unwrap()
            }
            1 if is_wild => {
                // The comparison shrinks the view by a fifth, which must not pass a power of two:
                // the coarsest level would change, and with it what is held out of sight.
                let power = FARTHEST_BLOCKS / f64::from(1 << rng.u32(..6));
                settings.distance_blocks = power * (0.63 + 0.37 * rng.f64());
            }
            1 | 2 => settings.lod_pixels = FINEST_PIXELS + 3.0 * rng.f64(),
            3 => settings.size = [rng.u32(24..=64), rng.u32(24..=48)],
            4 => settings.off = (0..rng.u32(..4)).map(|_| any::<Technique>(&mut rng)).collect(),
            5 => settings.view = any(&mut rng),
            6 => {
                settings.draw = Some(any::<DrawMode>(&mut rng))
                    .filter(|draw| draw.check(gpu.adapter()).is_ok())
                    .unwrap_or_default()
            }
            _ => settings.sun = DVec3::new(rng.f64() - 0.5, rng.f64() + 0.1, rng.f64() - 0.5),
        });
        self.tally.settings += 1;
    }
}
