//! The NBT fields of a Minecraft chunk that hold blocks, for every game version.

use std::fmt;

use fastnbt::{ByteArray, DeOpts, IntArray, LongArray, Value};
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::blocks::is_wet_by_default;
use crate::error::Fault;
use crate::parts::Variant;

/// The game's own limit on nesting.
const MAX_DEPTH: u32 = 512;
/// The most values in a Minecraft chunk, with an array counted as one.
const MAX_VALUES: u32 = 1 << 22;
/// The longest list or array among those that are read.
const MAX_LENGTH: usize = 8192;

/// A Minecraft chunk's root tag from 1.18 on. Earlier versions nest the same fields in `Level`.
#[derive(Deserialize)]
pub(super) struct Root {
    #[serde(rename = "DataVersion")]
    data_version: Option<i32>,
    #[serde(rename = "Level")]
    level: Option<Body>,
    #[serde(rename = "xPos")]
    x: Option<i32>,
    #[serde(rename = "zPos")]
    z: Option<i32>,
    #[serde(rename = "Status")]
    status: Option<String>,
    sections: Option<Vec<Section>>,
    below_zero_retrogen: Option<Retrogen>,
}

/// Marks a Minecraft chunk from before 1.18 whose ground below y = 0 is still to be generated. The
/// game has reset its `Status`.
#[derive(Deserialize)]
struct Retrogen {
    /// The status before that reset. The game records `full` as the stage just before it.
    target_status: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Body {
    #[serde(rename = "xPos")]
    pub(super) x: Option<i32>,
    #[serde(rename = "zPos")]
    pub(super) z: Option<i32>,
    #[serde(rename = "Status")]
    pub(super) status: Option<String>,
    #[serde(rename = "TerrainPopulated", default)]
    pub(super) populated: bool,
    /// Before 1.18: the numbers of the biomes.
    #[serde(rename = "Biomes")]
    pub(super) biomes: Option<Value>,
    #[serde(rename = "Sections")]
    pub(super) sections: Option<Vec<Section>>,
}

/// 16³ blocks, or only their light.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Section {
    pub(super) y: i32,
    /// From 1.18 on.
    #[serde(rename = "block_states")]
    pub(super) container: Option<Container>,
    #[serde(rename = "biomes")]
    pub(super) biomes: Option<Value>,
    /// From 1.13 to 1.17.
    pub(super) palette: Option<Vec<State>>,
    pub(super) block_states: Option<LongArray>,
    /// Before 1.13: the low 8 bits of each id, its high 4 bits, and its variant.
    pub(super) blocks: Option<ByteArray>,
    pub(super) add: Option<ByteArray>,
    pub(super) data: Option<ByteArray>,
    /// The wider ids of some mods.
    pub(super) add2: Option<IgnoredAny>,
    pub(super) blocks16: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Container {
    pub(super) palette: Vec<State>,
    pub(super) data: Option<LongArray>,
}

/// A block state: the block's name, and the only property that farfield uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) name: String,
    pub(super) waterlogged: bool,
    /// What the block's surroundings make of it. Parsing leaves this plain.
    pub(super) variant: Variant,
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StateVisitor)
    }
}

/// Takes `{Name, Properties}`, `{id, properties}`, `{"": name}` and a bare name. A property that is
/// left out has the game's default.
struct StateVisitor;

impl<'de> Visitor<'de> for StateVisitor {
    type Value = State;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a palette entry")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<State, E> {
        if name.is_empty() || name.len() > 256 || name.contains(char::is_control) {
            return Err(E::custom("a palette entry has an impossible name"));
        }
        let name = if name.contains(':') { name.into() } else { format!("minecraft:{name}") };
        Ok(State { waterlogged: is_wet_by_default(&name), name, variant: Variant::Plain })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<State, A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier)]
        enum Key {
            #[serde(alias = "id", alias = "")]
            Name,
            #[serde(alias = "properties")]
            Properties,
            #[serde(other)]
            Other,
        }
        #[derive(Deserialize)]
        struct Properties {
            waterlogged: Option<Value>,
        }
        let (mut name, mut waterlogged) = (None, None);
        while let Some(key) = map.next_key()? {
            match key {
                Key::Name => name = Some(map.next_value::<String>()?),
                Key::Properties => {
                    let value = map.next_value::<Properties>()?.waterlogged;
                    waterlogged = value.map(|value| value == "true" || value == 1_i8);
                }
                Key::Other => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let name = name.ok_or_else(|| A::Error::custom("a palette entry has no name"))?;
        let usual = self.visit_str(&name)?;
        Ok(State { waterlogged: waterlogged.unwrap_or(usual.waterlogged), ..usual })
    }
}

