//! The appearance of Minecraft's blocks: the table in `data/blocks.txt`, and rules for names that
//! it lacks.

use std::sync::LazyLock;

use farfield_storage::{Class, Srgb};
use rustc_hash::FxHashMap;
use twox_hash::XxHash32;

/// What a block is drawn as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Cube(Class),
    /// Too small to draw as a cube, and left out.
    Small,
    /// Too thin to draw as a cube, and left out unless it holds something up.
    Post,
    /// Too small to draw, and always under water, so drawn as water.
    Underwater,
    /// Left out, but whitens the block below.
    SnowLayer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Appearance {
    pub(super) shape: Shape,
    pub(super) texture: &'static str,
    pub(super) colour: Srgb,
}

/// Suffixes of shapes that are cut from another block, and look like that block.
const CUTS: [&str; 3] = ["_stairs", "_slab", "_wall"];
/// Suffixes that a block's name drops in the name of its cut shape, as in `oak_slab`, `brick_slab`
/// and `purpur_slab`.
const STEM_ENDINGS: [&str; 4] = ["_planks", "", "s", "_block"];
/// Prefixes that change a block's pattern more than its colour.
const FINISHES: [&str; 7] =
    ["waxed_", "infested_", "cracked_", "chiseled_", "polished_", "smooth_", "cut_"];

impl Appearance {
    /// The appearance of a vanilla block, by its full name.
    pub(super) fn of(name: &str) -> Option<Self> {
        Self::of_short_name(name.strip_prefix("minecraft:")?)
    }

    /// Guesses the appearance of an unknown block, from a mod or a later version, by vanilla naming
    /// conventions.
    pub(super) fn guessed(name: &str) -> Option<Self> {
        let name = name.rsplit([':', '/']).next()?;
        Self::of_short_name(name).or_else(|| first_fit(&TABLE.guesses, name))
    }

    fn of_short_name(name: &str) -> Option<Self> {
        let mut stem = CUTS.iter().find_map(|cut| name.strip_suffix(cut)).unwrap_or(name);
        TABLE.find(name).or_else(|| {
            loop {
                let whole = |ending| TABLE.by_name.get(&format!("{stem}{ending}")).copied();
                if let Some(look) = STEM_ENDINGS.iter().find_map(whole) {
                    return Some(look);
                }
                stem = FINISHES.iter().find_map(|finish| stem.strip_prefix(finish))?;
            }
        })
    }

    /// An opaque cube of a muted colour that depends only on the name.
    pub(super) fn invented(name: &str) -> Self {
        let [tone, tints @ ..] = XxHash32::oneshot(0, name.as_bytes()).to_le_bytes();
        let colour = Srgb(tints.map(|tint| 64 + tone / 4 + tint / 3));
        Self { shape: Shape::Cube(Class::Opaque), texture: "grain", colour }
    }
}

/// Whether a block is waterlogged unless its state says otherwise.
pub(super) fn is_wet_by_default(name: &str) -> bool {
    let endings = ["_coral", "_coral_fan", "_coral_wall_fan", ":sea_pickle", ":conduit"];
    endings.iter().any(|ending| name.ends_with(ending))
}

/// A name's prefix and suffix, and the appearance of the blocks that match both.
type Pattern = (&'static str, &'static str, Appearance);

fn first_fit(patterns: &[Pattern], name: &str) -> Option<Appearance> {
    let fits = |(start, end, _): &&Pattern| name.starts_with(start) && name.ends_with(end);
    Some(patterns.iter().find(fits)?.2)
}

#[derive(Default)]
struct Table {
    by_name: FxHashMap<String, Appearance>,
    patterns: Vec<Pattern>,
    /// Fallback patterns, for names that match nothing else.
    guesses: Vec<Pattern>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| Table::parse(include_str!("../../data/blocks.txt")));

impl Table {
    fn find(&self, name: &str) -> Option<Appearance> {
        self.by_name.get(name).copied().or_else(|| first_fit(&self.patterns, name))
    }

    /// Parses `data/blocks.txt`, whose header describes its syntax. Panics on a mistake.
    fn parse(text: &'static str) -> Self {
        let mut table = Self::default();
        let mut families = FxHashMap::<&str, Vec<(&str, &str)>>::default();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let words: Vec<_> = line.split_whitespace().collect();
            if words[0].starts_with('$') {
                let members = words[1..].iter().map(|word| word.split_once('=').expect(line));
                families.entry(words[0]).or_default().extend(members);
                continue;
            }
            let shape = match words[0] {
                "opaque" => Shape::Cube(Class::Opaque),
                "cutout" => Shape::Cube(Class::Cutout),
                "glass" => Shape::Cube(Class::Glass),
                "liquid" => Shape::Cube(Class::Liquid),
                "small" => Shape::Small,
                "post" => Shape::Post,
                "underwater" => Shape::Underwater,
                "layer" => Shape::SnowLayer,
                _ => panic!("unknown shape in: {line}"),
            };
            let alone = vec![("", words[2])];
            for (member, hex) in families.get(words[2]).unwrap_or(&alone) {
                let colour = Srgb::hex(u32::from_str_radix(hex, 16).expect(line));
                let look = Appearance { shape, texture: words[1], colour };
                for name in &words[3..] {
                    if let Some((start, end)) = name.split_once('*') {
                        table.patterns.push((start, end, look));
                    } else if let Some((start, end)) = name.split_once('?') {
                        table.guesses.push((start, end, look));
                    } else {
                        table.by_name.entry(name.replace('$', member)).or_insert(look);
                    }
                }
            }
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_texture_is_one_that_the_atlas_has() {
        let atlas = "grass dirt stone sand gravel snow ice log planks bricks cobble leaves glass \
            water ore coal_ore iron_ore gold_ore copper_ore grain";
        for look in TABLE
            .by_name
            .values()
            .chain(TABLE.patterns.iter().chain(&TABLE.guesses).map(|one| &one.2))
        {
            assert!(atlas.split(' ').any(|name| name == look.texture), "{look:?}");
        }
    }

    #[test]
    fn cuts_and_finishes_look_like_their_block() {
        let look = |name| Appearance::of(&format!("minecraft:{name}")).expect(name);
        for (variant, block) in [
            ("spruce_stairs", "spruce_planks"),
            ("bamboo_slab", "bamboo_planks"),
            ("brick_wall", "bricks"),
            ("smooth_quartz_slab", "quartz_block"),
            ("waxed_oxidized_cut_copper_stairs", "oxidized_copper"),
            ("infested_cracked_stone_bricks", "stone_bricks"),
        ] {
            assert_eq!(look(variant), look(block), "{variant}");
        }
        assert_eq!(Appearance::of("minecraft:polished_moonstone_slab"), None);
        assert_eq!(Appearance::of("mod:stone"), None);
    }
}
