//! Reading a scenario's TOML, with errors that name the line.

use std::ops::RangeInclusive;
use std::path::Path;

use farfield_options::{Parser, text};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::path::Waypoint;
use super::{CameraPath, Edits, Mode, Scenario};
use crate::error::unknown;
use crate::options::{PARAM, is_path};
use crate::{Error, Options};

const OWN_KEYS: [&str; 5] = ["description", "mode", "path", "edits", "software"];
/// Each kind of path, with its keys.
const PATHS: [(&str, &[&str]); 9] = [
    ("still", &[]),
    ("orbit", &["turns", "radius-blocks"]),
    ("fly", &["blocks-per-frame", "clearance-blocks"]),
    ("teleport", &["distance-blocks", "clearance-blocks"]),
    ("waypoints", &["waypoints"]),
    ("vista", &["turns", "clearance-blocks"]),
    ("cruise", &["blocks-per-frame", "clearance-blocks"]),
    ("turn", &["degrees-per-frame", "clearance-blocks"]),
    ("about-face", &["clearance-blocks"]),
];

/// A parse error: its byte offset and its message.
type ParseError = (usize, String);

pub(super) fn read(file: &Path) -> Result<Scenario, Error> {
    let bytes = std::fs::read(file).map_err(|why| Error::read(file, why))?;
    // A byte order mark overrides UTF-8.
    let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
        return Err(Error::read(file, "a scenario is TOML text: save it as UTF-8"));
    };
    parse(file, &text)
}

pub(super) fn parse(file: &Path, text: &str) -> Result<Scenario, Error> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let syntax = |error: toml::de::Error| {
        let hint = if text.contains('\u{a0}') { ". The file has non-breaking spaces" } else { "" };
        (error.span().map_or(0, |span| span.start), format!("{}{hint}", error.message()))
    };
    let scenario = DeTable::parse(&text)
        .map_err(syntax)
        .and_then(|root| scenario(file, Table { entries: root.get_ref(), at: 0 }));
    scenario.map_err(|(at, why)| {
        let line = 1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count();
        Error::Scenario { file: file.into(), line, why }
    })
}

fn scenario(file: &Path, root: Table<'_>) -> Result<Scenario, ParseError> {
    if root.entries.is_empty() {
        return Err((0, "the scenario is empty: give at least a world".into()));
    }
    root.allow(&Vec::from_iter(OWN_KEYS.into_iter().chain(Options::names())))?;
    let software = root.table("software")?;
    software.iter().try_for_each(|table| table.allow(&Vec::from_iter(Options::names())))?;
    let mode = root.get("mode", |mode| match mode {
        "steady" => Ok(Mode::Steady),
        "streaming" => Ok(Mode::Streaming),
        "cold" => Ok(Mode::Cold),
        _ => Err(unknown("mode", mode, ["steady", "streaming", "cold"])),
    })?;
    if let Some(edits) = root.table("edits")?.filter(|_| mode.is_none_or(|m| m == Mode::Steady)) {
        return Err((edits.at, "edits are made in real time: set mode = \"streaming\"".into()));
    }
    Ok(Scenario {
        name: file.file_stem().unwrap_or_default().to_string_lossy().into(),
        description: root.get("description", |text| Ok(text.into()))?.unwrap_or_default(),
        mode: mode.unwrap_or(Mode::Steady),
        path: root.table("path")?.map_or(Ok(CameraPath::Still), camera_path)?,
        edits: root.table("edits")?.map(edits).transpose()?,
        options: options(file, root)?,
        software: software.map(|table| options(file, table)).transpose()?.unwrap_or_default(),
    })
}

fn options(file: &Path, table: Table<'_>) -> Result<Options, ParseError> {
    let mut options = Options::default();
    let params = table.table(PARAM)?;
    let own = Options::names().filter(|name| *name != PARAM).map(|name| (table, name, name.into()));
    let params = params.iter().flat_map(|&params| {
        let keys = params.entries.keys().map(|key| key.get_ref().as_ref());
        keys.map(move |key: &str| (params, key, format!("{PARAM}.{}", key.replace('_', "-"))))
    });
    for (table, key, name) in own.chain(params) {
        let name: &str = &name;
        table.get(key, |value| {
            // A file beside the scenario is found from any working folder.
            let beside = file.parent().unwrap_or(file).join(value);
            let is_file = is_path(name, value) && beside.exists();
            options.set(name, beside.to_str().filter(|_| is_file).unwrap_or(value))
        })?;
    }
    Ok(options)
}

