//! MagicaVoxel scenes: placement, visibility, colours and refusals.

mod common;

use common::vox::{chunk, dict, file, group, layer, material, model, shape, transform, words};
use common::{assert_refused, assert_warns, figures, material_at, open_bytes, options};
use farfield_import::Imported;
use farfield_storage::{Class, Srgb};
use flate2::{Compress, Compression, FlushCompress};
use glam::{DMat3, DVec3, UVec3};

fn scene(chunks: &[Vec<u8>]) -> Imported {
    open_bytes("scene.vox", &file(chunks), &options(|_| {})).unwrap()
}

fn dot(colour: u8) -> Vec<u8> {
    model([1, 1, 1], &[[0, 0, 0, colour]])
}

/// Every signed permutation matrix, and its code in a file.
fn orientations() -> Vec<(String, DMat3)> {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let with_signs = |columns: [usize; 3], signs: usize| {
        let row = |n: usize| DVec3::AXES[columns[n]] * [1.0, -1.0][signs >> n & 1];
        let code = columns[0] | columns[1] << 2 | signs << 4;
        (code.to_string(), DMat3::from_cols(row(0), row(1), row(2)).transpose())
    };
    orders.iter().flat_map(|&order| (0..8).map(move |signs| with_signs(order, signs))).collect()
}

#[test]
fn all_48_orientations_are_placed_by_the_rule() {
    let voxels = [[0, 0, 0, 1], [2, 0, 0, 2], [0, 3, 0, 3], [0, 0, 4, 4], [1, 2, 3, 5]];
    let (size, all) = (UVec3::new(3, 4, 5), orientations());
    for (n, (inner_code, inner)) in all.iter().enumerate() {
        for (outer_code, outer) in [&all[0], &all[(7 * n + 11) % 48]] {
            let world = scene(&[
                model(size.to_array(), &voxels),
                transform(0, &[], 1, !0, &[&[("_r", outer_code), ("_t", "-31 7 2")]]),
                group(1, &[2]),
                transform(2, &[], 3, 0, &[&[("_r", inner_code), ("_t", "4 -9 30")]]),
                shape(3, 0),
            ]);
            assert_eq!(figures(&world).voxels, 5);
            for [x, y, z, colour] in voxels {
                let centre = DVec3::new(x.into(), y.into(), z.into()) + 0.5 - (size / 2).as_dvec3();
                let in_group = *inner * centre + DVec3::new(4.0, -9.0, 30.0);
                let cell = (*outer * in_group + DVec3::new(-31.0, 7.0, 2.0)).floor().as_i64vec3();
                let found = material_at(&world, [cell.x, cell.z, -1 - cell.y]).map(|m| &m.name);
                assert_eq!(found, Some(&format!("colour {colour}")), "{inner_code} {outer_code}");
            }
        }
    }
}

#[test]
fn a_cell_has_its_exact_palette_colour() {
    let row: Vec<_> = (1..=255).map(|index| [index, 0, 0, index]).collect();
    // The file's first entry is the colour of index 1.
    let colours = (0..=255).flat_map(|entry: u8| [entry, !entry, 7, 255]).collect();
    let world = scene(&[model([256, 1, 1], &row), chunk("RGBA", &[colours])]);
    for index in 1..=255 {
        let material = material_at(&world, [i64::from(index) - 128, 0, -1]).unwrap();
        assert_eq!(material.colour, Srgb([index - 1, !(index - 1), 7]));
        assert_eq!(material.texture, None);
    }
    let default = scene(&[model([256, 1, 1], &row)]);
    for (index, colour) in [(1, 0xffffff), (2, 0xffffcc), (216, 0xee0000), (255, 0x111111)] {
        assert_eq!(material_at(&default, [index - 128, 0, -1]).unwrap().colour, Srgb::hex(colour));
    }
}

#[test]
fn hidden_things_are_dropped_and_later_ones_cover_earlier() {
    // Nodes and layers are out of order, as other programs write them.
    let world = scene(&[
        [dot(1), dot(2), shape(21, 1), shape(20, 0), group(1, &[2, 3, 4, 5])].concat(),
        transform(0, &[], 1, !0, &[&[]]),
        transform(2, &[], 20, 0, &[&[]]),
        transform(3, &[], 21, 0, &[&[], &[("_f", "5"), ("_t", "9 0 0")]]),
        transform(4, &[("_hidden", "1")], 20, 0, &[&[("_t", "1 0 0")]]),
        transform(5, &[], 20, 3, &[&[("_t", "2 0 0")]]),
        layer(3, &[("_hidden", "1")]),
        layer(0, &[("_hidden", "0")]),
    ]);
    assert_eq!(figures(&world).voxels, 1);
    assert_eq!(material_at(&world, [0, 0, -1]).unwrap().name, "colour 2");
}

#[test]
fn glass_is_glass_unless_solid() {
    let bytes = file(&[
        model([1, 1, 3], &[[0, 0, 0, 4], [0, 0, 1, 5], [0, 0, 2, 6]]),
        material(4, "_glass"),
        material(5, "_metal"),
        chunk("MATT", &[words(&[6, 2, 0, 0])]),
    ]);
    for (solid, glass) in [(false, Class::Glass), (true, Class::Opaque)] {
        let world = open_bytes("a.vox", &bytes, &options(|o| o.solid = solid)).unwrap();
        let classes = [-1, 0, 1].map(|y| material_at(&world, [0, y, -1]).unwrap().class);
        assert_eq!(classes, [glass, Class::Opaque, glass]);
    }
}

