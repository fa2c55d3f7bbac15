//! Minecraft worlds: every era and storage form, folders, and what blocks become.

mod common;

use common::anvil::*;
use common::{assert_refused, assert_warns, figures, material_at, open, open_bytes, options, pool};
use farfield_import::{Dimension, ImportError, Imported};
use farfield_storage::{BlockBox, BlockPos, Class, occupied_nodes};
use fastnbt::{ByteArray, Value, nbt};

const STONE: &str = "minecraft:stone";

fn open_chunk(chunk: &Value) -> Result<Imported, ImportError> {
    open_bytes("r.0.0.mca", &region([0, 0], chunk), &options(|_| {}))
}

fn name_at(world: &Imported, block: [i64; 3]) -> &str {
    material_at(world, block).map_or("air", |found| found.name.trim_start_matches("minecraft:"))
}

#[test]
fn new_palette_forms_are_read_and_unknown_ones_refused() {
    let with = |palette| chunk([0, 0], vec![section(0, palette, |n| n % 2)]);
    for palette in [
        nbt!([STONE, "minecraft:dirt"]),
        nbt!([{ "": STONE }, { "id": "minecraft:dirt", "properties": { "axis": "y" } }]),
    ] {
        let world = open_chunk(&with(palette)).unwrap();
        assert_eq!([0, 1].map(|x| name_at(&world, [x, 0, 0])), ["stone", "dirt"]);
    }
    for unknown in [
        with(nbt!([{ "block": STONE }, { "block": "minecraft:dirt" }])),
        with(nbt!([1, 2])),
        chunk([0, 0], vec![nbt!({ "Y": 0, "biomes": {}, "voxels": { "palette": [STONE] } })]),
        nbt!({ "xPos": 0, "zPos": 0, "Status": "full", "slices": [] }),
    ] {
        assert_refused(open_chunk(&unknown), &["r.0.0.mca", "chunk (0, 0)", "unknown form"]);
    }
}

#[test]
fn lz4_chunks_are_read_and_checked() {
    let mut stored = compress(LZ4, &bytes(&floor([0, 0], STONE)));
    let read =
        |stored| open_bytes("r.0.0.mca", &region_of(&[([0, 0], LZ4, stored)]), &options(|_| {}));
    assert_eq!(figures(&read(stored.clone()).unwrap()).voxels, 256);
    stored[17] ^= 1;
    assert_refused(read(stored), &["LZ4", "checksum"]);
}

#[test]
fn an_empty_region_does_not_stop_the_run() {
    let world = tempfile::tempdir().unwrap();
    write(&world.path().join("region/r.-1.0.mca"), &[]);
    write(&world.path().join("region/r.1.0.mca"), &region_of(&[]));
    assert_warns(&open(world.path(), &options(|_| {})).unwrap(), &["no blocks"]);
    write(&world.path().join("region/r.0.0.mca"), &region([0, 0], &floor([0, 0], STONE)));
    let opened = open(world.path(), &options(|_| {})).unwrap();
    assert_eq!((figures(&opened).voxels, opened.warnings), (256, vec![]));
}

#[test]
fn the_last_chunk_need_not_be_padded() {
    for last in [GZIP, ZLIB, RAW, LZ4] {
        let stored = |x, scheme| compress(scheme, &bytes(&floor([x, -1], STONE)));
        let file = region_of(&[([5, -1], ZLIB + 128, vec![]), ([6, -1], last, stored(6, last))]);
        assert_ne!(file.len() % 4096, 0);
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("r.0.-1.mca"), &file);
        assert_refused(open(folder.path(), &options(|_| {})), &["c.5.-1.mcc"]);
        write(&folder.path().join("c.5.-1.mcc"), &stored(5, ZLIB));
        assert_eq!(figures(&open(folder.path(), &options(|_| {})).unwrap()).voxels, 512);
    }
}

#[test]
fn indices_span_words_until_data_version_2529() {
    for (kinds, bits) in [(17, 5), (33, 6), (100, 7), (600, 10)] {
        let names: Vec<_> = (0..kinds).map(|n| format!("test:{n}")).collect();
        let index = |n| n * 7 % kinds;
        let old = |version: i32, padded| {
            let section = nbt!({ "Y": 1_i8, "Palette": palette(&names), "BlockStates": words(bits, padded, index) });
            let level = nbt!({ "xPos": 0, "zPos": 0, "Status": "full", "Sections": [section] });
            open_chunk(&nbt!({ "DataVersion": version, "Level": level }))
        };
        for (version, padded) in [(2528, false), (2529, true)] {
            let world = old(version, padded).unwrap();
            for n in 0..4096 {
                let block = [n % 16, 16 + n / 256, n / 16 % 16].map(|c| c as i64);
                assert_eq!(name_at(&world, block), names[index(n)]);
            }
            assert_refused(old(version, !padded), &["words of blocks"]);
        }
    }
}

