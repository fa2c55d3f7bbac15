//! Where the player starts.

use farfield_engine::{Camera, ViewOptions};
use farfield_game::{EYE_BLOCKS, Game, Player};
use farfield_storage::{BlockBox, BlockPos, Class, VoxelSource};
use farfield_view::Bulk;
use farfield_world::{BlockReader, Edited, SavedPlayer};
use glam::{DVec3, I64Vec3};

use crate::Error;

/// A player who falls this far below a bounded world respawns.
const FALL_BLOCKS: f64 = 64.0;
/// The spacing of candidate spawn points, and the clear line of sight that one should have.
const SEARCH_STEP_BLOCKS: i64 = 5;
const CLEAR_BLOCKS: u32 = 40;
/// The heights between which an endless world has its surface.
const ENDLESS_SPAN: [i64; 2] = [-8192, 8192];

/// Creates the game, with the player at `--camera`, or else at the saved position, or else on the
/// surface. `view` is the world's default camera.
pub(super) fn start(
    world: &Edited,
    reader: &mut BlockReader,
    saved: Option<SavedPlayer>,
    options: &ViewOptions,
    view: &Camera,
) -> Result<Game, Error> {
    let (home, has_ground) = home(world, reader, view);
    let level = view.forward.with_y(0.0);
    let (feet, forward, flying) = match (options.camera, saved) {
        (Some(eye), _) => (eye - DVec3::Y * EYE_BLOCKS, view.forward, false),
        (None, Some(saved)) => (saved.feet.into(), saved.forward.into(), saved.flying),
        (None, None) => (home, level, !has_ground),
    };
    let mut blocks = |block| reader.class(world, block);
    let mut player = Player::new(feet, &mut blocks).ok_or_else(|| {
        Error::Usage(format!("there is no room to stand at or above {feet}: give another --camera"))
    })?;
    player.flying = flying;
    let eye = player.feet() + DVec3::Y * EYE_BLOCKS;
    let mut game = Game::new(player, options.look_at.map_or(forward, |target| target - eye));
    game.hotbar_slot = saved.map_or(0, |saved| saved.slot % world.building_blocks().len());
    if let Some(bounds) = world.bounds() {
        game.set_respawn(home, bounds.min.0.y as f64 - FALL_BLOCKS);
    }
    Ok(game)
}

/// Finds a spawn point on top of the world, and whether there is a block under it. The search
/// starts at `view` in an endless world, and at the centre of the bulk in a bounded one. Firm
/// ground with a clear view is preferred to treetops and water.
fn home(world: &Edited, reader: &mut BlockReader, view: &Camera) -> (DVec3, bool) {
    let above = |block: BlockPos| block.0.as_dvec3() + DVec3::new(0.5, 1.0, 0.5);
    let bulk = Bulk::of(world).map(|bulk| bulk.bounds);
    let (middle, [lowest, highest]) = match bulk {
        Some(bounds) => (bounds.centre(), [bounds.min.0.y, bounds.max.0.y]),
        None => (view.eye, ENDLESS_SPAN),
    };
    let top = BlockPos(BlockPos::containing(middle).0.with_y(highest));
    let mut offsets: Vec<_> = (-8..=8).flat_map(|x| (-8..=8).map(move |z| [x, 0, z])).collect();
    offsets.sort_by_key(|[x, _, z]| x * x + z * z);
    let clearing = offsets.into_iter().find_map(|offset| {
        let top = BlockPos(top.0 + I64Vec3::from(offset) * SEARCH_STEP_BLOCKS);
        let ground = reader.surface(world, top, lowest)?;
        let (eye, ahead) = (above(ground) + DVec3::Y * EYE_BLOCKS, view.forward.with_y(0.0));
        let mut class = |block| reader.class(world, block);
        let is_open = |turn| {
            let way = ahead.normalize_or_zero().rotate_y(turn);
            (0..CLEAR_BLOCKS)
                .all(|n| class(BlockPos::containing(eye + way * f64::from(n))).is_none())
        };
        ([-0.4, -0.2, 0.0, 0.2, 0.4].into_iter().all(is_open)
            && class(ground) == Some(Class::Opaque))
        .then_some(ground)
    });
    let ground = clearing.or_else(|| reader.surface(world, top, lowest)).or_else(|| {
        let found = any_block(world, bulk?)?;
        reader.surface(world, BlockPos(found.with_y(highest)), lowest)
    });
    (above(ground.unwrap_or(top)), ground.is_some())
}

/// Finds any block that is not air: the fallback for a world with nothing at its centre.
fn any_block(world: &Edited, bounds: BlockBox) -> Option<I64Vec3> {
    farfield_storage::occupied_nodes(world, bounds).take(1 << 16).find_map(|key| {
        let chunk = Some(world.node(key).chunk).filter(|chunk| chunk.occupancy(key).0 > 0)?;
        let cell = farfield_storage::CellPos::all().find(|cell| chunk.class(*cell).is_some())?;
        Some(key.block_of(cell).0)
    })
}
