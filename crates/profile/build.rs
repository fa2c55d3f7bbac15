//! Finds the Tracy release from the version of `tracy-client-sys` that the manifest pins.

/// Each version of `tracy-client-sys`, with its Tracy release and protocol number.
const RELEASES: [(&str, &str, u32); 4] = [
    ("0.28.0", "0.13.1", 76),
    ("0.29.0", "0.14.0", 82),
    ("0.30.0", "0.14.1", 82),
    ("0.31.0", "0.15.0", 83),
];

fn main() {
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rustc-check-cfg=cfg(tracy_before_0_14)");
    let manifest = std::fs::read_to_string("Cargo.toml").expect("a package has a manifest");
    let pin = manifest.rsplit_once("tracy-client-sys").and_then(|(_, rest)| rest.split('"').nth(1));
    let version = pin
        .and_then(|pin| pin.strip_prefix('='))
        .expect("tracy-client-sys needs an exact version, as =0.28.0");
    let (release, protocol) = match RELEASES.iter().find(|known| known.0 == version) {
        Some(&(_, release, protocol)) => (release.to_owned(), Some(protocol)),
        None => (format!("as in tracy-client-sys {version}"), None),
    };
    if version < "0.29" {
        println!("cargo::rustc-cfg=tracy_before_0_14");
    }
    let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    std::fs::write(out.join("release.rs"), format!("({release:?}, {protocol:?})"))
        .expect("OUT_DIR is writable");
}