#[test]
fn each_dimension_is_found_in_both_layouts() {
    let newer =
        ["overworld", "the_nether", "the_end"].map(|name| format!("dimensions/minecraft/{name}"));
    let grounds = [("overworld", "dirt"), ("nether", "netherrack"), ("end", "end_stone")];
    let not_terrain = region([0, 0], &nbt!({ "DataVersion": 3953, "Sections": {} }));
    for layout in [[".", "DIM-1", "DIM1"].map(String::from), newer] {
        let world = tempfile::tempdir().unwrap();
        for (folder, (name, ground)) in layout.iter().zip(grounds) {
            let dimension = Dimension::parse(name).unwrap();
            assert_eq!(dimension.to_string(), name);
            let (folder, asked) = (world.path().join(folder), options(|o| o.dimension = dimension));
            let missing = if name == "overworld" { "no Minecraft regions" } else { "has no" };
            assert_refused(open(world.path(), &asked), &[missing]);
            write(&folder.join("region/r.0.0.mca"), &region([0, 0], &floor([0, 0], ground)));
            for other in ["poi", "entities"] {
                write(&folder.join(other).join("r.0.0.mca"), &not_terrain);
                assert_refused(open(&folder.join(other), &options(|_| {})), &["not terrain"]);
            }
        }
        for (folder, (name, ground)) in layout.iter().zip(grounds) {
            let folder = world.path().join(folder);
            let asked = options(|o| o.dimension = Dimension::parse(name).unwrap());
            for path in
                [world.path(), &folder, &folder.join("region"), &folder.join("region/r.0.0.mca")]
            {
                assert_eq!(name_at(&open(path, &asked).unwrap(), [0, 0, 0]), ground);
            }
        }
        let (overworld, end) = (world.path().join(&layout[0]), Dimension::End);
        let mistaken = open(&overworld.join("region"), &options(|o| o.dimension = end));
        assert_refused(mistaken, &["--dimension end", "world folder"]);
    }
    assert!(Dimension::parse("moon").is_err());
}

#[test]
fn numbered_blocks_get_todays_names() {
    let array = |start: &[u8], length| {
        let bytes = (0..length).map(|n| start.get(n).map_or(0, |&byte| byte as i8));
        Value::ByteArray(ByteArray::new(bytes.collect()))
    };
    let section = nbt!({
        "Y": 0_i8,
        "Blocks": array(&[1, 35, 17, 159, 1], 4096),
        "Data": array(&[0xe3, 0x46], 2048),
        "Add": array(&[0, 0, 2], 2048),
    });
    let level = nbt!({ "xPos": 0, "zPos": 0, "TerrainPopulated": 0_i8, "Sections": [section] });
    let file = region([0, 0], &nbt!({ "Level": level }));
    let world = open_bytes("r.0.0.mca", &file, &options(|_| {})).unwrap();
    let names = [0, 1, 2, 3, 4, 5].map(|x| name_at(&world, [x, 0, 0]));
    assert_eq!(names, ["diorite", "red_wool", "birch_log", "yellow_terracotta", "id:513", "air"]);
    let finished = open_bytes("r.0.0.mca", &file, &options(|o| o.finished_only = true)).unwrap();
    assert_eq!(figures(&finished).voxels, 0);
    assert_warns(&finished, &["1 unfinished chunk"]);
}

#[test]
fn blocks_get_classes_and_small_ones_are_left_out() {
    let cases = [
        ("water", "water", Some(Class::Liquid)),
        ("lava", "lava", Some(Class::Opaque)),
        ("ice", "ice", Some(Class::Glass)),
        ("lime_stained_glass", "lime_stained_glass", Some(Class::Glass)),
        ("oak_leaves", "oak_leaves", Some(Class::Cutout)),
        ("kelp", "water", Some(Class::Liquid)),
        ("torch", "air", None),
        ("cave_air", "air", None),
        ("mod:ruby", "mod:ruby", Some(Class::Opaque)),
        ("ladder", "water", Some(Class::Liquid)),
    ];
    let entry = |name| nbt!({ "Name": name, "Properties": { "waterlogged": (name == "ladder").to_string() } });
    let entries = Value::List(cases.iter().map(|case| entry(case.0)).collect());
    let file =
        region([0, 0], &chunk([0, 0], vec![section(0, entries, |n| if n < 10 { n } else { 7 })]));
    let [world, solid] = [false, true]
        .map(|solid| open_bytes("r.0.0.mca", &file, &options(|o| o.solid = solid)).unwrap());
    for (x, (given, name, class)) in (0..).zip(cases) {
        assert_eq!(name_at(&world, [x, 0, 0]), name);
        assert_eq!(material_at(&world, [x, 0, 0]).map(|found| found.class), class);
        assert_eq!(name_at(&solid, [x, 0, 0]), given.trim_start_matches("cave_"));
    }
    assert!(solid.source.materials().iter().all(|(_, found)| found.class == Class::Opaque));
    assert_warns(&world, &["left out", "3 blocks of 3 kinds", "torch"]);
    assert_warns(&world, &["unknown", "1 block of 1 kind (mod:ruby)"]);
    assert_eq!(solid.warnings.len(), 1);
    let elsewhere = open_chunk(&floor([0, 0], "mod:ruby")).unwrap();
    assert_eq!(material_at(&elsewhere, [0, 0, 0]), material_at(&world, [8, 0, 0]));
}

