//! The compute mesher's input and reports.

shared! {
    /// The head of a node that is to be meshed. Each `_at` counts the words after the head, which
    /// begin with the apron's six opaque walls: 34 rows of two words each.
    struct MeshNode {
        /// Whether to compute ambient occlusion.
        ao: u32,
        /// Whether to make caps.
        caps: u32,
        /// The opaque mask, or `MESH_NONE_OPAQUE` or `MESH_ALL_OPAQUE`.
        opaque_at: u32,
        /// The index planes.
        planes_at: u32,
        /// The number of index planes.
        plane_count: u32,
        /// The first slice that each plane holds. The slices below it repeat it.
        first_y: u32,
        /// The last slice that each plane holds. The slices above it repeat it.
        last_y: u32,
        /// Every material in use, two to a word.
        palette_at: u32,
        /// Where each class starts in the palette.
        class_starts: [u32; 4] as "uint[4]",
        /// How many materials each class has.
        class_sizes: [u32; 4] as "uint[4]",
        /// For glass and for liquid, the six walls of cells that hide them.
        hiding_at: [u32; 4] as "uint[4]",
    }

    /// One class of one node: the work of three workgroups, one for each axis.
    struct MeshTask<A> {
        /// The [`MeshNode`].
        node: A => PackedNode,
        /// Where the mesh is written. Counting uses only the node and the class.
        mesh: A => Words,
        /// The class of the cells.
        cell_class: u32,
        /// How many quads may be written.
        room_quads: u32,
        /// Where in the mesh the class's six groups and its six caps start, and where they end.
        starts: [u32; 13] as "uint[13]",
        /// The format of the packed mesh, or 0 to write 8-byte quads.
        format: u32,
        /// The first cluster of the class, in a packed mesh.
        first_cluster: u32,
    }

    /// What one meshing workgroup found.
    struct MeshReport {
        /// The quads of the negative and the positive facing, then of their caps.
        found: [u32; 4] as "uint[4]",
        /// The quads that were not written because they lay beyond the mesh's room.
        refused: u32,
    }

    /// The push constants of both meshing shaders.
    struct MeshPush<A> {
        /// A [`MeshTask`] for each row of the dispatch.
        tasks: A => Tasks,
        /// A [`MeshReport`] for each workgroup.
        reports: A => Reports,
    }
}
