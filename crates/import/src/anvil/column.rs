//! Decodes one Minecraft chunk, a column 16 blocks square, into the same form for every game
//! version.

use std::collections::BTreeMap;

use farfield_profile::zone;
use farfield_storage::BlockPos;
use fastnbt::ByteArray;
use glam::IVec2;
use rustc_hash::FxHashMap;

use super::biomes::Biomes;
use super::legacy;
use super::nbt::{self, Section, State, unknown_form};
use crate::parts::Variant;

/// Blocks along each side of a section.
pub(super) const SIDE: usize = 16;
pub(super) const VOLUME: usize = SIDE.pow(3);
pub(super) const MAX_CHUNK_COORDINATE: i32 = (BlockPos::LIMIT / SIDE as i64) as i32;
pub(super) const NO_POSITION: &str = "has no xPos and zPos";

/// From this `DataVersion`, early in 1.16, no index spans two words.
const PADDED_FROM: i32 = 2529;

/// Each block of a section, as an index into [`Column::kinds`]: x fastest, then z, then y.
pub(super) type Blocks = Box<[u16; VOLUME]>;

pub(super) struct Column {
    /// The x and z coordinates, in Minecraft chunks.
    pub(super) position: IVec2,
    pub(super) finished: bool,
    /// Each kind of block that is in use, and how many there are.
    pub(super) kinds: Vec<(State, u64)>,
    /// The sections by their Y index. Missing sections are air.
    pub(super) sections: BTreeMap<i32, Blocks>,
    pub(super) biomes: Biomes,
}

impl Column {
    /// Decodes a Minecraft chunk's NBT. Errors complete the sentence "chunk (x, z) …".
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let _zone = zone!("decode chunk");
        let (version, body) = nbt::parse(bytes)?;
        let position = IVec2::from(body.x.zip(body.z).ok_or(NO_POSITION)?);
        let range = -MAX_CHUNK_COORDINATE..MAX_CHUNK_COORDINATE;
        if !range.contains(&position.x) || !range.contains(&position.y) {
            return Err("lies more than 2^30 blocks from the origin".into());
        }
        let finished = body.status.as_deref().map_or(body.populated, |status| {
            matches!(
                status.trim_start_matches("minecraft:"),
                "full" | "postprocessed" | "fullchunk"
            )
        });
        // Refuse a Minecraft chunk with no block data, in case a later version has moved it. It
        // must not be read as air.
        let has_no_blocks =
            body.sections.as_ref().map_or(finished || body.status.is_none(), |all| {
                all.iter().any(|section| section.biomes.is_some())
                    && all.iter().all(|section| section.container.is_none())
            });
        if has_no_blocks {
            return Err(unknown_form("it has no sections of blocks"));
        }

        let (kinds, sections, biomes) =
            (Vec::new(), BTreeMap::new(), Biomes::numbered(body.biomes));
        let mut column = Self { position, finished, kinds, sections, biomes };
        let mut places = FxHashMap::default();
        for mut section in body.sections.into_iter().flatten() {
            let y = section.y;
            column.biomes.add_section(y, section.biomes.take());
            if let Some((palette, blocks)) = unpack(section, version)? {
                column.add(y, palette, blocks, &mut places)?;
            }
        }
        Ok(column)
    }

    /// Adds a section whose blocks are indices into its own palette.
    fn add(
        &mut self,
        y: i32,
        palette: Vec<State>,
        mut blocks: Blocks,
        places: &mut FxHashMap<State, u16>,
    ) -> Result<(), String> {
        if i8::try_from(y).is_err() || self.sections.contains_key(&y) {
            return Err(format!("has a repeated or impossible section, at Y = {y}"));
        }
        let mut counts = vec![0; palette.len()];
        // Most rows are all one block.
        let is_uniform = |row: &[u16; SIDE]| *row == [row[0]; SIDE];
        for row in blocks.as_chunks().0 {
            let (indices, each) =
                if is_uniform(row) { (&row[..1], SIDE as u64) } else { (&row[..], 1) };
            for &index in indices {
                *counts
                    .get_mut(usize::from(index))
                    .ok_or("has a block that is not in its palette")? += each;
            }
        }
        let mut place_of = vec![0; palette.len()];
        for (index, state) in palette.into_iter().enumerate().filter(|(n, _)| counts[*n] > 0) {
            let next = u16::try_from(self.kinds.len()).or(Err("has too many kinds of block"))?;
            place_of[index] = *places.entry(state).or_insert_with_key(|state| {
                self.kinds.push((state.clone(), 0));
                next
            });
            self.kinds[usize::from(place_of[index])].1 += counts[index];
        }
        for row in blocks.as_chunks_mut().0 {
            match is_uniform(row) {
                true => *row = [place_of[usize::from(row[0])]; _],
                false => row.iter_mut().for_each(|index| *index = place_of[usize::from(*index)]),
            }
        }
        self.sections.insert(y, blocks);
        Ok(())
    }
}

