//! The options of a view, and the settings that they resolve to.

use std::path::PathBuf;
use std::sync::Arc;

use farfield_assets::Atlas;
use farfield_options::text::{self, MAX_DISTANCE_BLOCKS};
use farfield_options::{Form, Named, OptionSet, options};
use farfield_renderer::{DrawMode, View};
use farfield_storage::Srgb;
use farfield_stream::LodMetric;
use glam::DVec3;

use crate::{MesherChoice, Techniques};

/// Each of `settings` is both an option and a field of [`Settings`], with its default on a GPU.
/// `others` are declared as in [`options!`].
macro_rules! view_options {
    (settings { $($(#[doc = $help:literal])+ $name:literal $form:literal [$($tag:ident)*]
        $field:ident: $type:ty = $default:expr, $parse:expr;)* }
     others { $($(#[doc = $about:literal])+ $flag:literal $value:literal $tags:tt
        $other:ident: $kind:ty = $initial:expr $(=> $resolved:expr)?, $read:expr;)* }) => {
        options! {
            /// A view, in which whatever is `None` is chosen by [`Self::resolve`].
            pub struct ViewOptions {
                $($(#[doc = $about])+ $flag $value $tags $other: $kind = $initial $(=> $resolved)?, $read;)*
                $($(#[doc = $help])+ $name $form [$($tag)*] $field: Option<$type> = None => $default, $parse;)*
            }
        }

        /// An engine's settings. [`ViewOptions::resolve`] makes them.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Settings {
            $($(#[doc = $help])+ pub $field: $type,)*
            /// Where linear fog starts and ends. `None` is haze.
            pub fog_blocks: Option<[f64; 2]>,
            /// The colour of the fog and of the horizon. `None` is the sky's.
            pub fog_colour: Option<Srgb>,
            pub(crate) atlas: Arc<Atlas>,
            /// Warnings about the camera that was resolved with these settings.
            pub(crate) camera_warnings: Vec<String>,
        }

        impl ViewOptions {
            pub(crate) fn settings(&self, atlas: Atlas, camera_warnings: Vec<String>) -> Settings {
                let (fog_blocks, fog_colour, atlas) = (self.fog_blocks, self.fog_colour, atlas.into());
                Settings { $($field: self.$field.unwrap_or($default),)* fog_blocks, fog_colour, atlas, camera_warnings }
            }

            pub(crate) fn of(settings: &Settings) -> Self {
                let ([atlas, blocks], &Settings { fog_blocks, fog_colour, .. }) = (settings.atlas.files().clone(), settings);
                Self { $($field: Some(settings.$field),)* fog_blocks, fog_colour, atlas, blocks, ..Self::default() }
            }
        }
    };
}

pub(crate) const FOV_DEGREES: f64 = 70.0;

view_options! {
    settings {
        /// The picture in pixels (default: 1920x1080; 1280x720 on a software driver)
        "size" "WxH" [SCENE] size: [u32; 2] = [1920_u32, 1080], text::SIZE;
        /// Draw at this share of --size, from 0.25 to 1, and upscale (default: 1; play chooses by GPU and window)
        "render-scale" "S" [] render_scale: f64 = 1.0, 0.25..=1.0;
        /// The view radius (default: a bounded world whole; else 1048576, or 262144 on a software driver)
        "distance" "BLOCKS" [SCENE] distance_blocks: f64 = 1_048_576.0, 1.0..=MAX_DISTANCE_BLOCKS;
        /// The largest error of a coarse cell, in drawn pixels; 0 is full detail everywhere (default: 2; 4
        /// for an endless world on an integrated GPU or a software driver)
        "lod-pixels" "P" [] lod_pixels: f64 = 2.0, text::LOD_PIXELS;
        /// What --lod-pixels limits: width, a cell's size on screen; or error, how far a coarse surface is from the fine one
        "lod-metric" "NAME" [RARE] lod_metric: LodMetric = LodMetric::Width, LodMetric::parse;
        /// How far under --lod-pixels a node must be to merge again, as a share from 0 to 0.9
        "hysteresis" "SHARE" [RARE] hysteresis: f64 = 0.2, 0.0..=0.9;
        /// How many times --lod-pixels the error of a node that is hidden or out of view may be, from 1 to 64
        "unseen-scale" "FACTOR" [RARE] unseen_scale: f64 = 6.0, 1.0..=64.0;
        /// How far beyond each side of the picture nodes have full detail, ready for a turn
        "view-margin" "DEGREES" [RARE] view_margin_degrees: f64 = 2.0, 0.0..=90.0;
        /// The last level that is meshed with ambient occlusion, which nearly doubles its quads
        "ao-level" "LEVEL" [RARE] ao_level: u32 = 1_u32, 0..=20;
        /// The most that a frame uploads, from 16KiB; a small budget lowers it (default: 2MiB)
        "upload-cap" "SIZE" [RARE] upload_cap_bytes: u64 = 2_u64 << 20, UPLOAD_CAP;
        /// The cap on the world's data, such as 512MiB or 2GB (default: from the device's memory)
        "memory-budget" "SIZE" [] memory_budget_bytes: u64 = 2_u64 << 30, text::BYTES;
        /// What a pixel shows: shaded, albedo, lod, normals, quads or overdraw
        "view" "VIEW" [LOOK] view: View = View::Shaded, View::parse;
        /// How to draw: indirect; its rivals mesh-shader and hybrid; direct, a call for each chunk; or ray-march, with no quads
        "draw" "MODE" [] draw: DrawMode = DrawMode::Indirect, DrawMode::parse;
        /// The most pixels in the bounds of a quad that --draw hybrid rasterises in compute, to 1024
        "hybrid-pixels" "N" [RARE] hybrid_pixels: u32 = 64_u32, 0..=1024;
        /// What turns chunks into quads: naive, culled, greedy or compute
        "mesher" "MESHER" [MESHING] mesher: MesherChoice = MesherChoice::Greedy, MesherChoice::parse;
        /// Techniques to switch off: ao, frustum, facing, occlusion, shadows, fog, refraction,
        /// reflection, smoothing, glass, fragments, fine-culling, shadow-cache, antialiasing, fade, clouds, visibility
        "off" "A,B,…" [MESHING] off: Techniques = Techniques::default(), Techniques::parse;
        /// The direction towards the sun (default: from the side of the default view)
        "sun" "X,Y,Z" [LOOK] sun: DVec3 = DVec3::Y, text::DIRECTION;
        /// The share of the sky that clouds cover, from 0 to 1 (default: 0.35; 0 in a bounded world, but for the default view of a landscape)
        "clouds" "COVER" [LOOK] cloud_cover: f64 = 0.35, 0.0..=1.0;
        /// How dark a closed corner is, from 0 to 1
        "ao-strength" "AMOUNT" [LOOK RARE] ao_strength: f64 = 0.65, 0.0..=1.0;
        /// How far from the eye shadows reach, which by default is beyond any view
        "shadow-distance" "BLOCKS" [RARE] shadow_blocks: f64 = 25e6, 1.0..=25e6;
    }
    others {
        /// The eye (default: a good view of the world)
        "camera" "X,Y,Z" [SCENE] camera: Option<DVec3> = None, text::POINT;
        /// The point that the camera looks at
        "look-at" "X,Y,Z" [SCENE] look_at: Option<DVec3> = None, text::POINT;
        /// The vertical field of view
        "fov" "DEGREES" [SCENE] fov_degrees: Option<f64> = None => FOV_DEGREES, 0.1..=170.0;
        /// Linear fog between two distances (default: haze that scales with the view distance)
        "fog" "START,END" [LOOK RARE] fog_blocks: Option<[f64; 2]> = None, text::SPAN;
        /// The colour of the fog and of the horizon (default: the sky's)
        "fog-colour" "RRGGBB" [LOOK TEXT RARE] fog_colour: Option<Srgb> = None, Srgb::parse;
        /// Your own 16x16 tiles, in a grid
        "atlas" "FILE.png" [LOOK FILE TEXT RARE] atlas: Option<PathBuf> = None, text::path;
        /// Which tiles or colour each block has
        "blocks" "FILE.toml" [LOOK FILE TEXT RARE] blocks: Option<PathBuf> = None, text::path;
    }
}

const UPLOAD_CAP: Form<u64> = Form {
    read: text::BYTES.read,
    accepts: |bytes| (16 << 10..=1 << 30).contains(bytes),
    error: "expected a size from 16KiB to 1GiB",
};

impl ViewOptions {
    /// Sets an option from its name and its text. The error says what was expected.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        OptionSet::set(self, name, text)
    }

    /// The files that these options name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.atlas.iter().chain(&self.blocks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Technique;

    #[test]
    fn every_option_survives_its_own_text() {
        let typed = "camera=-1.5,2,1e9;look-at=0,0,0.1;size=640x360;render-scale=0.5;fov=33.3;distance=65536;\
            lod-pixels=0;lod-metric=error;hysteresis=0.5;unseen-scale=2;view-margin=5;ao-level=3;upload-cap=1MB;\
            memory-budget=1.5GiB;view=lod;draw=direct;hybrid-pixels=9;mesher=compute;off=fog,ao;\
            sun=1,2,3;clouds=0.5;ao-strength=0.5;shadow-distance=100;fog=10,20.5;fog-colour=80a0FF;\
            atlas=a b.png;blocks=é.toml";
        let (mut first, mut second) = (ViewOptions::default(), ViewOptions::default());
        typed
            .split(';')
            .filter_map(|entry| entry.split_once('='))
            .for_each(|(name, text)| first.set(name, text).unwrap());
        assert_eq!(first.entries().len(), ViewOptions::HELP.len());
        first.entries().iter().for_each(|(name, text)| second.set(name, text).unwrap());
        assert_eq!(first, second);
    }

    #[test]
    fn the_help_names_every_choice() {
        fn check<T: Named>(option: &str) {
            let help = ViewOptions::HELP.iter().find(|help| help.name == option).unwrap().help;
            let words = Vec::from_iter(help.split([' ', ',', ';', ':']));
            T::ALL.iter().for_each(|(name, _)| assert!(words.contains(name), "{name}"));
        }
        check::<View>("view");
        check::<LodMetric>("lod-metric");
        check::<DrawMode>("draw");
        check::<MesherChoice>("mesher");
        check::<Technique>("off");
    }
}
