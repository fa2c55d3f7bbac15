//! The blocks met so far in a world: their materials, and the counts for its warnings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use farfield_storage::{Class, Material, MaterialId, MaterialTable, TooManyMaterials};
use rustc_hash::FxHashMap;

use super::blocks::{Look, Shape};
use super::column::is_air;
use super::nbt::State;
use crate::request::counted;

/// What one kind of block becomes.
#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    pub(super) material: MaterialId,
    /// The material that it gives to the block below.
    pub(super) coat: Option<MaterialId>,
    pub(super) takes_coat: bool,
}

struct Entry {
    role: Role,
    left_out: bool,
    /// Not in the table: whether its look was guessed from its name, or else made up.
    guessed: Option<bool>,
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

    /// Counts the blocks of a chunk, and gives the role of each kind.
    pub(super) fn roles(&mut self, kinds: &[(State, u64)]) -> Result<Vec<Role>, TooManyMaterials> {
        let mut roles = Vec::with_capacity(kinds.len());
        for (state, blocks) in kinds {
            if !self.entries.contains_key(state) {
                // Each name may be wet or dry. Those that are left out take no id, but memory.
                if self.entries.len() > 2 * usize::from(u16::MAX) {
                    return Err(TooManyMaterials);
                }
                let entry = self.entry(state)?;
                self.entries.insert(state.clone(), entry);
                self.order.push(state.clone());
            }
            let entry = self.entries.get_mut(state).expect("it was just added");
            entry.blocks += blocks;
            roles.push(entry.role);
        }
        Ok(roles)
    }

    fn entry(&mut self, state: &State) -> Result<Entry, TooManyMaterials> {
        let mut entry = Entry { role: Role::default(), left_out: false, guessed: None, blocks: 0 };
        if is_air(&state.name) {
            return Ok(entry);
        }
        let known = Look::of(&state.name);
        let named = known.or_else(|| Look::guessed(&state.name));
        let look = named.unwrap_or_else(|| Look::invented(&state.name));
        entry.guessed = known.is_none().then_some(named.is_some());
        entry.left_out = !self.solid && !matches!(look.shape, Shape::Cube(_));
        match look.shape {
            _ if self.solid => entry.role.material = self.add(&state.name, Class::Opaque, look)?,
            Shape::Cube(class) => {
                entry.role.material = self.add(&state.name, class, look)?;
                entry.role.takes_coat = class == Class::Opaque;
            }
            Shape::Small if !state.waterlogged => {}
            Shape::Small | Shape::Underwater => {
                entry.role.material = self.add_known("minecraft:water", Class::Liquid)?;
            }
            Shape::SnowLayer => {
                entry.role.coat = Some(self.add_known("minecraft:snow_block", Class::Opaque)?);
            }
        }
        Ok(entry)
    }

    fn add(
        &mut self,
        name: &str,
        class: Class,
        look: Look,
    ) -> Result<MaterialId, TooManyMaterials> {
        self.materials.add(Material::new(name, class, look.colour).textured(look.texture))
    }

    fn add_known(&mut self, name: &str, class: Class) -> Result<MaterialId, TooManyMaterials> {
        self.add(name, class, Look::of(name).expect("the block is in the table"))
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let left_out = self.tally(|entry| entry.left_out).map(|tally| {
            format!("left out plants and other small things, which --solid keeps: {tally}")
        });
        let guessed = self
            .tally(|entry| entry.guessed == Some(true))
            .map(|tally| format!("guessed from their names what some unknown blocks are: {tally}"));
        let unknown = self.tally(|entry| entry.guessed == Some(false));
        let unknown = unknown.map(|tally| format!("made up colours for unknown blocks: {tally}"));
        left_out.into_iter().chain(guessed).chain(unknown)
    }

    /// Counts the chosen blocks in words, naming the commonest, if there are any.
    fn tally(&self, chosen: impl Fn(&Entry) -> bool) -> Option<String> {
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
