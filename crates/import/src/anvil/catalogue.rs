//! The blocks met so far in a world: their materials, and the counts for its warnings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use farfield_storage::{Class, Material, MaterialId, MaterialTable, TooManyMaterials};
use rustc_hash::FxHashMap;

use super::biomes::Tint;
use super::blocks::{Appearance, Shape};
use super::column::is_air;
use super::nbt::State;
use crate::parts::Variant;
use crate::request::counted;

const WATER: &str = "minecraft:water";
const SNOW: &str = "minecraft:snow_block";

fn known_look(name: &str) -> Appearance {
    Appearance::of(name).expect("the block is in the table")
}

/// How one block state maps to materials.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    pub(super) material: MaterialId,
    /// The material that this block gives to the block below it, as a snow layer does.
    pub(super) coat: Option<MaterialId>,
    pub(super) takes_coat: bool,
}

struct Entry {
    mapping: Mapping,
    left_out: bool,
    /// `None` for a block in the table. Otherwise, whether its appearance was guessed from its
    /// name, as opposed to made up.
    guessed: Option<bool>,
    /// Whether the block would take a tint, but its biome is not in the table.
    has_unknown_biome: bool,
    blocks: u64,
}

pub(super) struct Catalogue {
    solid: bool,
    materials: MaterialTable,
    entries: FxHashMap<State, Entry>,
    /// The keys of the entries, in the order in which they were met.
    order: Vec<State>,
}

impl Catalogue {
    pub(super) fn new(solid: bool) -> Self {
        let (materials, entries) = Default::default();
        Self { solid, materials, entries, order: Vec::new() }
    }

    pub(super) fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    /// Each kind of block and its count, in the order in which they were met.
    pub(super) fn kinds(&self) -> impl Iterator<Item = (&State, u64)> {
        self.order.iter().map(|state| (state, self.entries[state].blocks))
    }

    /// Counts the blocks of a Minecraft chunk, and returns the mapping of each of its block states.
    pub(super) fn map(&mut self, kinds: &[(State, u64)]) -> Result<Vec<Mapping>, TooManyMaterials> {
        let mut mappings = Vec::with_capacity(kinds.len());
        for (state, blocks) in kinds {
            if !self.entries.contains_key(state) {
                // Blocks that are left out use memory but no material id, so the entries need their
                // own limit: twice as many as there can be materials.
                if self.entries.len() > 2 * usize::from(u16::MAX) {
                    return Err(TooManyMaterials);
                }
                let entry = self.entry(state)?;
                self.entries.insert(state.clone(), entry);
                self.order.push(state.clone());
            }
            let entry = self.entries.get_mut(state).expect("it was just added");
            entry.blocks += blocks;
            mappings.push(entry.mapping);
        }
        Ok(mappings)
    }

    fn entry(&mut self, state: &State) -> Result<Entry, TooManyMaterials> {
        let mut entry = Entry {
            mapping: Mapping::default(),
            left_out: false,
            guessed: None,
            has_unknown_biome: false,
            blocks: 0,
        };
        if is_air(&state.name) {
            return Ok(entry);
        }
        let known = Appearance::of(&state.name);
        let named = known.or_else(|| Appearance::guessed(&state.name));
        let look = named.unwrap_or_else(|| Appearance::invented(&state.name));
        entry.guessed = known.is_none().then_some(named.is_some());
        let shape = match state.variant {
            Variant::Support => Shape::Cube(Class::Opaque),
            _ => look.shape,
        };
        entry.left_out = !self.solid && !matches!(shape, Shape::Cube(_));
        let mut tinted = |name: &str, look: Appearance| {
            let Variant::InBiome(biome) = &state.variant else { return (name.to_owned(), look) };
            let tint = Tint::of(name).and_then(|tint| tint.apply(biome, look.colour));
            entry.has_unknown_biome = tint.is_none();
            match tint.filter(|(_, colour)| *colour != look.colour) {
                Some((biome, colour)) => {
                    (format!("{name} ({biome})"), Appearance { colour, ..look })
                }
                None => (name.to_owned(), look),
            }
        };
        match shape {
            _ if self.solid => {
                entry.mapping.material = self.add(&state.name, Class::Opaque, look)?
            }
            Shape::Cube(class) => {
                let (name, look) = tinted(&state.name, look);
                entry.mapping.material = self.add(&name, class, look)?;
                entry.mapping.takes_coat = class == Class::Opaque;
            }
            Shape::Small | Shape::Post if !state.waterlogged => {}
            Shape::Small | Shape::Post | Shape::Underwater => {
                let (name, look) = tinted(WATER, known_look(WATER));
                entry.mapping.material = self.add(&name, Class::Liquid, look)?;
            }
            Shape::SnowLayer => {
                entry.mapping.coat = Some(self.add(SNOW, Class::Opaque, known_look(SNOW))?);
            }
        }
        Ok(entry)
    }

    fn add(
        &mut self,
        name: &str,
        class: Class,
        look: Appearance,
    ) -> Result<MaterialId, TooManyMaterials> {
        let mut material = Material::new(name, class, look.colour).textured(look.texture);
        material.is_minecraft = true;
        self.materials.add(material)
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let left_out = self.summarize(|entry| entry.left_out).map(|list| {
            format!("left out plants and other small things, which --solid keeps: {list}")
        });
        let guessed = self
            .summarize(|entry| entry.guessed == Some(true))
            .map(|list| format!("guessed from their names what some unknown blocks are: {list}"));
        let unknown = self.summarize(|entry| entry.guessed == Some(false));
        let unknown = unknown.map(|list| format!("made up colours for unknown blocks: {list}"));
        let untinted = self.summarize(|entry| entry.has_unknown_biome);
        let untinted = untinted
            .map(|list| format!("gave the plains' tint to blocks in unknown biomes: {list}"));
        [left_out, guessed, unknown, untinted].into_iter().flatten()
    }

    /// Describes the blocks that `chosen` selects, naming the commonest. `None` if there are none.
    fn summarize(&self, chosen: impl Fn(&Entry) -> bool) -> Option<String> {
        const NAMED: usize = 4;
        let mut by_name = BTreeMap::<&str, u64>::new();
        for (state, entry) in self.entries.iter().filter(|(_, entry)| chosen(entry)) {
            *by_name.entry(state.name.trim_start_matches("minecraft:")).or_default() +=
                entry.blocks;
        }
        let mut names: Vec<_> = by_name.keys().copied().collect();
        names.sort_by_key(|name| Reverse(by_name[name]));
        let (blocks, kinds) = (by_name.values().sum(), names.len());
        names.truncate(NAMED);
        (kinds > 0).then(|| {
            let (names, more) = (names.join(", "), if kinds > NAMED { ", ..." } else { "" });
            let (blocks, kinds) = (counted(blocks, "block"), counted(kinds as u64, "kind"));
            format!("{blocks} of {kinds} ({names}{more})")
        })
    }
}