#[test]
fn a_snow_layer_whitens_the_ground_even_across_nodes() {
    let ground = section(-1, palette(&["grass_block", "oak_leaves"]), |n| usize::from(n % 16 == 1));
    let snow = section(0, palette(&["air", "snow"]), |n| usize::from(n < 2));
    let world = open_chunk(&chunk([0, 0], vec![ground, snow])).unwrap();
    let names =
        [[0, 0], [0, -1], [0, -2], [1, -1], [2, -1]].map(|[x, y]| name_at(&world, [x, y, 0]));
    assert_eq!(names, ["air", "snow_block", "grass_block", "oak_leaves", "grass_block"]);
}

/// A floor over a region's worth of chunks, each of a block of its own.
fn patchwork(first_x: i32) -> Vec<u8> {
    let chunks = (0..1024).step_by(3).map(|n| {
        let position = [first_x + n % 32, n / 32];
        (position, RAW, bytes(&floor(position, &format!("test:{}", n * 37 % 1024))))
    });
    region_of(&chunks.collect::<Vec<_>>())
}

#[test]
fn ids_and_chunks_do_not_depend_on_the_workers() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("r.0.0.mca"), &patchwork(0));
    let read = |threads| {
        let mut steps = Vec::new();
        let mut progress = |done, total| steps.push((done, total));
        let world =
            farfield_import::open(folder.path(), &options(|_| {}), &pool(threads), &mut progress);
        assert!(steps.is_sorted() && steps.len() > 2 && steps.last() == Some(&(256, 256)));
        let source = world.unwrap().source;
        let names: Vec<_> =
            source.materials().iter().map(|(_, found)| found.name.clone()).collect();
        let keys = occupied_nodes(&*source, source.bounds().unwrap());
        (names, keys.map(|key| source.node(key)).collect::<Vec<_>>())
    };
    let alone = read(1);
    assert_eq!((alone.0.len(), alone.1.len()), (342 + 4096, 256), "with the blends");
    assert!(alone == read(2) && alone == read(7));
}

#[test]
fn a_region_hint_keeps_what_it_touches_and_skips_the_rest() {
    let keep = BlockBox::new(BlockPos::new(-33, 0, 31), BlockPos::new(-31, 1, 33));
    let [whole, part] = [None, Some(keep)].map(|region| {
        open_bytes("r.-1.0.mca", &patchwork(-32), &options(|o| o.region = region)).unwrap()
    });
    for (x, z) in (-64..0).flat_map(|x| (0..64).map(move |z| (x, z))) {
        assert_eq!(name_at(&part, [x, 0, z]), name_at(&whole, [x, 0, z]));
    }
    assert!((256..=16 * 256).contains(&figures(&part).voxels));
}

#[test]
fn a_renamed_region_stays_where_its_chunks_say() {
    let file = region([-33, 70], &floor([-33, 70], STONE));
    for name in ["r.0.0.mca", "моя карта 世界.MCA", "r.-2.2.mca.bak"] {
        let world = open_bytes(name, &file, &options(|_| {})).unwrap();
        assert_eq!(figures(&world).bounds.min, BlockPos::new(-528, 0, 1120));
    }
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("r.-2.2.mca"), &file);
    write(&folder.path().join("a copy.mca"), &region([-33, 70], &floor([-33, 70], "dirt")));
    let world = open(folder.path(), &options(|_| {})).unwrap();
    assert_eq!(name_at(&world, [-528, 0, 1120]), "stone");
    assert_warns(&world, &["a copy.mca", "same ground"]);
}