#[test]
fn what_is_left_out_is_reported() {
    assert_warns(&scene(&[dot(1), dot(2), dot(3)]), &["2 later models"]);
    let empty = scene(&[dot(0)]);
    assert_warns(&empty, &["1 voxel of colour 0"]);
    assert_warns(&empty, &["scene.vox", "no blocks"]);
    let scaled = open_bytes("a.vox", &file(&[dot(1)]), &options(|o| o.cell_size = Some(2.0)));
    assert_warns(&scaled.unwrap(), &["--cell-size has no effect"]);
}

#[test]
fn broken_scenes_are_refused() {
    let moved = |key, value| vec![transform(0, &[], 1, 0, &[&[(key, value)]]), shape(1, 0)];
    let doubling = (0..40).map(|id| group(id, &[id + 1, id + 1])).chain([group(40, &[])]);
    for (chunks, cause) in [
        (vec![group(0, &[1]), group(1, &[0])], "cycle"),
        (doubling.collect(), "unfolds"),
        (vec![group(0, &[9])], "node 9"),
        (vec![shape(0, 9)], "model 9"),
        (vec![shape(0, 0), shape(0, 0)], "same id"),
        (moved("_r", "5"), "rotation"),
        (moved("_t", "1 2"), "translation"),
        (moved("_t", "2000000000 0 0"), "2^30"),
        (vec![chunk("nGRP", &[words(&[0, 0, 5])])], "scene node is malformed"),
        (
            vec![chunk("SIZE", &[words(&[1; 3])]), chunk("XYZI", &[words(&[9])])],
            "model is malformed",
        ),
        (vec![chunk("RGBA", &[vec![0; 3]])], "palette is malformed"),
        (vec![model([1, 1, 1], &[[0, 1, 0, 1]])], "outside its model"),
    ] {
        let bytes = file(&[dot(1), chunks.concat()]);
        assert_refused(open_bytes("bad.vox", &bytes, &options(|_| {})), &["bad.vox", cause]);
    }
}

#[test]
fn the_files_of_other_tools_are_read() {
    let cells = common::anvil::compress(common::anvil::ZLIB, &[1, 1, 0, 1, 1, 1, 1, 1]);
    let compressed = [chunk("SIZE", &[words(&[2; 3])]), chunk("TDCZ", &[words(&[2; 3]), cells])];
    assert_eq!(figures(&scene(&compressed)).voxels, 7);
    let short = scene(&[dot(1), chunk("RGBA", &[[200, 30, 30, 255].repeat(255)])]);
    assert_eq!(material_at(&short, [0, 0, -1]).unwrap().colour.0, [200, 30, 30]);
    let blend = chunk("MATL", &[words(&[1]), dict(&[("_type", "_blend"), ("_trans", "0.9")])]);
    assert_eq!(material_at(&scene(&[dot(1), blend]), [0, 0, -1]).unwrap().class, Class::Glass);
}

/// A zlib stream of `cells`, with a flush halfway and `end` after the rest.
fn deflated(cells: &[u8], level: u32, end: FlushCompress) -> Vec<u8> {
    let mut deflater = Compress::new(Compression::new(level), true);
    let mut stream = Vec::with_capacity(2 * cells.len() + 100);
    let (first, second) = cells.split_at(cells.len() / 2);
    deflater.compress_vec(first, &mut stream, FlushCompress::Sync).unwrap();
    deflater.compress_vec(second, &mut stream, end).unwrap();
    stream
}

fn compressed_cube(side: u32, stream: &[u8]) -> Vec<u8> {
    let size = words(&[side; 3]);
    file(&[chunk("SIZE", std::slice::from_ref(&size)), chunk("TDCZ", &[size, stream.into()])])
}

#[test]
fn a_compressed_model_may_end_with_a_flush_as_teardowns_do() {
    for (side, level) in [(2, 0), (2, 6), (50, 0), (50, 1), (50, 9)] {
        let cells = Vec::from_iter((0..side * side * side).map(|n: u32| (n % 7 * 30) as u8));
        let solid = cells.iter().filter(|&&index| index != 0).count() as u64;
        for end in [FlushCompress::Sync, FlushCompress::Full, FlushCompress::Finish] {
            let bytes = compressed_cube(side, &deflated(&cells, level, end));
            let world = open_bytes("a.vox", &bytes, &options(|_| {})).unwrap();
            assert_eq!(figures(&world).voxels, solid, "{side} {level} {end:?}");
        }
    }
}

#[test]
fn a_compressed_model_that_is_cut_short_or_damaged_is_refused() {
    let cells = Vec::from_iter(1..=27);
    let mut streams = Vec::new();
    for end in [FlushCompress::Sync, FlushCompress::Finish] {
        let whole = deflated(&cells, 6, end);
        // One of these cuts falls just after the flush halfway.
        streams.extend((0..whole.len()).map(|length| whole[..length].to_vec()));
        streams.extend([deflated(&cells[1..], 6, end), deflated(&[1; 28], 6, end)]);
        let mut bad_block_type = whole;
        bad_block_type[2] |= 0b110;
        streams.push(bad_block_type);
    }
    let mut bad_checksum = deflated(&cells, 6, FlushCompress::Finish);
    *bad_checksum.last_mut().unwrap() ^= 1;
    streams.push(bad_checksum);
    for stream in streams {
        let outcome = open_bytes("bad.vox", &compressed_cube(3, &stream), &options(|_| {}));
        assert_refused(outcome, &["bad.vox", "compressed model is malformed"]);
    }
}
