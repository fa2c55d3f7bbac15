//! The uniforms of a frame.

use crate::constants::MAX_CASCADES;

shared! {
    /// What all the passes of one frame have in common.
    struct Frame<A> {
        /// The camera's right, scaled to reach the edge of the picture at a depth of 1.
        right: [f32; 3],
        /// The depth of the near plane.
        near_blocks: f32,
        /// The camera's up, scaled to reach the edge of the picture at a depth of 1.
        up: [f32; 3],
        /// The width of a pixel at a depth of 1.
        pixel_size: f32,
        /// The unit direction of view.
        forward: [f32; 3],
        /// The view distance.
        distance_blocks: f32,
        /// The block that holds the eye. Its coordinates wrap to 32 bits, as node origins do.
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
        /// The width and height of what is drawn, in pixels.
        size: [u32; 2],
        /// The table of `MaterialRecord`.
        materials: A => Materials,
        /// The first axis of the shadow maps.
        shadow_x: [f32; 3],
        /// The cascades in use: none without shadows.
        cascade_count: u32,
        /// The second axis of the shadow maps.
        shadow_y: [f32; 3],
        /// The width and height of one cascade.
        shadow_texels: f32,
        /// The fog's colour before tone mapping, and then 1 if the user chose a colour.
        fog_colour: [f32; 4],
        /// The sRGB colour of the liquid that the eye is in, then 1 if there is any.
        immersion: [f32; 4],
        /// Where linear fog starts and ends, or zeros for haze.
        fog_blocks: [f32; 2],
        /// How far shadows reach.
        shadow_blocks: f32,
        /// The time within the period of the waves.
        seconds: f32,
        /// The offset of the samples from the pixels' centres, in normalised device coordinates.
        jitter: [f32; 2],
        /// How many levels have ambient occlusion (AO) in their meshes, or all ones if AO is off.
        ao_levels: u32,
        /// How far a rasteriser may move a vertex, by snapping it and by rounding.
        snap_pixels: f32,
        /// The reprojection matrix, from (position, 1) to the previous frame's (pixel × depth,
        /// depth).
        to_history: [[f32; 4]; 3] as "vec4[3]",
        /// The table of [`EditNode`], if `FLAG_EDITS` is set.
        edit_tree: A => EditTree,
        /// This frame's weight in the temporal antialiasing (TAA) blend.
        new_share: f32,
        /// The offset of each pixel's dither threshold in a cross-fade.
        dither_phase: f32,
        /// The eye's place in the clouds' pattern, in blocks.
        cloud_offset: [f32; 2],
        /// The fraction of the sky that clouds cover.
        cloud_cover: f32,
        /// The height of the clouds above the eye.
        cloud_height: f32,
        /// How many blocks count as a kilometre of the Earth's atmosphere.
        air_blocks: f32,
        /// The eye's altitude in the atmosphere.
        altitude_km: f32,
        /// A `TECHNIQUE_` bit for each technique that is switched off.
        techniques_off: u32,
        /// The size of `appearances`, or 0 if the frame uses no appearance maps.
        appearance_entries: u32,
        /// Four words for each pixel, for a light shader that finds its shadows in a buffer.
        shadow_words: A => PixelWords,
        /// The hash table of the drawn nodes' appearance maps.
        appearances: A => AppearanceTable,
        /// The picture's width and height, which exceed `size` under a render scale.
        picture_size: [u32; 2],
        /// A bit for each of the `RETEST_FRAMES` sets of clusters whose visible quads are tested again.
        retested_turns: u32,
        /// Padding to the cascades' alignment.
        unused: u32,
        /// The shadow cascades.
        cascades: [Cascade; MAX_CASCADES as usize] as "Cascade[MAX_CASCADES]",
    }

    /// A node of the bounding volume hierarchy over a frame's edits, which is in depth-first order.
    struct EditNode {
        /// The lowest corner of the node's box.
        low: [f32; 3],
        /// The index of the first node that is not a descendant. After a leaf, that is the next.
        end: u32,
        /// The highest corner of the node's box.
        high: [f32; 3],
        /// Padding to the struct's alignment.
        unused: u32,
    }

    /// Where a shadow cascade lies. `shadows/cascades.glsl` says what a place is.
    struct Cascade {
        /// The place of the eye.
        eye_place: [f32; 3],
        /// The width of a texel.
        texel_blocks: f32,
        /// The block that casters are measured from. Its coordinates wrap to 32 bits.
        anchor: [i32; 3],
        /// The distance between the depths 0 and 1.
        depth_blocks: f32,
        /// The place of the anchor, whose depth is a half.
        anchor_place: [f32; 2],
        /// The first tile of the window.
        window: [i32; 2],
    }
}
