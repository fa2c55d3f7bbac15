//! Compiles every shader in the folders of `glsl/`, and writes the Rust that embeds them.

#[path = "src/compiler.rs"]
mod compiler;
#[path = "src/constants.rs"]
mod constants;
#[allow(unused, unreachable_pub, reason = "the build needs only the layouts")]
#[path = "src/shared/mod.rs"]
mod shared;

use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=glsl");
    let (root, mut files) = (Path::new("glsl"), Vec::new());
    for folder in fs::read_dir(root)?.flatten().filter(|entry| entry.path().is_dir()) {
        for file in fs::read_dir(folder.path())? {
            files.push(
                [folder.file_name(), file?.file_name()].map(|name| name.display().to_string()),
            );
        }
    }
    files.retain(|[_, file]| {
        [".vert", ".mesh", ".frag", ".comp"].iter().any(|stage| file.ends_with(stage))
    });
    files.sort();
    let (mut rust, mut all) = (String::new(), String::new());
    for [folder, file] in files {
        let (name, file) = (file.replace('.', "_").to_uppercase(), format!("{folder}/{file}"));
        let words = compiler::compile(root, &file).unwrap_or_else(|why| panic!("{file}: {why}"));
        rust += &format!(
            "/// `{file}`\npub static {name}: Shader = Shader {{ file: {file:?}, words: &{words:?} }};\n"
        );
        all += &format!("{name},");
    }
    rust += &format!("/// Every shader.\npub static ALL: &[Shader] = &[{all}];");
    Ok(fs::write(Path::new(&std::env::var("OUT_DIR")?).join("spirv.rs"), rust)?)
}
