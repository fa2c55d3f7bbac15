//! Numbers that both Rust and the shaders use. Shaders see each as an unsigned `#define`.

farfield_layout::constants! {
    /// Every pipeline's room for push constants: the least that Vulkan promises. The last word is 0.
    PUSH_BYTES = 128;
    /// The specialization constant that is all ones on a software driver, and else 0.
    SOFTWARE_MASK_ID = 100;
    /// The specialization constant that holds a `VIEW_` constant.
    VIEW_ID = 0;
    /// The one that says whether texels without coverage are dropped.
    CUTOUT_ID = 1;
    /// The one that says whether quads grow.
    GROW_ID = 2;
    /// The one that says whether quads are of liquid.
    LIQUID_ID = 3;
    /// The one that says whether fragments of fading nodes are dropped.
    FADE_ID = 4;
    /// The one that holds the number of the batch that is drawn.
    BATCH_ID = 5;
    /// The one that a way to draw has for itself.
    WAY_ID = 6;
    /// The one that says whether the frames before are blended in.
    ANTIALIAS_ID = 2;
    /// The one that holds the first `PIXELS_` class that a pass over the picture shades.
    PIXELS_ID = 1;

    /// The class of a pixel that shows nothing but the sky. Each class has a shader of its own.
    PIXELS_SKY = 0;
    /// The class of one that shows a liquid.
    PIXELS_WET = 1;
    /// The class of one that shows a solid surface and no liquid.
    PIXELS_DRY = 2;

    /// The `Frame`.
    BINDING_FRAME = 0;
    /// The block textures.
    BINDING_TILES = 1;
    /// The depth of the nearest solid surface.
    BINDING_SOLID_DEPTH = 2;
    /// Its colour and AO.
    BINDING_SOLID_ALBEDO = 3;
    /// Its facing and level.
    BINDING_SOLID_SHAPE = 4;
    /// The depth of the nearest liquid surface.
    BINDING_LIQUID_DEPTH = 5;
    /// Its colour.
    BINDING_LIQUID_ALBEDO = 6;
    /// Its facing and level.
    BINDING_LIQUID_SHAPE = 7;
    /// What the panes of glass let through.
    BINDING_GLASS = 8;
    /// The light that leaves the solid surfaces.
    BINDING_LIT = 9;
    /// All shadow cascades.
    BINDING_SHADOW_MAP = 10;
    /// The table of the sky's light.
    BINDING_SKY = 11;
    /// This frame's colours before antialiasing.
    BINDING_COMPOSED = 12;
    /// The last frame's after it.
    BINDING_HISTORY = 13;

    /// Light above this many hundredths is bent towards white.
    KNEE_PERCENT = 60;
    /// The side of the sky's table.
    SKY_TEXELS = 64;
    /// The clouds' pattern repeats after this many blocks.
    CLOUD_PERIOD_BLOCKS = 1 << 21;

    /// The levels of detail that are drawn.
    LEVELS = 21;

    /// The most workgroups along one axis of a dispatch: the least that Vulkan promises.
    MAX_WORKGROUPS = 65_535;
    /// Nodes or clusters that one workgroup culls.
    CULL_GROUP = 128;
    /// Culling without occlusion.
    PHASE_ONLY = 0;
    /// The occluders that were visible in the last frame.
    PHASE_EARLY = 1;
    /// All else that the depth pyramid does not hide.
    PHASE_LATE = 2;
    /// All that was visible when culling was frozen.
    PHASE_FROZEN = 3;
    /// The casters that the shadow maps lack.
    PHASE_SHADOWS = 4;
    /// How many kinds of phase there are.
    PHASES = 5;

    /// `NodeRecord::visible`: nothing of the node showed.
    NODE_HIDDEN = 0;
    /// `NodeRecord::visible`: any of it may show.
    NODE_WHOLE = 1;
    /// `NodeRecord::visible`: its clusters' bits say which quads showed.
    NODE_BY_QUAD = 2;
    /// Set in `NodeRecord::bounds` until the shadow cache has seen the record.
    NODE_IS_NEW = 1 << 31;
    /// The instance of a command that draws from the quad list, and not from a node.
    LISTED_INSTANCE = 1 << 30;
    /// The first instance of the command that draws what a multi-draw has no slots for.
    SPILLED_INSTANCE = (1 << 30) + 1;
    /// The quads of one such instance, and of one workgroup of a mesh shader.
    CHUNK_QUADS = 32;
    /// The slots of a batch that is drawn in chunks alone.
    NO_SLOTS = 0xffff_ffff;
    /// The workgroups of a mesh shader lie in rows of this many.
    MESH_ROW = 1024;

    /// The quads that the index buffer is long enough for: the most that a node has in one batch.
    COMMAND_QUADS = 6 * 33 * 32 * 32;

    /// The most shadow cascades.
    MAX_CASCADES = 14;
    /// How far from the eye the first serves.
    FIRST_CASCADE_BLOCKS = 16;
    /// Each serves this many times as far as the one before.
    CASCADE_RATIO = 3;

    /// Tiles along each side of a cascade.
    SHADOW_TILES = 64;
    /// The instances that a caster has room for: four parts of each cascade's window.
    MAX_SHADOW_PARTS = 64;
    /// One invocation finds the receivers in a square of pixels this wide.
    RECEIVER_BLOCK = 4;
    /// A lookup reads texels up to this far from its receiver.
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

    /// What debris writes as its level, which is 0, so that antialiasing knows that it moves.
    DEBRIS_LEVEL = 31;

    /// Levels in the depth pyramid.
    PYRAMID_LEVELS = 4;
    /// A texel of the pyramid spans this many of the level below, each way.
    PYRAMID_STEP = 4;
    /// The side of a workgroup that works on pixels.
    PIXEL_GROUP = 8;

    /// `Frame::flags`: cull by the frustum.
    FLAG_FRUSTUM = 1 << 0;
    /// `Frame::flags`: cull groups that face away.
    FLAG_FACING = 1 << 1;
    /// `Frame::flags`: draw fog.
    FLAG_FOG = 1 << 2;
    /// `Frame::flags`: the liquid targets were drawn.
    FLAG_LIQUID = 1 << 3;
    /// `Frame::flags`: the glass target was drawn.
    FLAG_GLASS = 1 << 4;
    /// `Frame::flags`: bend what is seen through a liquid.
    FLAG_REFRACTION = 1 << 5;
    /// `Frame::flags`: mirror the land in a liquid, as well as the sky.
    FLAG_REFLECTION = 1 << 6;
    /// `Frame::flags`: average the light of far faces.
    FLAG_SMOOTHING = 1 << 7;
    /// `Frame::flags`: nodes keep to their windows of fading.
    FLAG_FADE = 1 << 9;
    /// `Frame::flags`: cull shadow casters that shade nothing visible.
    FLAG_OCCLUSION = 1 << 8;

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

    /// `MaterialRecord::tiles` of a material of flat colour.
    NO_TILES = 0xffff_ffff;

    /// Invocations that mesh the faces of one class across one axis of a node.
    MESH_GROUP = 256;
    /// No meshing shader declares more workgroup memory than this.
    MESH_SHARED_BYTES = 32 << 10;
    /// `MeshNode::opaque_at` when no cell is opaque.
    MESH_NONE_OPAQUE = 0xffff_fffe;
    /// `MeshNode::opaque_at` when every cell is.
    MESH_ALL_OPAQUE = 0xffff_ffff;
}
