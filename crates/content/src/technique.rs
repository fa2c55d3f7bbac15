//! The techniques that `--off` names.

use farfield_options::{Named, Value};

/// A technique that can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Technique {
    /// Ambient occlusion, in the mesh and in the picture.
    Ao,
    /// Culling of nodes outside the picture.
    Frustum,
    /// Culling of groups of quads that face away.
    Facing,
    /// Culling of hidden nodes.
    Occlusion,
    /// Shadows from the sun.
    Shadows,
    /// Fog, or haze with distance.
    Fog,
    /// The bending of what is seen through a liquid.
    Refraction,
    /// The mirroring of the land in a liquid. The sky is always mirrored.
    Reflection,
    /// Averaging the light of coarse faces, which hides the stripes of terraces.
    Smoothing,
    /// Drawing glass.
    Glass,
    /// The debris of broken blocks.
    Fragments,
    /// Culling of clusters and of single quads, after occlusion culling of nodes.
    FineCulling,
    /// Keeping the shadow maps from frame to frame.
    ShadowCache,
    /// Blending each frame with those before, each through another point of every pixel.
    Antialiasing,
    /// The fading of a node that changes level.
    Fade,
    /// Clouds, and their shadows.
    Clouds,
}

impl Named for Technique {
    const ALL: &'static [(&'static str, Self)] = &[
        ("ao", Self::Ao),
        ("frustum", Self::Frustum),
        ("facing", Self::Facing),
        ("occlusion", Self::Occlusion),
        ("shadows", Self::Shadows),
        ("fog", Self::Fog),
        ("refraction", Self::Refraction),
        ("reflection", Self::Reflection),
        ("smoothing", Self::Smoothing),
        ("glass", Self::Glass),
        ("fragments", Self::Fragments),
        ("fine-culling", Self::FineCulling),
        ("shadow-cache", Self::ShadowCache),
        ("antialiasing", Self::Antialiasing),
        ("fade", Self::Fade),
        ("clouds", Self::Clouds),
    ];
}

/// A set of techniques.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Techniques(u32);

impl Techniques {
    /// Whether `technique` is in the set.
    pub fn contains(self, technique: Technique) -> bool {
        self.0 >> technique as u32 & 1 == 1
    }

    /// The names of those in the set.
    pub fn names(self) -> Vec<&'static str> {
        let members = Technique::ALL.iter().filter(|(_, one)| self.contains(*one));
        members.map(|(name, _)| *name).collect()
    }

    /// Reads names that are joined by commas or by `+`, or `none`.
    #[doc(hidden)]
    pub fn parse(text: &str) -> Result<Self, String> {
        let names = text.split([',', '+']).filter(|name| !["", "none"].contains(&name.trim()));
        names.map(Technique::parse).collect()
    }
}

impl FromIterator<Technique> for Techniques {
    fn from_iter<T: IntoIterator<Item = Technique>>(techniques: T) -> Self {
        Self(techniques.into_iter().fold(0, |set, technique| set | 1 << technique as u32))
    }
}

impl Value for Techniques {
    fn text(&self) -> Option<String> {
        Some(if self.0 == 0 { "none".into() } else { self.names().join(",") })
    }
}
