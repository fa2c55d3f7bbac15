//! Packing, aprons and coarse levels, against cell-by-cell answers.

use std::sync::Arc;

use farfield_storage::*;
use fastrand::Rng;
use glam::{I64Vec3, IVec3};

/// `count` materials, whose classes take turns.
fn materials(count: usize) -> MaterialTable {
    let mut table = MaterialTable::default();
    for n in 0..count {
        table.add(Material::new(format!("m{n}"), Class::ALL[n % 4], Srgb::default())).unwrap();
    }
    table
}

const ROCK: MaterialId = MaterialId(1);
const WATER: MaterialId = MaterialId(4);
const GRASS: MaterialId = MaterialId(5);

fn cube(min: i64, max: i64) -> BlockBox {
    BlockBox::new(BlockPos(I64Vec3::splat(min)), BlockPos(I64Vec3::splat(max)))
}

fn material_at(source: &dyn VoxelSource, block: BlockPos, level: u8) -> MaterialId {
    let (key, cell) = block.locate(level);
    source.node(key).chunk.material(cell)
}

#[test]
fn blocks_locate_at_every_level_out_to_the_limit() {
    for x in [-BlockPos::LIMIT, -33, -32, -1, 0, 31, 32, BlockPos::LIMIT] {
        for level in 0..=NodeKey::MAX_LEVEL {
            let block = BlockPos::new(x, -x, x / 3);
            let (key, cell) = block.locate(level);
            let within = block.0 - key.block_of(cell).0;
            assert!(within.min_element() >= 0 && within.max_element() < key.cell_blocks());
            assert!(key.blocks().contains(block));
            assert!(key.parent().children().contains(&key));
        }
    }
}

#[test]
fn packing_keeps_every_cell_at_every_palette_size() {
    let mut rng = Rng::with_seed(1);
    let table = materials(65_535);
    for highest in [0, 1, 2, 5, 16, 17, 647, 65_535] {
        for lowest in [0, highest.min(1)] {
            let cells = Cells::from_fn(|_| MaterialId(rng.u16(lowest..=highest)));
            let chunk = Chunk::pack(&cells, &table, 0);
            assert!(chunk.cells() == cells);
            let masks = Class::ALL.map(|class| {
                let mut mask = Plane::EMPTY;
                chunk.write_mask(class, &mut mask);
                mask
            });
            for cell in CellPos::all() {
                let class = table.class(cells[cell], 0);
                assert_eq!((chunk.material(cell), chunk.class(cell)), (cells[cell], class));
                assert_eq!(
                    Class::ALL.map(|c| Some(c) == class),
                    masks.each_ref().map(|m| m.get(cell))
                );
            }
        }
    }
}

#[test]
fn a_uniform_chunk_is_sixteen_bytes_and_two_materials_one_plane() {
    let table = materials(1);
    assert_eq!(Chunk::pack(&Cells::filled(ROCK), &table, 0).bytes(), 16);
    let ground = Cells::from_fn(|cell| MaterialId(u16::from(cell.xyz()[1] < 9)));
    assert!(Chunk::pack(&ground, &table, 0).bytes() < 5 * 1024);
}

#[test]
fn the_table_refuses_one_material_too_many() {
    let extra = Material::new("extra", Class::Opaque, Srgb::default());
    assert!(materials(65_535).add(extra).is_err());
}

#[test]
fn gathered_and_painted_nodes_match_the_cells() {
    let mut rng = Rng::with_seed(2);
    let table = materials(9);
    let cells: Vec<_> = (0..34 * 34 * 34).map(|_| MaterialId(rng.u16(0..10))).collect();
    let at = |p: IVec3| cells[((p.x + 1) + 34 * (p.y + 1) + 34 * 34 * (p.z + 1)) as usize];
    let expected = Node {
        chunk: Chunk::pack(&Cells::from_fn(|cell| at(cell.to_ivec3())), &table, 0),
        apron: Apron::from_fn(|p| table.class(at(p), 0)),
    };

    let mut builder = WorldBuilder::default();
    builder.fill(cube(-33, 1), |block| at(block.0.as_ivec3() + 32));
    let world = builder.finish(table.clone());
    assert!(world.node(NodeKey::new(0, IVec3::NEG_ONE)) == expected);

    let mut painter = ColumnPainter::new(&table, 0);
    for p in (0..34 * 34 * 34).map(|n| IVec3::new(n % 34, n / 34 % 34, n / (34 * 34))) {
        if at(p - 1) != MaterialId::AIR {
            let (brush, late) = (painter.brush(at(p - 1)), painter.brush(ROCK));
            let bits = ColumnPainter::run(i64::from(p.y - 1)..i64::from(p.y));
            painter.paint(brush, p.x as usize, p.z as usize, bits);
            painter.paint(late, p.x as usize, p.z as usize, bits);
        }
    }
    assert!(painter.finish() == expected);
}

