//! Structs that both Rust and the shaders use, each declared once.
//!
//! The build defines `Name_MEMBERS` in GLSL as the members of the struct `Name`, and a test compares
//! the offset of every member in the two languages. Scalars and arrays of 2 to 4 scalars become
//! GLSL scalars and vectors; any other member states its GLSL type with `as`.
//!
//! A member `name: A => Type` is a device address, which GLSL sees as the buffer reference `Type`.
//! The CPU fills it with a `farfield_gpu::Address`. With the default `A = u64`, the struct has the
//! size and layout that it has on the GPU.

/// Data that can be written to GPU memory or to push constants, and whose addresses are of type `A`.
pub trait Shared<A>: Sized {
    /// The size of one item on the GPU.
    const BYTES: usize;

    /// Writes `items` to the start of `bytes`. `resolve` turns each address into its number.
    fn encode(items: &[Self], bytes: &mut [u8], resolve: &mut dyn FnMut(&A) -> u64);
}

impl<A, T: bytemuck::Pod> Shared<A> for T {
    const BYTES: usize = size_of::<T>();

    fn encode(items: &[Self], bytes: &mut [u8], _: &mut dyn FnMut(&A) -> u64) {
        bytes[..size_of_val(items)].copy_from_slice(bytemuck::cast_slice(items));
    }
}

macro_rules! shared {
    ($($(#[$doc:meta])* struct $name:ident $(<$address:ident>)? {
        $($(#[$about:meta])* $field:ident: $type:ty $(as $glsl:literal)? $(=> $pointee:ident)?,)*
    })*) => {
        $(shared!(@struct [$($address)?] $(#[$doc])* $name {
            $($(#[$about])* $field: $type $(=> $pointee)?,)*
        });)*

        pub(super) const LAYOUTS: &[super::Layout] = &[$((stringify!($name), size_of::<$name>(), &[$((
            stringify!($field),
            std::mem::offset_of!($name, $field),
            [$($glsl,)? $(stringify!($pointee),)? stringify!($type)][0],
        )),*])),*];
    };
    (@struct [] $(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name { $($(#[$about])* pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                bytemuck::Zeroable::zeroed()
            }
        }
    };
    (@struct [$a:ident] $(#[$doc:meta])* $name:ident {
        $($(#[$about:meta])* $field:ident: $type:ty $(=> $pointee:ident)?,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(C)]
        pub struct $name<$a = u64> { $($(#[$about])* pub $field: $type,)* }

        impl<$a> super::Shared<$a> for $name<$a> {
            const BYTES: usize = size_of::<$name>();

            fn encode(items: &[Self], bytes: &mut [u8], resolve: &mut dyn FnMut(&$a) -> u64) {
                for (n, item) in items.iter().enumerate() {$(
                    let value = shared!(@value item.$field, resolve $(, $pointee)?);
                    let at = n * size_of::<$name>() + std::mem::offset_of!($name, $field);
                    bytes[at..][..size_of_val(&value)].copy_from_slice(bytemuck::bytes_of(&value));
                )*}
            }
        }
    };
    (@value $member:expr, $resolve:ident) => { $member };
    (@value $member:expr, $resolve:ident, $pointee:ident) => { $resolve(&$member) };
}

mod culling;
mod frame;
mod meshing;
mod ray_march;
mod shadows;
mod surfaces;

pub use self::{culling::*, frame::*, meshing::*, ray_march::*, shadows::*, surfaces::*};

/// A struct's name and size, and the name, offset and declared type of each member.
pub type Layout = (&'static str, usize, &'static [(&'static str, usize, &'static str)]);

/// The layout of every struct.
#[allow(unused_qualifications, reason = "the glob imports bring in one `LAYOUTS` of the six")]
pub fn layouts() -> Vec<Layout> {
    [
        culling::LAYOUTS,
        frame::LAYOUTS,
        meshing::LAYOUTS,
        ray_march::LAYOUTS,
        shadows::LAYOUTS,
        surfaces::LAYOUTS,
    ]
    .concat()
}
