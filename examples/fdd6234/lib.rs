//! The examples as release fdd6234 had them. They stand for its users' programs, so they are never
//! edited: a change that stops them compiling is a break.
#![allow(dead_code, deprecated, clippy::all)]

#[rustfmt::skip]
mod cells;
#[rustfmt::skip]
mod own_mesher;
