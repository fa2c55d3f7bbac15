//! Running the binary, and reading what it wrote.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub(crate) use crate::common::farfield;

/// The JSON of a run that must succeed, and its standard error.
pub(crate) fn succeed(command: &mut Command) -> (Value, String) {
    let output = command.arg("--json").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{command:?}: {errors}");
    (serde_json::from_slice(&output.stdout).unwrap(), errors)
}

/// The figures that `inspect` gives, but for its time.
pub(crate) fn figures(folder: &Path, args: &str) -> Value {
    let (mut found, _) = succeed(&mut farfield(folder, &format!("inspect {args}")));
    found["mesh_ms"].take();
    found
}

/// The standard error of a run that must exit with `code` and print nothing else.
pub(crate) fn fail(command: &mut Command, code: i32) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (output.status.code(), output.stdout.len()),
        (Some(code), 0),
        "{command:?}: {errors}"
    );
    errors
}

/// The folder of sample worlds. A test that calls this is marked as ignored.
pub(crate) fn samples() -> PathBuf {
    PathBuf::from(std::env::var_os("FARFIELD_SAMPLES").expect("FARFIELD_SAMPLES is set"))
}

pub(crate) fn read_png(path: &Path) -> Vec<[u8; 3]> {
    let file = std::io::BufReader::new(std::fs::File::open(path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![[0; 3]; reader.output_buffer_size().unwrap() / 3];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    pixels
}

/// The header and the values of a `.npy` file.
pub(crate) fn read_npy(path: &Path) -> (String, Vec<f32>) {
    let file = std::fs::read(path).unwrap();
    assert_eq!(&file[..8], b"\x93NUMPY\x01\x00");
    let (header, values) = file[10..].split_at(u16::from_le_bytes([file[8], file[9]]).into());
    let values = values.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
    (String::from_utf8(header.into()).unwrap(), values.collect())
}