#[test]
fn floods_coats_and_masks_paint_what_single_columns_do() {
    let (mut rng, table, floor) = (Rng::with_seed(3), materials(9), -64);
    let [low, high, sea] =
        [(); 3].map(|()| [(); 34].map(|()| [(); 34].map(|()| rng.i16(-70..-25))));
    let choices = [(); 32].map(|()| [(); 32].map(|()| rng.u32(0..2)));
    let hollows = [(); 34].map(|()| [(); 34].map(|()| rng.u64(..) & rng.u64(..)));
    let (coats, columns) = ([GRASS, MaterialId(9)], (0..34 * 34).map(|n| (n / 34, n % 34)));

    let mut single = ColumnPainter::new(&table, 0);
    for (x, z) in columns.clone() {
        let below = |tops: &[[i16; 34]; 34]| ColumnPainter::run(-1..i64::from(tops[x][z]) - floor);
        let coat = coats[choices[x.clamp(1, 32) - 1][z.clamp(1, 32) - 1] as usize];
        let ground =
            [(ROCK, &low), (coat, &high)].map(|(id, tops)| (id, below(tops) & !hollows[x][z]));
        for (material, bits) in ground.into_iter().chain([(WATER, below(&sea))]) {
            let brush = single.brush(material);
            single.paint(brush, x, z, bits);
        }
    }
    let expected = single.finish();
    for path in farfield_simd::CpuPath::all() {
        let mut painter = ColumnPainter::new(&table, 0);
        let [rock, water] = [ROCK, WATER].map(|material| painter.brush(material));
        let node = path.scope(|| {
            columns.clone().for_each(|(x, z)| painter.toggle_mask(x, z, hollows[x][z]));
            painter.flood(rock, &low, floor as i32);
            painter.coat(&coats, &choices, &high, floor as i32);
            columns.clone().for_each(|(x, z)| painter.toggle_mask(x, z, hollows[x][z]));
            painter.flood(water, &sea, floor as i32);
            painter.finish()
        });
        assert!(node == expected, "{path}");
    }
}

#[test]
fn coarse_levels_keep_the_surface_and_the_shallows() {
    // The last height leaves the grass alone in a chunk above, too thin to keep.
    for top in [-7, 0, 13, 32] {
        let mut builder = WorldBuilder::default();
        builder.fill(cube(-64, 64), |BlockPos(p)| match p.y {
            y if y == top && (p.x + p.z) % 2 == 0 => GRASS,
            y if y == top - 1 => {
                if (p.x + p.z) % 2 == 0 {
                    ROCK
                } else {
                    GRASS
                }
            }
            y if y < top => ROCK,
            _ => MaterialId::AIR,
        });
        let world = builder.finish(materials(9));
        for level in 1..=4 {
            let column =
                (-64..64).rev().map(|y| (y, material_at(&world, BlockPos::new(-5, y, 9), level)));
            let (y, material) = column.into_iter().find(|(_, id)| *id != MaterialId::AIR).unwrap();
            assert_eq!(material, GRASS, "top {top}, level {level}");
            assert!((y - top).abs() <= 1 << level, "top {top}, level {level}: {y}");
        }
    }
    let mut builder = WorldBuilder::default();
    builder.fill(cube(-16, 0), |BlockPos(p)| if p.y == -1 { WATER } else { ROCK });
    let shallows = builder.finish(materials(9));
    let coarse = shallows.materials().get(material_at(&shallows, BlockPos::new(-1, -1, -1), 3));
    assert_eq!(coarse.unwrap().surface.unwrap().liquid, WATER);
}

#[test]
fn only_buried_nodes_are_solid_and_a_crop_uncovers_them() {
    let mut builder = WorldBuilder::default();
    builder.fill(cube(-32, 64), |_| ROCK);
    let world = Arc::new(builder.finish(materials(1)));
    let middle = NodeKey::new(0, IVec3::ZERO);
    let fills = [0, 1, 2].map(|x| world.fill(middle.offset(IVec3::X * x)));
    assert_eq!(fills, [Fill::Solid, Fill::Mixed, Fill::Air]);

    let keep = cube(-3, 32);
    let cropped = Cropped::new(world, keep);
    assert_eq!(cropped.fill(middle), Fill::Mixed);
    let mut builder = WorldBuilder::default();
    builder.fill(keep, |_| ROCK);
    let expected = builder.finish(materials(1));
    let keys: Vec<_> = occupied_nodes(&cropped, keep).collect();
    assert_eq!(keys.len(), 8);
    assert!(keys.iter().all(|&key| cropped.node(key) == expected.node(key)));
}
