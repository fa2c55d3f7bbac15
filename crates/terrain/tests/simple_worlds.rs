//! The plain and the stress volumes hold what their formulas say.

use farfield_storage::{CellPos, Class, Facing, Fill, NodeKey, VoxelSource, occupied_nodes};
use farfield_terrain::{builtin, hills};
use glam::IVec3;

fn cells_and_faces(world: &dyn VoxelSource) -> (usize, usize) {
    let (mut cells, mut faces) = (0, 0);
    for node in occupied_nodes(world, world.bounds().unwrap()).map(|key| world.node(key)) {
        for cell in CellPos::all().filter(|&cell| node.chunk.class(cell).is_some()) {
            let open = |side: &&Facing| node.class(cell.to_ivec3() + side.normal()).is_none();
            cells += 1;
            faces += Facing::ALL.iter().filter(open).count();
        }
    }
    (cells, faces)
}

#[test]
fn volumes_have_their_known_cells_and_faces() {
    let count = |name| cells_and_faces(&*builtin(name, 0, false).unwrap());
    assert_eq!(cells_and_faces(&hills()), (1_947_170, 198_338));
    assert_eq!(count("caves"), (2_709_182, 444_970));
    assert_eq!(count("sphere"), (1_809_664, 271_488));
    assert_eq!(count("checker"), (248 * 31 * 248, 6 * 248 * 31 * 248));
}

#[test]
fn random_is_half_full_of_four_materials_and_follows_its_seed() {
    let key = NodeKey::new(0, IVec3::X);
    let [a, again, b] = [1, 1, 2].map(|seed| builtin("random", seed, false).unwrap().node(key));
    assert!(a == again && a != b);
    assert_eq!(a.chunk.materials_of(Class::Opaque).len(), 4);
    assert!(a.chunk.occupancy(key).0.abs_diff(16_384) < 400);
}

#[test]
fn flat_is_grass_at_y_0_on_every_level() {
    let world = builtin("flat", 0, false).unwrap();
    let named = |name| world.materials().find(name).unwrap();
    for level in 0..=NodeKey::MAX_LEVEL {
        let keys = [0, -1, -2].map(|y| NodeKey::new(level, IVec3::new(-3, y, 7)));
        assert_eq!(keys.map(|key| world.fill(key)), [Fill::Air, Fill::Mixed, Fill::Solid]);
        let node = world.node(keys[1]);
        assert!(node.chunk.is_all(Class::Opaque));
        let second = if level < 2 { "dirt" } else { "stone" };
        let column = [31, 30, 27].map(|y| node.chunk.material(CellPos::new(5, y, 9)));
        assert_eq!(column, ["grass", second, "stone"].map(named));
        assert_eq!(node.class(IVec3::new(5, 32, 9)), None);
        assert_eq!(node.class(IVec3::new(-1, 31, 9)), Some(Class::Opaque));
    }
}
