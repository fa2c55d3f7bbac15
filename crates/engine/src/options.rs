//! What a user may ask of a view. One table serves the command line, files and sweeps.

use std::path::PathBuf;

use farfield_renderer::{DrawMode, View};
use farfield_storage::Srgb;
use glam::DVec3;

use crate::text::{self, Named};
use crate::{MesherChoice, Techniques};

/// How one option is typed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionHelp {
    /// Its flag, without the dashes.
    pub name: &'static str,
    /// The form of its value.
    pub value: &'static str,
    /// What it means, and its default.
    pub help: &'static str,
}

macro_rules! view_options {
    ($(#[doc = $help:literal] $(#[doc = $more:literal])* $name:literal $value:literal
        $field:ident: $type:ty = $parse:expr, $show:expr;)*) => {
        /// A view, in which whatever is `None` is chosen by [`Self::resolve`].
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct ViewOptions {
            $(#[doc = $help] $(#[doc = $more])* pub $field: Option<$type>,)*
        }

        impl ViewOptions {
            /// The name of every option.
            pub const NAMES: &[&str] = &[$($name),*];
            /// How each is typed.
            pub const HELP: &[OptionHelp] =
                &[$(OptionHelp { name: $name, value: $value, help: concat!($help $(, $more)*).trim_ascii() }),*];

            /// Sets an option from its name and its text. The error says what was expected.
            pub fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
                match name {
                    $($name => self.$field = Some($parse(text)?),)*
                    _ => return Err(format!("there is no option \"{name}\"")),
                }
                Ok(())
            }

            /// The options that are set, as text that [`Self::set`] takes back.
            pub fn entries(&self) -> Vec<(&'static str, String)> {
                [$(self.$field.clone().map(|value| ($name, $show(value).to_string()))),*].into_iter().flatten().collect()
            }
        }
    };
}

view_options! {
    /// The eye (default: a good view of the world)
    "camera" "X,Y,Z" camera: DVec3 = text::point, commas;
    /// What it looks at
    "look-at" "X,Y,Z" look_at: DVec3 = text::point, commas;
    /// The picture in pixels (default: 1920x1080; 1280x720 on a software driver)
    "size" "WxH" size: [u32; 2] = text::size, |[width, height]: [u32; 2]| format!("{width}x{height}");
    /// The vertical field of view (default: 70)
    "fov" "DEGREES" fov_degrees: f64 = text::fov, f64::from;
    /// The view radius (default: a bounded world whole; else 1048576, or 262144 on a software driver)
    "distance" "BLOCKS" distance_blocks: f64 = text::distance, f64::from;
    /// The widest that a coarse cell may be on screen; 0 is full detail everywhere (default: 2; 4
    /// for an endless world on a software driver)
    "lod-pixels" "P" lod_pixels: f64 = text::lod_pixels, f64::from;
    /// The cap on the world's data, such as 512MiB or 2GB (default: from the device's memory)
    "memory-budget" "SIZE" memory_budget_bytes: u64 = text::bytes, u64::from;
    /// What a pixel shows: shaded (default), albedo, lod, normals, quads or overdraw
    "view" "VIEW" view: View = View::parse, View::name;
    /// indirect (default), or direct for the baseline of one draw call a chunk
    "draw" "MODE" draw: DrawMode = DrawMode::parse, DrawMode::name;
    /// What turns chunks into quads: naive, culled, greedy (default) or compute
    "mesher" "MESHER" mesher: MesherChoice = MesherChoice::parse, MesherChoice::name;
    /// Techniques to switch off: ao, frustum, facing, occlusion, shadows, fog, refraction,
    /// reflection, smoothing, glass, fragments; or none
    "off" "A,B,…" off: Techniques = text::techniques, text::technique_names;
    /// The direction towards the sun
    "sun" "X,Y,Z" sun: DVec3 = text::direction, commas;
    /// How dark a closed corner is, from 0 to 1 (default: 0.65)
    "ao-strength" "AMOUNT" ao_strength: f64 = |text| text::number(text, 0.0..=1.0), f64::from;
    /// How far from the eye shadows reach (default: 11664)
    "shadow-distance" "BLOCKS" shadow_blocks: f64 = text::shadow_distance, f64::from;
    /// Linear fog between two distances (default: haze that scales with the view distance)
    "fog" "START,END" fog_blocks: [f64; 2] = text::span, commas;
    /// The colour of the fog and of the horizon (default: the sky's)
    "fog-colour" "RRGGBB" fog_colour: Srgb = text::colour, |Srgb([r, g, b])| format!("#{r:02x}{g:02x}{b:02x}");
    /// Your own 16x16 tiles, in a grid
    "atlas" "FILE.png" atlas: PathBuf = text::path, lossy;
    /// Which tiles or colour each block has
    "blocks" "FILE.toml" blocks: PathBuf = text::path, lossy;
}

fn commas<const N: usize>(numbers: impl Into<[f64; N]>) -> String {
    numbers.into().map(|number| number.to_string()).join(",")
}

fn lossy(path: PathBuf) -> String {
    path.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Technique;

    #[test]
    fn every_option_survives_its_own_text() {
        let typed = [
            "-1.5,2,1e9",
            "0,0,0.1",
            "640x360",
            "33.3",
            "65536",
            "0",
            "1.5GiB",
            "lod",
            "direct",
            "compute",
            "fog,ao",
            "1,2,3",
            "0.5",
            "100",
            "10,20.5",
            "80a0FF",
            "a b.png",
            "é.toml",
        ];
        let (mut first, mut second) = (ViewOptions::default(), ViewOptions::default());
        ViewOptions::NAMES
            .iter()
            .zip(typed)
            .for_each(|(name, text)| first.set(name, text).unwrap());
        assert_eq!(first.entries().len(), ViewOptions::NAMES.len());
        first.entries().iter().for_each(|(name, text)| second.set(name, text).unwrap());
        assert_eq!(first, second);
    }

    #[test]
    fn the_help_names_every_choice() {
        fn check<T: Named>(option: &str) {
            let help = ViewOptions::HELP.iter().find(|help| help.name == option).unwrap().help;
            T::ALL.iter().for_each(|(name, _)| assert!(help.contains(name), "{name}"));
        }
        check::<View>("view");
        check::<DrawMode>("draw");
        check::<MesherChoice>("mesher");
        check::<Technique>("off");
    }
}
