//! `inspect`, `render` and `info`, run as a user would.

mod inspect;
mod render;
mod run;
mod usage;
