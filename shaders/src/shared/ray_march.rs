//! The counters and push constants of the ray marcher.

shared! {
    /// What the rays of one frame count.
    struct RayCounters {
        /// The steps of all rays from the eye: the low word, and then the high one.
        steps: [u32; 2] as "uint[2]",
        /// The rays that ran out of steps.
        exhausted_rays: u32,
    }

    /// The push constants of a dispatch of rays through the cells of one class.
    struct RayPush<A> {
        /// The lowest position of a box around all those cells.
        low: [f32; 3],
        /// The deepest branch of the cut that holds the eye.
        home_branch: u32,
        /// The highest position of the box.
        high: [f32; 3],
        /// Each child of `home_branch` is 2 to this power blocks wide.
        home_bit: u32,
        /// The node records.
        nodes: A => Nodes,
        /// The cut's branches.
        cut: A => Words,
        /// Four words for each pixel.
        hits: A => Hits,
        /// The [`RayCounters`].
        counters: A => RayCounters,
        /// Whether this is the first dispatch of its pass. A later one refines the hits.
        is_first: u32,
        /// Whether the eye is in an opaque block.
        is_eye_buried: u32,
    }

    /// The push constants that move the rays' hits into the G-buffer.
    struct HitsPush<A> {
        /// The node records.
        nodes: A => Nodes,
        /// Four words for each pixel.
        hits: A => Hits,
    }
}
