//! The one list of techniques, from which `--off`, the overlay and the shaders' flags all follow.

/// Passes the declaration of the enum `Technique` to the macro `$declare`.
///
/// `farfield-view` makes the enum from it. The shaders' build defines a bit for each technique, so
/// that `fine-culling` is `TECHNIQUE_FINE_CULLING` in GLSL. There is room for 32.
#[macro_export]
macro_rules! techniques {
    ($declare:ident) => {
        $declare! {
            /// A technique that can be switched off.
            #[non_exhaustive]
            pub enum Technique {
                /// Ambient occlusion (AO), both in the meshes and in the picture.
                Ao = "ao",
                /// Frustum culling.
                Frustum = "frustum",
                /// Back-face culling of whole groups of quads.
                Facing = "facing",
                /// Hi-Z occlusion culling.
                Occlusion = "occlusion",
                /// Shadows from the sun.
                Shadows = "shadows",
                /// Linear fog, or aerial perspective.
                Fog = "fog",
                /// Refraction of what is seen through a liquid.
                Refraction = "refraction",
                /// Screen-space reflection of the land in a liquid. The sky is always reflected.
                Reflection = "reflection",
                /// Lighting coarse ground from appearance maps, which hides its false contour lines.
                Smoothing = "smoothing",
                /// Drawing glass.
                Glass = "glass",
                /// The debris of broken blocks.
                Fragments = "fragments",
                /// Culling of clusters and of single quads, after occlusion culling of nodes.
                FineCulling = "fine-culling",
                /// Keeping the shadow maps from frame to frame.
                ShadowCache = "shadow-cache",
                /// Temporal antialiasing (TAA).
                Antialiasing = "antialiasing",
                /// The dithered cross-fade of a node that changes level.
                Fade = "fade",
                /// Clouds, and their shadows.
                Clouds = "clouds",
                /// Leaving the nodes that are hidden or out of view coarser than the pixel target.
                Visibility = "visibility",
            }
        }
    };
}
