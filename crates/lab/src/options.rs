//! The options of a run, by the names and in the words of the command line.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use farfield_engine::{GpuOptions, Pool, ViewOptions, WorldOptions, text};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::error::unknown;

/// The options that are not a view's.
const NAMES: [&str; 15] = [
    "world",
    "frames",
    "warmup",
    "threads",
    "quality",
    "gpu",
    "validate",
    "seed",
    "solid",
    "region",
    "dimension",
    "finished-only",
    "skip-damaged",
    "height-scale",
    "cell-size",
];
/// Those whose value may name a file.
pub(crate) const FILES: [&str; 3] = ["world", "atlas", "blocks"];
const MAX_FRAMES: u32 = 1_000_000;

/// Valid values for some options. In JSON, numbers and switches have their own types.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options(BTreeMap<String, String>);

/// Options as the engine takes them.
#[derive(Clone)]
pub(crate) struct Parsed {
    pub(crate) world: String,
    pub(crate) world_options: WorldOptions,
    pub(crate) view: ViewOptions,
    pub(crate) gpu: GpuOptions,
    pub(crate) threads: NonZeroUsize,
    pub(crate) frames: u32,
    pub(crate) warmup: u32,
    /// The pixel target of the reference picture.
    pub(crate) quality: Option<f64>,
}

impl Options {
    /// Every option's name: its flag without the dashes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().chain(ViewOptions::NAMES.iter().copied())
    }

    /// Sets an option, or says what is wrong with its name or its value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        if !Self::names().any(|known| known == name) {
            return Err(unknown("option", name, Self::names()));
        }
        let value = match name {
            "off" if value.trim().is_empty() => "none".into(),
            "off" => value.replace('+', ","),
            _ => value.trim().to_owned(),
        };
        let checked = Parsed::default().set(name, &value);
        checked.map_err(|why| format!("invalid {name} {value:?}: {why}"))?;
        self.0.insert(name.into(), to_text(&to_json(name, &value)));
        Ok(())
    }

    /// An option's value, if it is set.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The options that are set, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// These options, with those of `other` in their place.
    pub(crate) fn with(&self, other: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(other.0.clone()).collect())
    }

    /// As `distance=1024 mesher=greedy`.
    pub(crate) fn label(&self) -> String {
        Vec::from_iter(self.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
    }

    pub(crate) fn parse(&self) -> Result<Parsed, String> {
        let mut parsed = Parsed::default();
        for (name, value) in self.iter() {
            parsed.set(name, value).map_err(|why| format!("invalid {name} {value:?}: {why}"))?;
        }
        Ok(parsed)
    }
}

impl Default for Parsed {
    fn default() -> Self {
        Self {
            world: "terrain".into(),
            world_options: WorldOptions::default(),
            view: ViewOptions::default(),
            gpu: GpuOptions::default(),
            threads: Pool::default_threads(),
            frames: 120,
            warmup: 3,
            quality: None,
        }
    }
}

impl Parsed {
    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let switch = || value.parse::<bool>().map_err(|_| "expected true or false");
        let count = |least: u32| {
            let count = value.parse().ok().filter(|count| (least..=MAX_FRAMES).contains(count));
            count.ok_or_else(|| format!("expected a whole number from {least} to {MAX_FRAMES}"))
        };
        let world = &mut self.world_options;
        match name {
            "world" if value.is_empty() => return Err("expected a name or a path".into()),
            "world" => self.world = value.into(),
            "frames" => self.frames = count(1)?,
            "warmup" => self.warmup = count(0)?,
            "threads" => self.threads = text::threads(value)?,
            "quality" => self.quality = Some(text::lod_pixels(value)?),
            "gpu" => self.gpu.device = Some(value.into()),
            "validate" => self.gpu.validate = switch()?,
            "seed" => world.seed = text::seed(value)?,
            "solid" => world.solid = switch()?,
            "region" => world.region = Some(text::region(value)?),
            "dimension" => world.dimension = value.parse().map_err(|why| format!("{why}"))?,
            "finished-only" => world.finished_only = switch()?,
            "skip-damaged" => world.skip_damaged = switch()?,
            "height-scale" => world.height_scale = text::scale(value)?,
            "cell-size" => world.cell_size = text::scale(value)?,
            _ => self.view.set(name, value)?,
        }
        Ok(())
    }

    /// Every option that has a value, defaults included.
    pub(crate) fn options(&self) -> Options {
        let world = &self.world_options;
        let region = world.region.map(|region| {
            let corners = [region.min.0.to_array(), region.max.0.to_array()];
            Vec::from_iter(corners.as_flattened().iter().map(i64::to_string)).join(",")
        });
        let own = [
            Some(self.world.clone()),
            Some(self.frames.to_string()),
            Some(self.warmup.to_string()),
            Some(self.threads.to_string()),
            self.quality.map(|pixels| pixels.to_string()),
            self.gpu.device.clone(),
            Some(self.gpu.validate.to_string()),
            Some(world.seed.to_string()),
            Some(world.solid.to_string()),
            region,
            Some(world.dimension.to_string()),
            Some(world.finished_only.to_string()),
            Some(world.skip_damaged.to_string()),
            Some(world.height_scale.to_string()),
            Some(world.cell_size.to_string()),
        ];
        let own = NAMES.into_iter().zip(own).filter_map(|(name, value)| Some((name, value?)));
        let all = own.chain(self.view.entries());
        Options(all.map(|(name, value)| (name.into(), to_text(&to_json(name, &value)))).collect())
    }
}

fn to_json(name: &str, text: &str) -> Value {
    match serde_json::from_str(text) {
        // Digits here are a name or a colour.
        _ if FILES.contains(&name) || name == "gpu" || name == "fog-colour" => text.into(),
        Ok(Value::Number(number)) => match number.as_f64() {
            Some(whole) if number.is_f64() && whole.fract() == 0.0 && whole.abs() < 1e15 => {
                (whole as i64).into()
            }
            _ => number.into(),
        },
        Ok(Value::Bool(switch)) => switch.into(),
        _ => text.into(),
    }
}

fn to_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Serialize for Options {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, value)| (name, to_json(name, value))))
    }
}

/// Values are checked when they are used, so results with another build's mesher can be read.
impl<'de> Deserialize<'de> for Options {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = BTreeMap::<String, Value>::deserialize(deserializer)?;
        Ok(Self(values.into_iter().map(|(name, value)| (name, to_text(&value))).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_keep_their_values_through_json_and_through_the_engines_types() {
        let mut options = Options::default();
        let given = [
            ("distance", "1e3"),
            ("lod-pixels", "0.5"),
            ("seed", "18446744073709551615"),
            ("solid", "true"),
            ("world", "1.0"),
            ("off", "ao+fog"),
            ("region", "-1,0,0,1,2,3"),
        ];
        given.iter().for_each(|(name, value)| options.set(name, value).unwrap());
        let json = serde_json::to_value(&options).unwrap();
        let expected = serde_json::json!({
            "distance": 1000, "lod-pixels": 0.5, "seed": u64::MAX, "solid": true,
            "world": "1.0", "off": "ao,fog", "region": "-1,0,0,1,2,3",
        });
        assert_eq!(json, expected);
        assert_eq!(serde_json::from_value::<Options>(json).unwrap(), options);
        let all = options.parse().unwrap().options();
        assert_eq!(all.with(&options), all);
        assert_eq!(all.parse().unwrap().options(), all);
    }
}