/// Parses a Minecraft chunk into its `DataVersion`, which is 0 before 1.9, and its fields.
pub(super) fn parse(bytes: &[u8]) -> Result<(i32, Body), String> {
    check_structure(bytes).map_err(|fault| match fault {
        Fault::Damaged(why) => format!("has corrupt NBT ({why})"),
        Fault::OverLimit(why) => format!("passes a limit ({why})"),
    })?;
    let root: Root = fastnbt::from_bytes_with_opts(bytes, DeOpts::new().max_seq_len(MAX_LENGTH))
        .map_err(|error| match has_numbered_palette(bytes) {
            true => MODDED_IDS.into(),
            false => unknown_form(&error.to_string()),
        })?;
    let Root { data_version, level, x, z, mut status, sections, below_zero_retrogen } = root;
    if let Some(target) = below_zero_retrogen.and_then(|retrogen| retrogen.target_status)
        && matches!(target.trim_start_matches("minecraft:"), "spawn" | "heightmaps" | "full")
    {
        status = Some("full".into());
    }
    let body = level.unwrap_or(Body { x, z, status, populated: false, biomes: None, sections });
    Ok((data_version.unwrap_or(0), body))
}

/// Whether this is a Minecraft chunk from before 1.13 in which a mod keeps palettes of numeric ids.
fn has_numbered_palette(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Part {
        level: Option<Box<Part>>,
        #[serde(default)]
        sections: Vec<Part>,
        palette: Option<IntArray>,
    }
    let root = fastnbt::from_bytes_with_opts::<Part>(bytes, DeOpts::new().max_seq_len(MAX_LENGTH));
    let level = root.ok().and_then(|root| root.level);
    level.is_some_and(|level| level.sections.iter().any(|section| section.palette.is_some()))
}

pub(super) const MODDED_IDS: &str = "is from a mod that stores block ids its own way";

pub(super) fn unknown_form(why: &str) -> String {
    format!("is in an unknown form ({why:.200})")
}

/// Validates the whole NBT tree before `fastnbt` sees it, because that crate recurses without limit
/// and panics on a list of end tags.
fn check_structure(bytes: &[u8]) -> Result<(), Fault> {
    let mut walk = Walk { rest: bytes, values: 0 };
    if walk.number(1)? != COMPOUND {
        return Err("its root is not a compound".into());
    }
    walk.counted(2, 1)?;
    walk.value(COMPOUND, 0)
}

const END: usize = 0;
const LIST: usize = 9;
const COMPOUND: usize = 10;

struct Walk<'a> {
    rest: &'a [u8],
    values: u32,
}

impl Walk<'_> {
    fn take(&mut self, bytes: usize) -> Result<&[u8], Fault> {
        Ok(self.rest.split_off(..bytes).ok_or("it is cut short")?)
    }

    fn number(&mut self, bytes: usize) -> Result<usize, Fault> {
        Ok(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Skips a length prefix and that many items.
    fn counted(&mut self, count_bytes: usize, item_bytes: usize) -> Result<(), Fault> {
        let count = self.number(count_bytes)?;
        self.take(count.saturating_mul(item_bytes)).map(drop)
    }

    fn value(&mut self, tag: usize, depth: u32) -> Result<(), Fault> {
        self.values += 1;
        if depth > MAX_DEPTH {
            return Err(Fault::OverLimit(format!("it is nested more than {MAX_DEPTH} deep")));
        } else if self.values > MAX_VALUES {
            return Err(Fault::OverLimit(format!("it has more than {MAX_VALUES} values")));
        }
        match tag {
            1..=6 => self.take([1, 2, 4, 8, 4, 8][tag - 1]).map(drop),
            7 => self.counted(4, 1),
            8 => self.counted(2, 1),
            11 => self.counted(4, 4),
            12 => self.counted(4, 8),
            LIST => {
                let (item, count) = (self.number(1)?, self.number(4)?);
                (0..count).try_for_each(|_| self.value(item, depth + 1))
            }
            COMPOUND => loop {
                let field = self.number(1)?;
                if field == END {
                    return Ok(());
                }
                self.counted(2, 1)?;
                self.value(field, depth + 1)?;
            },
            _ => Err(format!("a value has the tag {tag}").into()),
        }
    }
}