#[test]
fn damaged_chunks_are_refused_or_listed() {
    let good = bytes(&floor([1, 0], STONE));
    let nested = [vec![10, 0, 0], [10, 0, 0].repeat(100_000)].concat();
    let sections = |sections| bytes(&chunk([1, 0], sections));
    let any = || section(0, palette(&["air", STONE]), |_| 1);
    for (scheme, stored, cause) in [
        (ZLIB, compress(ZLIB, &good)[..40].to_vec(), "corrupt zlib"),
        (GZIP, compress(ZLIB, &good), "corrupt gzip"),
        (ZLIB, compress(ZLIB, &vec![0; 65 << 20]), "limit of 64 MiB"),
        (127, good.clone(), "compression 127"),
        (RAW, good[..100].to_vec(), "cut short"),
        (RAW, nested, "nested more than 512"),
        (RAW, vec![10, 0, 0, 9, 0, 0, 0, 0, 0, 0, 1, 0], "tag 0"),
        (RAW, bytes(&floor([2, 0], STONE)), "belongs at (2, 0)"),
        (RAW, bytes(&floor([i32::MIN + 1, 0], STONE)), "2^30"),
        (RAW, sections(vec![section(0, palette(&["air", STONE]), |_| 2)]), "not in its palette"),
        (RAW, sections(vec![any(), any()]), "repeated"),
    ] {
        let file =
            region_of(&[([1, 0], scheme, stored), ([3, 0], RAW, bytes(&floor([3, 0], STONE)))]);
        let refused = open_bytes("r.0.0.mca", &file, &options(|_| {}));
        assert_refused(refused, &["r.0.0.mca", "chunk (1, 0)", cause, "--skip-damaged"]);
        let world = open_bytes("r.0.0.mca", &file, &options(|o| o.skip_damaged = true)).unwrap();
        assert_warns(&world, &["r.0.0.mca", "chunk (1, 0)", cause]);
        assert_eq!(figures(&world).voxels, 256);
    }
}

#[test]
fn states_that_are_left_out_are_the_defaults_and_unknown_names_are_guessed() {
    let names =
        ["minecraft:tube_coral", "mod:elm_leaves", "mod:elm_sapling", "mod:lead_glass", "mod:ore"];
    let world =
        open_chunk(&chunk([0, 0], vec![section(0, palette(&names), |n| n % 16 % 5)])).unwrap();
    let classes = [0, 1, 2, 3, 4].map(|x| material_at(&world, [x, 0, 0]).map(|found| found.class));
    assert_eq!(
        classes,
        [Some(Class::Liquid), Some(Class::Cutout), None, Some(Class::Glass), Some(Class::Opaque)]
    );
    assert_warns(&world, &["guessed from their names", "3 kinds"]);
}

#[test]
fn a_chunk_that_an_upgrade_reset_is_finished_and_a_mods_ids_are_named() {
    let Value::Compound(mut upgraded) = floor([0, 0], STONE) else { unreachable!() };
    upgraded.insert("Status".into(), nbt!("minecraft:empty"));
    upgraded.insert("below_zero_retrogen".into(), nbt!({ "target_status": "minecraft:spawn" }));
    let file = region([0, 0], &Value::Compound(upgraded));
    let world = open_bytes("r.0.0.mca", &file, &options(|o| o.finished_only = true)).unwrap();
    assert_eq!(figures(&world).voxels, 256);
    let (blocks, ids) = (ByteArray::new(vec![0; 4096]), fastnbt::IntArray::new(vec![0, 16]));
    let section = nbt!({ "Y": 0_i8, "Blocks": blocks, "Palette": ids });
    assert_refused(
        open_chunk(&nbt!({ "Level": { "xPos": 0, "zPos": 0, "Sections": [section] } })),
        &["mod", "its own way"],
    );
}

#[test]
fn a_zipped_world_opens_in_any_dimension_that_it_has() {
    let [stone, dirt] = [STONE, "minecraft:dirt"].map(|name| region([0, 0], &floor([0, 0], name)));
    let zipped = common::elevation::zip(&[
        ("My World/level.dat", b""),
        ("My World/region/r.0.0.mca", &stone),
        ("My World/dimensions/aether/the_sky/region/r.0.0.mca", &dirt),
        ("__MACOSX/My World/region/._r.0.0.mca", b"?"),
    ]);
    let open = |name: Option<&str>| {
        open_bytes(
            "a.zip",
            &zipped,
            &options(|o| o.dimension = Dimension::parse(name.unwrap_or("overworld")).unwrap()),
        )
    };
    assert_eq!(name_at(&open(None).unwrap(), [0; 3]), "stone");
    assert_eq!(name_at(&open(Some("aether:the_sky")).unwrap(), [0; 3]), "dirt");
    assert_refused(open(Some("aether:hell")), &["a.zip", "overworld or aether:the_sky"]);
}

