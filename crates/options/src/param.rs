//! Parameters of plug-ins, which `--param NAME=VALUE` sets.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock};

use crate::{Parser, Registry, Value};

static REGISTERED: Registry<Param> = Registry::empty();

/// A value that a plug-in reads, and that users can set and sweep. Keep it in a `static`, and
/// [register](Self::register) it.
///
/// Opening a world sets every parameter of the process, to its value in the world's options or else
/// to its default.
pub struct Param {
    name: &'static str,
    kind: Kind,
    shapes_world: bool,
    text: RwLock<Option<String>>,
    /// The bits of the value as an `f64`, so that reading a number takes no lock.
    number: AtomicU64,
}

enum Kind {
    Number { default: f64, limits: RangeInclusive<f64> },
    Text,
    File,
}

impl Param {
    const fn new(name: &'static str, kind: Kind, number: f64) -> Self {
        let number = AtomicU64::new(number.to_bits());
        Self { name, kind, shapes_world: false, text: RwLock::new(None), number }
    }

    /// A number within `limits`.
    pub const fn number(name: &'static str, default: f64, limits: RangeInclusive<f64>) -> Self {
        Self::new(name, Kind::Number { default, limits }, default)
    }

    /// Any text.
    pub const fn text(name: &'static str) -> Self {
        Self::new(name, Kind::Text, f64::NAN)
    }

    /// The path of a file. No output may replace the file, and benchmarks and saves notice a change.
    pub const fn file(name: &'static str) -> Self {
        Self::new(name, Kind::File, f64::NAN)
    }

    /// Marks a parameter that changes a world's blocks. Saves then record it, and runs that differ
    /// in it count as different scenes.
    #[must_use]
    pub const fn of_world(mut self) -> Self {
        self.shapes_world = true;
        self
    }

    /// Makes the parameter known to this process's options. Panics if its name is taken, or has
    /// other characters than letters, digits and `-`.
    pub fn register(&'static self) {
        assert!(is_name(self.name), "{:?} cannot name a parameter", self.name);
        REGISTERED.add(self.name, self, []);
    }

    /// The value of a number. This is cheap enough to call for every node.
    pub fn get(&self) -> f64 {
        f64::from_bits(self.number.load(Ordering::Relaxed))
    }

    /// The value as it was given, if it was.
    pub fn given(&self) -> Option<String> {
        self.text.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set(&self, text: Option<&String>) {
        if let Kind::Number { default, limits } = &self.kind {
            let number = text.and_then(|text| limits.parse(text).ok()).unwrap_or(*default);
            self.number.store(number.to_bits(), Ordering::Relaxed);
        }
        *self.text.write().unwrap_or_else(PoisonError::into_inner) = text.cloned();
    }

    /// The [`tags`](crate::tags) that the parameter called `name` has as an option.
    pub fn tags_of(name: &str) -> u16 {
        let Some(param) = find(name) else { return 0 };
        let of_kind = match param.kind {
            Kind::Number { .. } => 0,
            Kind::Text => crate::tags::TEXT,
            Kind::File => crate::tags::TEXT | crate::tags::FILE,
        };
        of_kind | if param.shapes_world { crate::tags::SCENE } else { 0 }
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

fn find(name: &str) -> Option<crate::Plugin<Param>> {
    REGISTERED.all().into_iter().find(|param| param.name == name)
}

/// The values that `--param` gave, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Params(BTreeMap<String, String>);

impl Params {
    /// The form of the option's value.
    pub const FORM: &str = "NAME=VALUE";

    /// Reads a `NAME=VALUE` from each line. In a name, `_` stands for `-`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut values = BTreeMap::new();
        for line in text.split('\n') {
            let pair = line
                .split_once('=')
                .map(|(name, value)| (name.trim().replace('_', "-"), value.trim()));
            let Some((name, value)) = pair.filter(|(name, _)| is_name(name)) else {
                return Err("expected NAME=VALUE, with letters, digits and - in the name".into());
            };
            if let Some(Kind::Number { limits, .. }) = find(&name).as_ref().map(|it| &it.kind) {
                limits.parse(value).map_err(|why| format!("for {name}, {why}"))?;
            }
            if values.insert(name.clone(), value.to_owned()).is_some() {
                return Err(format!("{name} is given twice"));
            }
        }
        Ok(Self(values))
    }

    /// Each name and its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    fn with_tag(&self, tag: u16) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter(move |(name, _)| Param::tags_of(name) & tag != 0)
    }

    /// The files that the values name.
    pub fn files(&self) -> Vec<PathBuf> {
        self.with_tag(crate::tags::FILE).map(|(_, path)| path.into()).collect()
    }

    /// The values that change a world's blocks, with absolute paths for files.
    #[must_use]
    pub fn of_world(&self) -> Self {
        let entry = |(name, value): (&str, &str)| {
            let is_file = Param::tags_of(name) & crate::tags::FILE != 0;
            let path = std::path::absolute(value).ok().filter(|_| is_file);
            (name.into(), path.map_or(value.into(), |path| path.to_string_lossy().into()))
        };
        Self(self.with_tag(crate::tags::SCENE).map(entry).collect())
    }

    /// Sets every registered parameter. Returns a warning for each value that none of them takes.
    #[must_use]
    pub fn apply(&self) -> Vec<String> {
        let all = REGISTERED.all();
        all.iter().for_each(|param| param.set(self.0.get(param.name)));
        let known = match Vec::from_iter(all.iter().map(|param| param.name)).join(", ") {
            names if names.is_empty() => "no plug-in of this program has a parameter".into(),
            names => format!("the parameters are {names}"),
        };
        let unknown = self.0.keys().filter(|name| find(name).is_none());
        unknown.map(|name| format!("--param {name} has no effect: {known}")).collect()
    }

    /// Sets only the registered parameters that change a world's blocks.
    pub fn apply_to_world(&self) {
        let all = REGISTERED.all().into_iter().filter(|param| param.shapes_world);
        all.for_each(|param| param.set(self.0.get(param.name)));
    }
}

impl Value for Params {
    fn text(&self) -> Option<String> {
        let lines = Vec::from_iter(self.iter().map(|(name, value)| format!("{name}={value}")));
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
