//! The options of a run, by the names and in the words of the command line.

use std::collections::BTreeMap;

use farfield_engine::{DeviceOptions, ViewOptions, WorkerOptions, World, WorldOptions};
use farfield_options::{OptionHelp, OptionSet, options, tags, text};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::error::unknown;

options! {
    /// What a run is of, and how long it is.
    pub struct RunOptions {
        /// A built-in world, a file or a folder (default: the scenario's)
        "world" "WORLD" [SCENE FILE TEXT] world: std::path::PathBuf = "terrain".into(), text::path;
        /// Frames to measure (default: the scenario's)
        "frames" "N" [SCENE] frames: u32 = 120, |text| text::count(text, 1..=1_000_000);
        /// Frames to draw before measuring (default: until frame times settle)
        "warmup" "N" [] warmup: Option<u32> = None, |text| text::count(text, 0..=1_000_000);
        /// Measure error and flicker, against the truth with cells of P pixels
        "quality" "P" [] quality: Option<f64> = None, text::lod_pixels;
        /// Write every measured frame and its depths, outside the clock
        "keep-frames" "" [] keep_frames: bool = false, text::switch;
        /// Keep frames in flight, as a window does, and time them from one to the next
        "overlap" "" [] overlap: bool = false, text::switch;
    }
}

/// Valid values for some options. In JSON, numbers and switches have their own types.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options(BTreeMap<String, String>);

/// Options as the engine takes them.
#[derive(Clone, Default)]
pub(crate) struct Parsed {
    pub(crate) run: RunOptions,
    pub(crate) world: WorldOptions,
    pub(crate) view: ViewOptions,
    pub(crate) device: DeviceOptions,
    pub(crate) workers: WorkerOptions,
}

fn declarations() -> impl Iterator<Item = &'static OptionHelp> {
    Parsed::default().sets().map(|set| set.help()).into_iter().flatten()
}

/// The declaration of the option called `name`.
pub(crate) fn declaration(name: &str) -> Option<&'static OptionHelp> {
    declarations().find(|option| option.name == name)
}

/// Whether the option called `name` has a tag.
pub(crate) fn is_tagged(name: &str, tag: u8) -> bool {
    declaration(name).is_some_and(|option| option.is(tag))
}

/// Whether an option's value is the path of a file.
pub(crate) fn is_path(name: &str, value: &str) -> bool {
    is_tagged(name, tags::FILE) && !(name == "world" && World::names().contains(&value))
}

impl Options {
    /// Every option's name: its flag without the dashes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        declarations().map(|option| option.name)
    }

    /// Sets an option, or says what is wrong with its name or its value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let value = match name {
            "off" if value.trim().is_empty() => "none".into(),
            "off" => value.replace('+', ","),
            _ => value.trim().to_owned(),
        };
        Parsed::default().set(name, &value)?;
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
        self.iter().try_for_each(|(name, value)| parsed.set(name, value)).map(|()| parsed)
    }
}

impl Parsed {
    fn sets(&mut self) -> [&mut dyn OptionSet; 5] {
        [&mut self.run, &mut self.workers, &mut self.device, &mut self.world, &mut self.view]
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let has_it = |set: &&mut dyn OptionSet| set.help().iter().any(|one| one.name == name);
        let set = self.sets().into_iter().find(has_it);
        let set = set.ok_or_else(|| unknown("option", name, Options::names()))?;
        set.set(name, value).map_err(|why| format!("invalid {name} {value:?}: {why}"))
    }

    /// Every option that has a value, defaults included.
    pub(crate) fn options(mut self) -> Options {
        let all = self.sets().into_iter().flat_map(|set| set.entries());
        Options(all.map(|(name, value)| (name.into(), to_text(&to_json(name, &value)))).collect())
    }
}

fn to_json(name: &str, text: &str) -> Value {
    match serde_json::from_str(text) {
        _ if is_tagged(name, tags::TEXT) => text.into(),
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