pub(super) fn is_air(name: &str) -> bool {
    matches!(name, "minecraft:air" | "minecraft:cave_air" | "minecraft:void_air")
}

/// A section's palette and indices, or `None` if it has no block data or is all air.
fn unpack(section: Section, version: i32) -> Result<Option<(Vec<State>, Blocks)>, String> {
    let (palette, words) = match section {
        Section { add2: Some(_), .. } | Section { blocks16: Some(_), .. } => {
            return Err(format!("{} (in 16 bits)", nbt::MODDED_IDS));
        }
        Section { container: Some(container), .. } => (container.palette, container.data),
        Section { palette: Some(palette), block_states, .. } => (palette, block_states),
        Section { block_states: Some(_), .. } => return Err("has blocks but no palette".into()),
        Section { blocks: Some(ids), add, data, .. } => return numbered(&ids, add, data).map(Some),
        _ => return Ok(None),
    };
    let mut blocks = Box::new([0; VOLUME]);
    match (&palette[..], words) {
        ([only], _) if is_air(&only.name) => return Ok(None),
        ([_], _) => {}
        (_, None) => return Err("has a palette but no blocks".into()),
        (_, Some(words)) => {
            let bits = palette.len().next_power_of_two().ilog2().max(4) as usize;
            read_indices(&words, bits, version >= PADDED_FROM, &mut blocks)?;
        }
    }
    Ok(Some((palette, blocks)))
}

fn read_indices(
    words: &[i64],
    bits: usize,
    padded: bool,
    indices: &mut [u16; VOLUME],
) -> Result<(), String> {
    let (per_word, mask) = (64 / bits, (1 << bits) - 1);
    let needed = if padded { VOLUME.div_ceil(per_word) } else { VOLUME * bits / 64 };
    if words.len() != needed {
        return Err(format!(
            "has {} words of blocks where its palette needs {needed}",
            words.len()
        ));
    }
    if bits == 4 {
        // A fast path for the usual 4-bit indices, with constant shifts.
        for (group, &word) in indices.as_chunks_mut::<16>().0.iter_mut().zip(words) {
            (0..16).for_each(|n| group[n] = (word >> (4 * n)) as u16 & 15);
        }
    } else if padded {
        for (group, &word) in indices.chunks_mut(per_word).zip(words) {
            for (n, index) in group.iter_mut().enumerate() {
                *index = (word >> (n * bits)) as u16 & mask;
            }
        }
    } else {
        let word = |n: usize| words.get(n).map_or(0, |&word| u128::from(word as u64));
        for (n, index) in indices.iter_mut().enumerate() {
            let (first, shift) = (n * bits / 64, n * bits % 64);
            *index = ((word(first) | word(first + 1) << 64) >> shift) as u16 & mask;
        }
    }
    Ok(())
}

/// A section from before 1.13, when blocks had numbers.
fn numbered(
    ids: &[i8],
    high_bits: Option<ByteArray>,
    variants: Option<ByteArray>,
) -> Result<(Vec<State>, Blocks), String> {
    let mut halves = [&high_bits, &variants].into_iter().flatten();
    if ids.len() != VOLUME || halves.any(|half| half.len() != VOLUME / 2) {
        return Err("has an array of block ids of the wrong length".into());
    }
    let nibble = |array: &Option<ByteArray>, n: usize| {
        array.as_ref().map_or(0, |array| array[n / 2] as u8 >> (n % 2 * 4) & 15)
    };
    let (mut palette, mut places) = (Vec::new(), FxHashMap::default());
    let blocks = std::array::from_fn(|n| {
        let id = u16::from(ids[n] as u8) | u16::from(nibble(&high_bits, n)) << 8;
        let variant = nibble(&variants, n);
        *places.entry((id, variant)).or_insert_with(|| {
            let name = legacy::name(id, variant);
            palette.push(State { name, waterlogged: false, variant: Variant::Plain });
            palette.len() as u16 - 1
        })
    });
    Ok((palette, Box::new(blocks)))
}