#[test]
fn biomes_of_every_era_tint_grass_leaves_and_water() {
    let names = ["grass_block", "oak_leaves", "water", "kelp", "stone"];
    let blocks = || section(0, palette(&names), |n| n / 256 % 5);
    // In each form, x from 0, 4, 8 and 12 is plains, swamp, savanna and a biome that no game has.
    let numbers = [1, 6, 35, 99];
    let old = |biomes: Value| {
        let section = nbt!({ "Y": 0_i8, "Palette": palette(&names), "BlockStates": words(4, true, |n| n / 256 % 5) });
        nbt!({ "Level": { "xPos": 0, "zPos": 0, "Status": "full", "Biomes": biomes, "Sections": [section] } })
    };
    let ints = |numbers: Vec<i32>| Value::IntArray(fastnbt::IntArray::new(numbers));
    let Value::Compound(mut named) = blocks() else { unreachable!() };
    let data = fastnbt::LongArray::new(vec![0xe4e4_e4e4_e4e4_e4e4_u64 as i64; 2]);
    let biomes = ["minecraft:plains", "minecraft:swamp", "minecraft:savanna", "mod:moon"];
    named.insert("biomes".into(), nbt!({ "palette": biomes, "data": data }));
    let plain = open_chunk(&chunk([0, 0], vec![blocks()])).unwrap();
    for form in [
        old(Value::ByteArray(ByteArray::new((0..256).map(|n| numbers[n / 4 % 4] as i8).collect()))),
        old(ints((0..256).map(|n| numbers[n / 4 % 4]).collect())),
        old(ints((0..1024).map(|n| numbers[n % 4]).collect())),
        chunk([0, 0], vec![Value::Compound(named)]),
    ] {
        let world = open_chunk(&form).unwrap();
        let colours = |y| [1, 6, 8, 15].map(|x| material_at(&world, [x, y, 9]).unwrap().colour);
        for (y, tints) in [3, 3, 2, 2, 1].into_iter().enumerate() {
            let (found, usual) =
                (colours(y as i64), material_at(&plain, [0, y as i64, 0]).unwrap().colour);
            assert_eq!([found[0], found[3]], [usual; 2]);
            assert_eq!(std::collections::HashSet::from(found).len(), tints, "{}", names[y]);
        }
        let swamp_grass = material_at(&world, [6, 0, 9]).unwrap();
        assert!(swamp_grass.lookup_names().any(|name| name == "grass_block"));
        assert_warns(&world, &["unknown biomes"]);
        let solid = open_bytes("r.0.0.mca", &region([0, 0], &form), &options(|o| o.solid = true));
        assert_eq!(figures(&solid.unwrap()).materials.len(), names.len());
    }
    let unreadable = open_chunk(&old(nbt!("a biome"))).unwrap();
    assert_eq!(material_at(&unreadable, [6, 0, 9]), material_at(&plain, [6, 0, 9]));
}

#[test]
fn a_thin_block_is_kept_only_if_it_holds_something_up() {
    // Each stack runs from y = 14 up, across two sections.
    let stacks = [
        (["stone", "oak_fence", "oak_fence", "white_wool"], true),
        (["stone", "chain", "iron_bars", "oak_slab"], true),
        (["stone", "oak_fence", "oak_fence", "torch"], false),
        (["lantern", "chain", "chain", "stone"], false),
    ];
    let names = [
        "air",
        "stone",
        "oak_fence",
        "white_wool",
        "chain",
        "iron_bars",
        "oak_slab",
        "torch",
        "lantern",
    ];
    let part = |y: i8| {
        section(y, palette(&names), |n| {
            let stack = stacks
                .get(n % 256)
                .and_then(|(stack, _)| stack.get((y as usize * 16 + n / 256).checked_sub(14)?));
            names.iter().position(|name| Some(name) == stack).unwrap_or(0)
        })
    };
    let file = region([0, 0], &chunk([0, 0], vec![part(0), part(1)]));
    for is_plain in [false, true] {
        let world =
            open_bytes("r.0.0.mca", &file, &options(|o| o.plain_blocks = is_plain)).unwrap();
        for (x, (stack, holds)) in (0..).zip(stacks) {
            let wanted = if holds && !is_plain { [stack[1], stack[2]] } else { ["air"; 2] };
            assert_eq!([15, 16].map(|y| name_at(&world, [x, y, 0])), wanted);
        }
        assert_warns(&world, &[if is_plain { "10 blocks" } else { "6 blocks" }]);
    }
}
