//! Structs that shaders read or write. Each has a GLSL twin of the same name, and a test compares
//! the offset of every member. A `u64` is a device address.

macro_rules! shared {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$about])* pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }
        )*

        pub(super) const LAYOUTS: &[super::Layout] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        )),*];
    };
}

mod culling;
mod frame;
mod meshing;
mod shadows;
mod surfaces;

pub use culling::{Choice, CullPush, FitPush, Funnel, ListHead, PyramidPush, Tally};
pub use frame::{Cascade, Frame};
pub use meshing::{MeshNode, MeshPush, MeshReport, MeshTask};
pub use shadows::{Caster, Marks, Tile};
pub use surfaces::{
    Burst, BurstPush, CensusPush, FadePush, MaterialRecord, NodeRecord, OverlayPush,
};

/// A struct's name and size, and the name and offset of each member.
pub type Layout = (&'static str, usize, &'static [(&'static str, usize)]);

/// The layout of every struct.
pub fn layouts() -> Vec<Layout> {
    [culling::LAYOUTS, frame::LAYOUTS, meshing::LAYOUTS, shadows::LAYOUTS, surfaces::LAYOUTS]
        .concat()
}
