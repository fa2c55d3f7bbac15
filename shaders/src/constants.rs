//! Numbers that both Rust and the shaders use. Shaders see each as an unsigned `#define`.

farfield_layout::constants! {
    /// Every pipeline's room for push constants: the least that Vulkan promises. The last word is 0.
    PUSH_BYTES = 128;
    /// The specialization constant that is all ones on a software driver, and else 0.
    SOFTWARE_MASK_ID = 100;
    /// The specialization constant that holds a `VIEW_` constant.
    VIEW_ID = 0;
    /// The specialization constant that turns on the alpha test.
    CUTOUT_ID = 1;
    /// The specialization constant that makes quads grow, to hide cracks.
    GROW_ID = 2;
    /// The specialization constant that says that quads are liquid.
    LIQUID_ID = 3;
    /// The specialization constant that turns on the dithered cross-fade.
    FADE_ID = 4;
    /// The specialization constant that holds the number of the batch being drawn.
    BATCH_ID = 5;
    /// The specialization constant that each draw path uses for its own ends.
    PATH_ID = 6;
    /// The specialization constant that blends in the history of temporal antialiasing (TAA).
    ANTIALIAS_ID = 2;
    /// The specialization constant that says that the picture has more pixels than were drawn.
    UPSCALE_ID = 1;

    /// The `Frame`.
    BINDING_FRAME = 0;
    /// The block textures.
    BINDING_TILES = 1;
    /// The depth of the nearest solid surface.
    BINDING_SOLID_DEPTH = 2;
    /// The colour and ambient occlusion of the nearest solid surface.
    BINDING_SOLID_ALBEDO = 3;
    /// The facing and level of the nearest solid surface.
    BINDING_SOLID_SHAPE = 4;
    /// The depth of the nearest liquid surface.
    BINDING_LIQUID_DEPTH = 5;
    /// The colour of the nearest liquid surface.
    BINDING_LIQUID_ALBEDO = 6;
    /// The facing and level of the nearest liquid surface.
    BINDING_LIQUID_SHAPE = 7;
    /// The transmittance of the glass in each pixel.
    BINDING_GLASS = 8;
    /// The light that leaves the solid surfaces.
    BINDING_LIT = 9;
    /// The image from which the light shader finds shadows: the shadow cascades.
    BINDING_SHADOWS = 10;
    /// The sky's lookup table.
    BINDING_SKY = 11;
    /// This frame's colours before antialiasing.
    BINDING_COMPOSED = 12;
    /// The previous frame's colours after TAA.
    BINDING_HISTORY = 13;
    /// How many bindings there are.
    BINDINGS = 14;

    /// The tone curve compresses light above this many hundredths.
    KNEE_PERCENT = 60;
    /// The width and height of the sky's lookup table.
    SKY_TEXELS = 64;
    /// The clouds' pattern repeats after this many blocks.
    CLOUD_PERIOD_BLOCKS = 1 << 21;

    /// The number of levels of detail.
    LEVELS = 21;

    /// The most workgroups along one axis of a dispatch: the least that Vulkan promises.
    MAX_WORKGROUPS = 65_535;
    /// Nodes or clusters that one workgroup culls.
    CULL_GROUP = 128;
    /// The only phase of a frame without occlusion culling.
    PHASE_ONLY = 0;
    /// The phase that draws the occluders that were visible in the previous frame.
    PHASE_EARLY = 1;
    /// The phase that draws everything else that the Hi-Z pyramid does not hide.
    PHASE_LATE = 2;
    /// The phase that draws what was visible when culling was frozen.
    PHASE_FROZEN = 3;
    /// The phase that draws the casters that the shadow maps lack.
    PHASE_SHADOWS = 4;
    /// How many kinds of phase there are.
    PHASES = 5;

    /// `NodeRecord::visible`: nothing of the node was visible.
    NODE_HIDDEN = 0;
    /// `NodeRecord::visible`: any part of the node may be visible.
    NODE_WHOLE = 1;
    /// `NodeRecord::visible`: the bits in the node's clusters say which quads were visible.
    NODE_BY_QUAD = 2;
    /// Set in `NodeRecord::bounds` until the shadow cache has seen the record.
    NODE_IS_NEW = 1 << 31;
    /// The most workgroups of clusters in one phase.
    MAX_SEGMENTS = 1 << 15;
    /// The quad list has room for one run of quads for each this many entries.
    ENTRIES_PER_RUN = 4;
    /// In a moving picture, a visible quad is tested for occlusion once in this many frames.
    RETEST_FRAMES = 4;
    /// The copies of a counter to which many workgroups add at once.
    COUNTER_STRIPES = 8;
    /// The instance of a command that draws from the quad list, and not from a node.
    LISTED_INSTANCE = 1 << 30;
    /// The first instance of the command that draws the spilled commands, which found no draw slot.
    SPILLED_INSTANCE = (1 << 30) + 1;
    /// The quads of a meshlet, which is an instance of a spilled command or a mesh shader's
    /// workgroup.
    MESHLET_QUADS = 32;
    /// The draw slots of a batch that has no multi-draw, because mesh shaders draw it.
    NO_SLOTS = 0xffff_ffff;
    /// The workgroups of a mesh shader lie in rows of this many.
    MESH_ROW = 1024;

    /// The quads that the index buffer is long enough for: the most that a node has in one batch.
    COMMAND_QUADS = 6 * 33 * 32 * 32;

    /// The most shadow cascades.
    MAX_CASCADES = 14;
    /// How far from the eye the first cascade reaches.
    FIRST_CASCADE_BLOCKS = 18;
    /// Each cascade reaches this many times as far as the one before.
    CASCADE_RATIO = 3;

    /// Tiles along each side of a cascade.
    SHADOW_TILES = 64;
    /// The instances that a caster has room for: at least four parts of each cascade's window.
    MAX_SHADOW_PARTS = 64;
    /// One invocation finds the receivers in a square of pixels this wide.
    RECEIVER_BLOCK = 4;
    /// A shadow lookup reads texels up to this far from its receiver.
    LOOKUP_TEXELS = 5;

    /// Quads grow by a pixel divided by this, to hide the cracks at T-junctions: a little more than
    /// the 1/256 to which GPUs snap vertices.
    GROWTH_DIVISOR = 192;
    /// A quad that is seen at a slant grows by up to this many times as much in its own plane.
    MAX_GROWTH_SLANT = 512;

    /// The waves repeat after this long.
    WAVE_PERIOD_SECONDS = 600;
    /// A broken block falls into this many pieces along each side.
    DEBRIS_PER_SIDE = 4;

    /// The level that debris writes to the G-buffer, so that TAA knows that it moves. It is read as
    /// level 0.
    DEBRIS_LEVEL = 31;

    /// The levels of the Hi-Z pyramid.
    PYRAMID_LEVELS = 3;
    /// A texel of the Hi-Z pyramid spans this many texels of the level below, along each axis.
    PYRAMID_STEP = 4;
    /// The side of a workgroup that works on pixels.
    PIXEL_GROUP = 8;
    /// The odd multiplier in the hash of a node's key.
    NODE_HASH_FACTOR = 0x9e37_79b1;

    /// `Frame::flags`: the liquid layer of the G-buffer was drawn.
    FLAG_LIQUID = 1 << 0;
    /// `Frame::flags`: the glass image of the G-buffer was drawn.
    FLAG_GLASS = 1 << 1;
    /// `Frame::flags`: nodes show only within their fade windows.
    FLAG_FADE = 1 << 2;
    /// `Frame::flags`: blocks were edited since the previous frame, and `Frame::edit_tree` is set.
    FLAG_EDITS = 1 << 3;
    /// Lit surfaces.
    VIEW_SHADED = 0;
    /// Unlit colour.
    VIEW_ALBEDO = 1;
    /// A colour for each level.
    VIEW_LOD = 2;
    /// A colour for each facing.
    VIEW_NORMALS = 3;
    /// A colour for each quad.
    VIEW_QUADS = 4;
    /// Fragments shaded in each pixel.
    VIEW_OVERDRAW = 5;

    /// The bits of each tile number in `MaterialRecord::tiles`.
    TILE_BITS = 10;
    /// `MaterialRecord::tiles` of a material of flat colour.
    NO_TILES = 0xffff_ffff;

    /// The class of opaque cells. Classes are numbered as the batches of quads are.
    CLASS_OPAQUE = 0;
    /// The class of cut-out cells.
    CLASS_CUTOUT = 1;
    /// The class of glass cells.
    CLASS_GLASS = 2;
    /// The class of liquid cells.
    CLASS_LIQUID = 3;
    /// A ray gives up after this many steps. With its inner loops, that stays within the 65,535
    /// iterations after which lavapipe 22.3 ends an invocation's loops.
    MOST_RAY_STEPS = 4096;
    /// The words of a branch of the ray marcher's cut.
    BRANCH_WORDS = 9;
    /// The word of a branch that holds its parent's number.
    BRANCH_PARENT = 8;
    /// Set in an entry of the cut that points to a branch. The bits below are the classes under it.
    ENTRY_IS_BRANCH = 1 << 4;
    /// Set in an entry of the cut that points to a fork.
    ENTRY_IS_FORK = 1 << 5;
    /// Where an entry has its branch's number, its fork's number or its node's slot.
    ENTRY_INDEX_SHIFT = 6;
    /// The word of a node's tree that follows the four layers' headers.
    TREE_PALETTE_WORD = 8;
    /// Where a layer's header has the number of its attribute planes, above the layer's first word.
    LAYER_PLANES_SHIFT = 24;
    /// Set in the header of a layer that is all buried bricks, and so has only one sector.
    LAYER_IS_SOLID = 1 << 31;
    /// The words of a sector of a layer.
    SECTOR_WORDS = 3;
    /// Set in the entry of a brick that has an exposed face on one of its node's four sides.
    BRICK_IS_OPEN = 1 << 15;

    /// Invocations that mesh the faces of one class across one axis of a node.
    MESH_GROUP = 128;
    /// No meshing shader declares more workgroup memory than this.
    MESH_SHARED_BYTES = 32 << 10;
    /// `MeshNode::opaque_at` when no cell is opaque.
    MESH_NONE_OPAQUE = 0xffff_fffe;
    /// `MeshNode::opaque_at` when every cell is.
    MESH_ALL_OPAQUE = 0xffff_ffff;
}