fn camera_path(table: Table<'_>) -> Result<CameraPath, ParseError> {
    let kinds = PATHS.map(|(kind, _)| kind);
    let known = table.get("kind", |kind| {
        let found = PATHS.iter().find(|(known, _)| *known == kind);
        found.ok_or_else(|| unknown("kind", kind, kinds))
    })?;
    let Some(&(kind, keys)) = known else {
        table.allow(&Vec::from_iter(
            PATHS.iter().flat_map(|path| path.1).copied().chain(["kind"]),
        ))?;
        return Err((table.at, format!("a path needs a kind: one of {}", kinds.join(", "))));
    };
    table.allow(&[keys, &["kind"]].concat())?;
    let clearance_blocks = table.number("clearance-blocks", 0.0..=1e6, 48.0)?;
    Ok(match kind {
        "orbit" => CameraPath::Orbit {
            turns: table.number("turns", -1e3..=1e3, 1.0)?,
            radius_blocks: table.number("radius-blocks", 0.0..=1e7, 48.0)?,
        },
        "fly" => CameraPath::Fly {
            blocks_per_frame: table.number("blocks-per-frame", 0.0..=1e3, 2.0)?,
            clearance_blocks,
        },
        "teleport" => CameraPath::Teleport {
            distance_blocks: table.number("distance-blocks", 0.0..=1e9, 100_000.0)?,
            clearance_blocks,
        },
        "vista" => {
            CameraPath::Vista { turns: table.number("turns", -1.0..=1.0, 0.03)?, clearance_blocks }
        }
        "cruise" => CameraPath::Cruise {
            blocks_per_frame: table.number("blocks-per-frame", 0.0..=1e3, 64.0)?,
            clearance_blocks: table.number("clearance-blocks", 0.0..=1e6, 4500.0)?,
        },
        "turn" => CameraPath::Turn {
            degrees_per_frame: table.number("degrees-per-frame", -180.0..=180.0, 3.0)?,
            clearance_blocks,
        },
        "about-face" => CameraPath::AboutFace { clearance_blocks },
        "waypoints" => CameraPath::Waypoints { waypoints: waypoints(table)? },
        _ => CameraPath::Still,
    })
}

fn waypoints(path: Table<'_>) -> Result<Vec<Waypoint>, ParseError> {
    let list = path.entries.get("waypoints").and_then(|list| list.get_ref().as_array());
    let list = list.filter(|list| !list.is_empty()).ok_or_else(|| {
        (path.at, "this path needs waypoints = [{ frame = 0, camera = …, look-at = … }, …]".into())
    })?;
    let mut waypoints: Vec<Waypoint> = Vec::new();
    for entry in list.iter() {
        let table = Table::of(entry, "a waypoint")?;
        table.allow(&["frame", "camera", "look-at"])?;
        let missing = |key: &str| (table.at, format!("this waypoint has no {key}"));
        let point =
            |key| table.get(key, |point| text::POINT.parse(point))?.ok_or_else(|| missing(key));
        let (camera, look_at) = (point("camera")?, point("look-at")?);
        let frame = table.get("frame", |frame| (0.0..=1e9).parse(frame))?;
        let frame = frame.ok_or_else(|| missing("frame"))?;
        if (look_at - camera).try_normalize().is_none() {
            return Err((table.at, "this waypoint's camera is on its own target".into()));
        } else if waypoints.last().is_some_and(|last| last.frame >= frame) {
            return Err((table.at, "each waypoint's frame must be later than the last".into()));
        }
        waypoints.push(Waypoint { frame, camera: camera.into(), look_at: look_at.into() });
    }
    Ok(waypoints)
}

fn edits(table: Table<'_>) -> Result<Edits, ParseError> {
    table.allow(&["per-frame", "size-blocks"])?;
    let count = |key, most: u32| {
        let parse =
            |value: &str| (1..=most).parse(value).map_err(|why| format!("invalid {key}: {why}"));
        table.get(key, parse).map(|count| count.unwrap_or(1))
    };
    Ok(Edits { per_frame: count("per-frame", 1024)?, size_blocks: count("size-blocks", 64)? })
}

#[derive(Clone, Copy)]
struct Table<'a> {
    entries: &'a DeTable<'a>,
    at: usize,
}

impl<'a> Table<'a> {
    fn of(value: &'a Spanned<DeValue<'a>>, what: &str) -> Result<Self, ParseError> {
        let at = value.span().start;
        let entries = value.get_ref().as_table();
        Ok(Self { entries: entries.ok_or_else(|| (at, format!("{what} must be a table")))?, at })
    }

    fn table(self, key: &str) -> Result<Option<Self>, ParseError> {
        self.entries.get(key).map(|value| Self::of(value, key)).transpose()
    }

