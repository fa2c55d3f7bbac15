//! GLSL to SPIR-V, for the build and for reloading.

use std::error::Error;
use std::fs;
use std::path::Path;

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{
    Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target,
    VulkanVersion,
};

/// Finds includes from the root of the shaders' folder.
struct Includes<'a>(&'a Path);

impl IncludeHandler for Includes<'_> {
    fn include(&mut self, _: IncludeType, name: &str, _: &str, _: usize) -> Option<IncludeResult> {
        let data = fs::read_to_string(self.0.join(name)).ok()?;
        Some(IncludeResult { name: name.to_owned(), data })
    }
}

macro_rules! technique_names {
    ($(#[$_doc:meta])* pub enum $_enum:ident { $($(#[$_about:meta])* $_one:ident = $name:literal,)* }) => {
        const TECHNIQUES: &[&str] = &[$($name),*];
    };
}
farfield_layout::techniques!(technique_names);

/// The GLSL for the declared type of a shared struct's member.
fn glsl_type(declared: &str) -> String {
    let kinds = [("u32", "uint", "uvec"), ("i32", "int", "ivec"), ("f32", "float", "vec")];
    for (rust, scalar, vector) in kinds {
        if declared == rust {
            return scalar.into();
        } else if let Some(length) = declared.strip_prefix(&format!("[{rust}; ")) {
            return format!("{vector}{}", length.trim_end_matches(']'));
        }
    }
    declared.into()
}

/// What every shader starts with: the version, extensions, and all that is shared with Rust.
fn preamble() -> String {
    let mut source = "#version 460\n".to_owned();
    for extension in
        ["GL_GOOGLE_include_directive", "GL_EXT_buffer_reference", "GL_EXT_control_flow_attributes"]
    {
        source += &format!("#extension {extension} : require\n");
    }
    for (name, value) in crate::constants::ALL.iter().chain(farfield_layout::ALL) {
        source += &format!("#define {name} {value}u\n");
    }
    for (bit, name) in TECHNIQUES.iter().enumerate() {
        let name = name.replace('-', "_").to_uppercase();
        source += &format!("#define TECHNIQUE_{name} {}u\n", 1_u32 << bit);
    }
    for (name, _, members) in crate::shared::layouts() {
        let members = members.iter().map(|(name, _, kind)| format!(" {} {name};", glsl_type(kind)));
        source += &format!("#define {name}_MEMBERS{}\n", String::from_iter(members));
    }
    source
}

/// The SPIR-V of `file`, a path within `root`. The error has the compiler's messages.
pub(crate) fn compile(root: &Path, file: &str) -> Result<Vec<u32>, Box<dyn Error>> {
    let stage = match file.rsplit('.').next() {
        Some("vert") => ShaderStage::Vertex,
        Some("mesh") => ShaderStage::Mesh,
        Some("frag") => ShaderStage::Fragment,
        _ => ShaderStage::Compute,
    };
    let mut source = preamble();
    source += &format!("#line 1 \"{file}\"\n{}", fs::read_to_string(root.join(file))?);

    // SPIR-V 1.6 would need further device features, and offers nothing that is used here.
    let target =
        Target::Vulkan { version: VulkanVersion::Vulkan1_2, spirv_version: SpirvVersion::SPIRV1_5 };
    let (source, options) =
        (ShaderSource::from(source), CompilerOptions { target, ..Default::default() });
    let (no_defines, mut includes) = (None::<&[(&str, Option<&str>)]>, Includes(root));
    let input = ShaderInput::new(&source, stage, &options, no_defines, Some(&mut includes))?;
    Ok(Compiler::acquire().ok_or("glslang did not start")?.create_shader(input)?.compile()?)
}
