//! `import`, `inspect`, `render` and `info`, run as a user would.

mod devices;
mod import;
mod inspect;
mod outputs;
mod render;
mod run;
mod sparse;
mod usage;
