//! Compiles every shader in `glsl/` to SPIR-V, and writes the Rust that embeds them.

#[path = "src/constants.rs"]
#[expect(unreachable_pub, reason = "the library exports the same file")]
mod constants;

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{
    Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target,
    VulkanVersion,
};

struct Includes;

impl IncludeHandler for Includes {
    fn include(&mut self, _: IncludeType, name: &str, _: &str, _: usize) -> Option<IncludeResult> {
        let data = fs::read_to_string(Path::new("glsl").join(name)).ok()?;
        Some(IncludeResult { name: name.to_owned(), data })
    }
}

fn compile(path: &Path, stage: ShaderStage) -> Result<Vec<u32>, Box<dyn Error>> {
    let mut source = "#version 460\n".to_owned();
    for extension in ["GL_GOOGLE_include_directive", "GL_EXT_buffer_reference"] {
        writeln!(source, "#extension {extension} : require")?;
    }
    for (name, value) in constants::ALL {
        writeln!(source, "#define {name} {value}u")?;
    }
    write!(source, "#line 1\n{}", fs::read_to_string(path)?)?;

    // SPIR-V 1.6 would need further device features, and offers nothing that is used here.
    let target =
        Target::Vulkan { version: VulkanVersion::Vulkan1_2, spirv_version: SpirvVersion::SPIRV1_5 };
    let (source, options) =
        (ShaderSource::from(source), CompilerOptions { target, ..Default::default() });
    let (no_defines, mut includes) = (None::<&[(&str, Option<&str>)]>, Includes);
    let input = ShaderInput::new(&source, stage, &options, no_defines, Some(&mut includes))?;
    Ok(Compiler::acquire().ok_or("glslang did not start")?.create_shader(input)?.compile()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=glsl");
    let mut paths: Vec<_> =
        fs::read_dir("glsl")?.map(|e| e.map(|e| e.path())).collect::<Result<_, _>>()?;
    paths.sort();
    let (mut rust, mut all) = (String::new(), String::new());
    for path in paths {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let stage = match file.rsplit('.').next() {
            Some("vert") => ShaderStage::Vertex,
            Some("frag") => ShaderStage::Fragment,
            Some("comp") => ShaderStage::Compute,
            _ => continue,
        };
        let words = compile(&path, stage).unwrap_or_else(|error| panic!("glsl/{file}: {error}"));
        let name = file.replace('.', "_").to_uppercase();
        writeln!(rust, "/// `glsl/{file}`\npub static {name}: &[u32] = &{words:?};")?;
        write!(all, "({file:?}, {name}),")?;
    }
    writeln!(
        rust,
        "/// Every shader, by its file's name.\npub static ALL: &[(&str, &[u32])] = &[{all}];"
    )?;
    Ok(fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("spirv.rs"), rust)?)
}
