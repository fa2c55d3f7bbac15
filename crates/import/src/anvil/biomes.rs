//! Minecraft's biomes: where each lies in a Minecraft chunk, and the tints in `data/biomes.txt`.
//!
//! Biomes only colour blocks, so biome data in an unknown form is read as one unknown biome, and
//! never fails a Minecraft chunk.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use farfield_storage::Srgb;
use fastnbt::Value;
use rustc_hash::FxHashMap;

use super::column::SIDE;

/// From 1.15 on, a section has a biome for each cube of 4³ blocks.
const CUBES: usize = 64;
const UNKNOWN: &str = "unknown";
/// The number that marks a column whose biome has not been generated, before 1.13.
const UNSET: i32 = 255;

/// The kinds of block that a biome tints, in the order of the table's columns.
#[derive(Clone, Copy)]
pub(super) enum Tint {
    Grass,
    Leaves,
    Water,
}

struct Table {
    /// Each line's first biome and its colours.
    lines: Vec<(&'static str, [Srgb; 3])>,
    by_name: FxHashMap<&'static str, usize>,
    names: FxHashMap<i32, &'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (lines, by_name, names) = Default::default();
    let mut table = Table { lines, by_name, names };
    let lines = include_str!("../../data/biomes.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let words = Vec::from_iter(line.split_whitespace());
        let biomes = words[3..].iter().map(|word| word.split_once('=').unwrap_or((word, "")));
        for (name, numbers) in biomes.clone() {
            table.by_name.insert(name, table.lines.len());
            let numbers = numbers.split_terminator(',');
            table.names.extend(numbers.map(|number| (number.parse::<i32>().expect(line), name)));
        }
        let colours = [0, 1, 2].map(|n| Srgb::hex(u32::from_str_radix(words[n], 16).expect(line)));
        table.lines.push((biomes.clone().next().expect(line).0, colours));
    }
    table
});

impl Tint {
    /// The tint that a block takes. Spruce, birch and blossoming leaves have colours of their own.
    pub(super) fn of(block: &str) -> Option<Self> {
        match block.strip_prefix("minecraft:")? {
            "grass_block" => Some(Self::Grass),
            "oak_leaves" | "jungle_leaves" | "acacia_leaves" | "dark_oak_leaves"
            | "mangrove_leaves" => Some(Self::Leaves),
            "water" => Some(Self::Water),
            _ => None,
        }
    }

    /// The colour in `biome` of a block that has `colour` in the plains, and the first biome that
    /// has the same tint. `None` for an unknown biome.
    pub(super) fn apply(self, biome: &str, colour: Srgb) -> Option<(&'static str, Srgb)> {
        let line = *TABLE.by_name.get(biome.trim_start_matches("minecraft:"))?;
        let [plains, own] = [0, line].map(|line| TABLE.lines[line].1[self as usize]);
        let (first, _) = TABLE.lines.iter().find(|(_, colours)| colours[self as usize] == own)?;
        let channel =
            |n: usize| u32::from(colour.0[n]) * u32::from(own.0[n]) / u32::from(plains.0[n]);
        Some((first, Srgb([0, 1, 2].map(|n| channel(n).min(255) as u8))))
    }
}

/// The biomes of a Minecraft chunk, as indices into `names`.
#[derive(Default)]
pub(super) struct Biomes {
    pub(super) names: Vec<String>,
    /// Before 1.15: the biome of each column, x fastest.
    columns: Vec<u16>,
    /// The biome of each cube of each section, x fastest, then z, then y.
    sections: BTreeMap<i32, [u16; CUBES]>,
}

impl Biomes {
    /// The biomes of a Minecraft chunk from before 1.18, or none.
    pub(super) fn numbered(array: Option<Value>) -> Self {
        let numbers = match array {
            None => return Self::default(),
            Some(Value::ByteArray(bytes)) => bytes.iter().map(|&n| i32::from(n as u8)).collect(),
            Some(Value::IntArray(numbers)) => numbers.to_vec(),
            Some(_) => vec![-1],
        };
        let (mut biomes, mut known) = (Self::default(), FxHashMap::default());
        let name = |number| match TABLE.names.get(&number) {
            None if number == UNSET => TABLE.lines[0].0,
            name => name.copied().unwrap_or(UNKNOWN),
        };
        let index = |number| *known.entry(number).or_insert_with(|| biomes.index(name(number)));
        let indices = Vec::from_iter(numbers.into_iter().map(index));
        match indices.len() {
            0 => {}
            256 => biomes.columns = indices,
            length if length.is_multiple_of(CUBES) => {
                // Snapshots with 384 blocks of height start four sections below y = 0.
                let lowest = if length == 24 * CUBES { -4 } else { 0 };
                biomes.sections = (lowest..).zip(indices.as_chunks().0.iter().copied()).collect();
            }
            _ => biomes.columns = vec![biomes.index(UNKNOWN); SIDE * SIDE],
        }
        biomes
    }

    /// Adds the palette and the packed indices of a section from 1.18 on.
    pub(super) fn add_section(&mut self, y: i32, container: Option<Value>) {
        if let Some(container) = container {
            let cubes = self.unpack(&container).unwrap_or_else(|| [self.index(UNKNOWN); CUBES]);
            self.sections.insert(y, cubes);
        }
    }

    fn unpack(&mut self, container: &Value) -> Option<[u16; CUBES]> {
        let Value::Compound(fields) = container else { return None };
        let Value::List(palette) = fields.get("palette")? else { return None };
        let entry = |name: &Value| Some(self.index(name.as_str()?));
        let palette: Vec<u16> = palette.iter().take(CUBES).map(entry).collect::<Option<_>>()?;
        let (bits, mut cubes) =
            (palette.len().next_power_of_two().ilog2() as usize, [*palette.first()?; _]);
        if let Some(per_word) = 64_usize.checked_div(bits) {
            let Value::LongArray(words) = fields.get("data")? else { return None };
            for (n, cube) in cubes.iter_mut().enumerate() {
                let word = *words.get(n / per_word)? as u64;
                *cube =
                    *palette.get((word >> (n % per_word * bits)) as usize & ((1 << bits) - 1))?;
            }
        }
        Some(cubes)
    }

    fn index(&mut self, name: &str) -> u16 {
        let short = name.trim_start_matches("minecraft:");
        let name = if TABLE.by_name.contains_key(short) { short } else { UNKNOWN };
        let known = self.names.iter().position(|known| known == name);
        known.unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        }) as u16
    }

    /// The biome of each block of the section at `y`, by the block's place in the section. `None` if
    /// the Minecraft chunk records no biome there.
    pub(super) fn of_section(&self, y: i32) -> Option<impl Fn(usize) -> u16> {
        let cubes = self.sections.get(&y);
        (cubes.is_some() || !self.columns.is_empty()).then_some(move |n: usize| match cubes {
            Some(cubes) => cubes[n >> 10 << 4 | n >> 4 & 12 | n >> 2 & 3],
            None => self.columns[n % (SIDE * SIDE)],
        })
    }
}
