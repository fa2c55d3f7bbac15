//! Today's names for the numbered blocks from before 1.13, from `data/legacy.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// The dyes, in the order of their numbers.
const DYES: &str = "white orange magenta light_blue yellow lime pink gray light_gray cyan purple \
    blue brown green red black";

/// For each id, the names of its variants.
static NAMES: LazyLock<FxHashMap<u16, Vec<String>>> = LazyLock::new(|| {
    let lines = include_str!("../../data/legacy.txt").lines().filter(|line| !line.starts_with('#'));
    let entry = |entry: &str| {
        let (id, names) = entry.split_once('=').expect(entry);
        let names = match names.strip_prefix('$') {
            Some(ending) => DYES.split(' ').map(|dye| format!("{dye}{ending}")).collect(),
            None => names.split(',').map(String::from).collect(),
        };
        (id.parse().expect(entry), names)
    };
    lines.flat_map(str::split_whitespace).map(entry).collect()
});

/// The full name of a block. An id that only a mod knows gets a name of its own.
pub(super) fn name(id: u16, variant: u8) -> String {
    let Some(names) = NAMES.get(&id) else { return format!("id:{id}") };
    // The variant's low bits choose the block. Its higher bits give the orientation, and are
    // ignored.
    let kind = usize::from(variant) % names.len().next_power_of_two();
    format!("minecraft:{}", names.get(kind).unwrap_or(&names[0]))
}

#[test]
fn every_numbered_block_has_a_look() {
    for id in (1..=252).chain([255]) {
        for name in (0..16).map(|variant| name(id, variant)) {
            assert!(super::blocks::Appearance::of(&name).is_some(), "{name}");
        }
    }
}