    /// Fails on the first key in the file that is not one of `keys`.
    fn allow(self, keys: &[&str]) -> Result<(), ParseError> {
        let strange = self.entries.keys().filter(|key| !keys.contains(&key.get_ref().as_ref()));
        let Some(key) = strange.min_by_key(|key| key.span().start) else { return Ok(()) };
        let (at, key) = (key.span().start, key.get_ref().as_ref());
        if key == "options" || Options::names().any(|name| name == key) {
            return Err((at, format!("{key:?} is out of place: options go before any [table]")));
        }
        Err((at, unknown("key", key, keys.iter().copied())))
    }

    fn get<T>(
        self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, ParseError> {
        let Some(value) = self.entries.get(key) else { return Ok(None) };
        let text = as_text(value.get_ref()).ok_or_else(|| format!("{key} takes a plain value"));
        text.and_then(|text| parse(&text)).map(Some).map_err(|why| (value.span().start, why))
    }

    fn number(
        self,
        key: &str,
        range: RangeInclusive<f64>,
        default: f64,
    ) -> Result<f64, ParseError> {
        let parse = |value: &str| {
            Parser::parse(&range, value).map_err(|why| format!("invalid {key}: {why}"))
        };
        Ok(self.get(key, parse)?.unwrap_or(default))
    }
}

/// Formats a TOML value as it would be typed after its flag.
fn as_text(value: &DeValue<'_>) -> Option<String> {
    Some(match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(n) => i128::from_str_radix(n.as_str(), n.radix()).ok()?.to_string(),
        DeValue::Float(number) => number.as_str().into(),
        DeValue::Boolean(switch) => switch.to_string(),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| as_text(item.get_ref()));
            items.collect::<Option<Vec<_>>>()?.join(",")
        }
        DeValue::Datetime(_) | DeValue::Table(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "world = 'flat'\ndistance = 16_384\nsun = [1, 2.5, 0]\noff = ['ao', 'fog']\n\n\
        [path]\nkind = 'orbit'\nturns = 2\n";

    fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Scenario, String> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("mine.toml");
        std::fs::write(&file, bytes).unwrap();
        read(&file).map_err(|error| error.to_string())
    }

    #[test]
    fn byte_order_marks_and_line_endings_read_alike() {
        let plain = read_bytes(TEXT).unwrap();
        assert_eq!(plain.options.label(), "distance=16384 off=ao,fog sun=1,2.5,0 world=flat");
        assert_eq!(plain.path, CameraPath::Orbit { turns: 2.0, radius_blocks: 48.0 });
        let windows = format!("\u{feff}{}", TEXT.replace('\n', "\r\n"));
        assert_eq!(read_bytes(&windows).unwrap(), plain);
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let wide = Vec::from_iter(windows.encode_utf16().flat_map(unit));
            assert_eq!(read_bytes(wide).unwrap(), plain);
        }
    }

    #[test]
    fn a_mistake_names_its_line_and_the_nearest_valid_word() {
        for (right, wrong, expected) in [
            (
                "distance",
                "distnace",
                r#"line 2: unknown key "distnace": the nearest valid key is "distance""#,
            ),
            (
                "distance",
                "lod_pixels",
                r#"line 2: unknown key "lod_pixels": the nearest valid key is "lod-pixels""#,
            ),
            ("turns", "trns", r#"line 8: unknown key "trns": the nearest valid key is "turns""#),
            ("kind", "knid", r#"line 7: unknown key "knid": the nearest valid key is "kind""#),
            ("[path]", "[paht]", r#"line 6: unknown key "paht": the nearest valid key is "path""#),
            ("orbit", "orbt", r#"line 7: unknown kind "orbt": the nearest valid kind is "orbit""#),
            ("turns", "frames", r#"line 8: "frames" is out of place"#),
            ("16_384", "-5", "line 2: invalid distance"),
            ("turns = 2", "turns = nan", "line 8: invalid turns"),
            ("turns = 2", "turns 2", "line 8: "),
            (TEXT, "# nothing", "line 1: the scenario is empty"),
        ] {
            let error = read_bytes(TEXT.replace(right, wrong).replace('\n', "\r\n")).unwrap_err();
            assert!(error.contains(&format!("mine.toml, {expected}")), "{error}");
        }
    }

    #[test]
    fn a_world_is_found_beside_its_scenario() {
        let folder = tempfile::tempdir().unwrap();
        let world = folder.path().join("castle.vox");
        std::fs::write(&world, "").unwrap();
        let scenario = parse(&folder.path().join("a.toml"), "world = 'castle.vox'").unwrap();
        assert_eq!(scenario.options.get("world"), world.to_str());
    }
}
