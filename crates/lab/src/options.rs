//! The options of a run, as text, with the names and the syntax of the command line.

use std::collections::BTreeMap;

use farfield_engine::{
    BUILTIN_SHADERS, DeviceOptions, ShaderOptions, ViewOptions, WorkerOptions, World, WorldOptions,
};
use farfield_options::{OptionHelp, OptionSet, Param, Params, Value as _, options, tags, text};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::error::unknown;

options! {
    /// The world of a run, its length, and what it measures.
    pub struct RunOptions {
        /// A built-in world, a file or a folder (default: the scenario's)
        "world" "WORLD" [SCENE FILE TEXT] world: std::path::PathBuf = "terrain".into(), text::path;
        /// Frames to measure (default: the scenario's)
        "frames" "N" [SCENE] frames: u32 = 120, 1..=1_000_000;
        /// Frames to draw before measuring (default: until frame times settle)
        "warmup" "N" [] warmup: Option<u32> = None, 0..=1_000_000;
        /// Measure error and flicker, against a reference picture with cells of P pixels
        "quality" "P" [] quality: Option<f64> = None, text::LOD_PIXELS;
        /// With --quality, also measure the error of every Nth frame as it was drawn
        "quality-every" "N" [] quality_every: Option<u32> = None, 1..=1_000_000;
        /// Make this many nodes between two frames, untimed, so that streaming repeats exactly
        "nodes-per-frame" "N" [] nodes_per_frame: Option<u32> = None, 1..=1_000_000;
        /// Write every measured frame and its depths. The writing is not timed
        "keep-frames" "" [] keep_frames: bool = false, text::switch;
        /// Keep frames in flight, as a window does, and time the intervals between them
        "overlap" "" [] overlap: bool = false, text::switch;
    }
}

impl RunOptions {
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.quality_every.is_some() && self.quality.is_none() {
            Err("--quality-every needs --quality, which sets the detail of the reference")
        } else if self.nodes_per_frame.is_some() && self.overlap {
            Err("--nodes-per-frame waits for each frame, so it cannot be used with --overlap")
        } else {
            Ok(())
        }
    }
}

/// The option that holds the parameters of plug-ins. [`Options`] keeps each as `param.NAME`.
pub(crate) const PARAM: &str = "param";

fn param_name(option: &str) -> Option<&str> {
    option.strip_prefix(PARAM)?.strip_prefix('.')
}

/// A map from option names to validated text values. Numbers and switches serialize as JSON numbers
/// and booleans.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options(BTreeMap<String, String>);

/// [`Options`] parsed into the engine's typed option sets.
#[derive(Clone, Default)]
pub(crate) struct Parsed {
    pub(crate) run: RunOptions,
    pub(crate) world: WorldOptions,
    pub(crate) view: ViewOptions,
    pub(crate) device: DeviceOptions,
    pub(crate) shaders: ShaderOptions,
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
pub(crate) fn is_tagged(name: &str, tag: u16) -> bool {
    match param_name(name) {
        Some(param) => Param::tags_of(param) & tag == tag,
        None => declaration(name).is_some_and(|option| option.is(tag)),
    }
}

/// Whether an option's value is the path of a file.
pub(crate) fn is_path(name: &str, value: &str) -> bool {
    let is_built_in = match name {
        "world" => World::names().contains(&value),
        name => name == "shaders" && value == BUILTIN_SHADERS,
    };
    is_tagged(name, tags::FILE) && !is_built_in
}

impl Options {
    /// Every option's name: its flag without the dashes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        declarations().map(|option| option.name)
    }

    /// Sets an option, or says what is wrong with its name or its value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        if name == PARAM {
            let params = Params::parse(value)?;
            return params
                .iter()
                .try_for_each(|(name, value)| self.set(&format!("{PARAM}.{name}"), value));
        }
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

    /// These options, overridden by those of `other`.
    pub(crate) fn with(&self, other: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(other.0.clone()).collect())
    }

    /// A label such as `distance=1024 mesher=greedy`.
    pub(crate) fn label(&self) -> String {
        Vec::from_iter(self.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
    }

    pub(crate) fn parse(&self) -> Result<Parsed, String> {
        let mut parsed = Parsed::default();
        self.iter().try_for_each(|(name, value)| parsed.set(name, value)).map(|()| parsed)
    }
}

impl Parsed {
    fn sets(&mut self) -> [&mut dyn OptionSet; 6] {
        [
            &mut self.run,
            &mut self.workers,
            &mut self.device,
            &mut self.shaders,
            &mut self.world,
            &mut self.view,
        ]
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        if let Some(param) = param_name(name) {
            let earlier = self.world.params.text().map_or(String::new(), |text| text + "\n");
            return self.set(PARAM, &format!("{earlier}{param}={value}"));
        }
        let has_it = |set: &&mut dyn OptionSet| set.help().iter().any(|one| one.name == name);
        let set = self.sets().into_iter().find(has_it);
        let set = set.ok_or_else(|| unknown("option", name, Options::names()))?;
        set.set(name, value).map_err(|why| format!("invalid {name} {value:?}: {why}"))
    }

    /// Every option that has a value, defaults included.
    pub(crate) fn options(mut self) -> Options {
        let params = std::mem::take(&mut self.world.params);
        let params =
            params.iter().map(|(name, value)| (format!("{PARAM}.{name}"), value.to_owned()));
        let declared = self.sets().into_iter().flat_map(|set| set.entries());
        let all = declared.map(|(name, value)| (name.to_owned(), value)).chain(params);
        Options(all.map(|(name, value)| (name.clone(), to_text(&to_json(&name, &value)))).collect())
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

/// Values are not validated here, so that results which name another build's custom mesher still
/// open.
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
