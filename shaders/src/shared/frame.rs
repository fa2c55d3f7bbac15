//! The uniforms of a frame.

use crate::constants::MAX_CASCADES;

shared! {
    /// What all the passes of one frame have in common.
    struct Frame {
        /// The camera's right, scaled to reach the edge of the picture at a depth of 1.
        right: [f32; 3],
        /// The depth of the near plane.
        near_blocks: f32,
        /// The camera's up, scaled likewise.
        up: [f32; 3],
        /// The width of a pixel at a depth of 1.
        pixel_size: f32,
        /// The unit direction of view.
        forward: [f32; 3],
        /// The view radius.
        distance_blocks: f32,
        /// The block that holds the eye. It wraps, like the origins that it is taken from.
        eye_block: [i32; 3],
        /// Which `FLAG_` constants hold.
        flags: u32,
        /// The eye within its block.
        eye_fraction: [f32; 3],
        /// The distance at which level 1 begins.
        detail_blocks: f32,
        /// The unit direction towards the sun.
        sun: [f32; 3],
        /// How dark a closed corner is, from 0 to 1.
        ao_strength: f32,
        /// The picture's width and height in pixels.
        size: [u32; 2],
        /// The table of `MaterialRecord`.
        materials: u64,
        /// The first axis of the shadow maps.
        shadow_x: [f32; 3],
        /// The cascades in use: none without shadows.
        cascade_count: u32,
        /// Their second axis.
        shadow_y: [f32; 3],
        /// The side of one cascade.
        shadow_texels: f32,
        /// The light that shows as the fog's colour, then 1 if it was chosen.
        fog_colour: [f32; 4],
        /// The sRGB colour of the liquid that the eye is in, then 1 if there is any.
        immersion: [f32; 4],
        /// Where linear fog starts and ends, or zeros for haze.
        fog_blocks: [f32; 2],
        /// How far shadows reach.
        shadow_blocks: f32,
        /// The time within the period of the waves.
        seconds: f32,
        /// From a pixel's centre to the point that it shows, where the picture is 2 wide and high.
        jitter: [f32; 2],
        /// The levels whose meshes have AO, or all ones if it is switched off.
        ao_levels: u32,
        /// How far a rasteriser may move a vertex, by snapping it and by rounding.
        snap_pixels: f32,
        /// From a position and 1 to the last frame's pixel times its depth, and its depth.
        to_history: [[f32; 4]; 3],
        /// The least position of what was edited since that frame.
        edited_low: [f32; 3],
        /// This frame's share of an antialiased pixel.
        new_share: f32,
        /// The greatest edited position, which is less than the least if there was no edit.
        edited_high: [f32; 3],
        /// What is added to each pixel's threshold for fading.
        dither_phase: f32,
        /// The eye's place in the clouds' pattern, in blocks.
        cloud_offset: [f32; 2],
        /// The share of the sky that they cover.
        cloud_cover: f32,
        /// How far above the eye they are.
        cloud_height: f32,
        /// The length of a kilometre of the Earth's air.
        air_blocks: f32,
        /// The eye's height in that air.
        altitude_km: f32,
        /// A buffer that the way to draw has for itself.
        way_buffer: u64,
        /// The shadow cascades.
        cascades: [Cascade; MAX_CASCADES as usize],
    }

    /// Where a shadow cascade lies. `shadows/cascades.glsl` says what a place is.
    struct Cascade {
        /// The place of the eye.
        eye_place: [f32; 3],
        /// The width of a texel.
        texel_blocks: f32,
        /// The block that casters are measured from. It wraps, like their origins.
        anchor: [i32; 3],
        /// The distance between the depths 0 and 1.
        depth_blocks: f32,
        /// The place of the anchor, whose depth is a half.
        anchor_place: [f32; 2],
        /// The first tile of the window.
        window: [i32; 2],
    }
}
