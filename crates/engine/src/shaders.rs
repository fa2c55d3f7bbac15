//! `--shaders`: drawing with a folder of GLSL in place of the built-in shaders.

use std::fs;
use std::path::{Path, PathBuf};

use farfield_gpu::Gpu;
use farfield_options::{options, text};
use farfield_profile::zone;
use farfield_shaders::{ALL, COMPILER, Shader};

use crate::Error;

/// The value of `--shaders` that stands for the built-in shaders.
pub const BUILTIN_SHADERS: &str = "builtin";

options! {
    /// The choice of shaders.
    pub struct ShaderOptions {
        /// Use the shaders in this copy of shaders/glsl, or builtin. `play` reloads them when they change
        "shaders" "DIR" [FILE TEXT RARE] shaders: Option<PathBuf> = None, text::path;
    }
}

impl ShaderOptions {
    /// The folder that the options name, if they name one. Fails if its shaders cannot be used.
    pub fn folder(&self) -> Result<Option<ShaderFolder>, Error> {
        let path = self.shaders.as_deref().filter(|path| *path != BUILTIN_SHADERS);
        path.map(ShaderFolder::open).transpose()
    }

    /// Makes the pipelines that `gpu` creates from now on use these shaders.
    pub fn load(&self, gpu: &Gpu) -> Result<(), Error> {
        let _zone = zone!("compile shaders");
        if let Some(folder) = self.folder()? {
            gpu.replace_shaders(folder.compile().collect::<Result<_, _>>()?);
        }
        Ok(())
    }
}

/// A folder that is laid out like `shaders/glsl`.
pub struct ShaderFolder {
    path: PathBuf,
    compiler: farfield_shaders::Compiler,
}

impl ShaderFolder {
    fn open(path: &Path) -> Result<Self, Error> {
        let why = "--shaders needs a build with the GLSL compiler: add --features shader-reload";
        let compiler = COMPILER.ok_or_else(|| Error::Usage(why.into()))?;
        match ALL.iter().find(|one| !path.join(one.file).is_file()) {
            Some(Shader { file, .. }) => Err(Error::Usage(format!(
                "{} has no {file}: give shaders/glsl, or a copy",
                path.display()
            ))),
            None => Ok(Self { path: path.into(), compiler }),
        }
    }

    /// Compiles the shaders one at a time, and gives each one's file and SPIR-V.
    pub fn compile(&self) -> impl Iterator<Item = Result<(&'static str, Vec<u32>), Error>> {
        ALL.iter().map(|&Shader { file, .. }| match (self.compiler)(&self.path, file) {
            Ok(words) => Ok((file, words)),
            Err(why) => Err(Error::Shader { file, why: why.to_string() }),
        })
    }

    /// Every file that the shaders may include, in order.
    pub fn files(&self) -> Vec<PathBuf> {
        let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        let files = entries(&self.path).flat_map(|folder| entries(&folder.path()));
        let mut files = Vec::from_iter(files.map(|file| file.path()));
        files.sort();
        files
    }
}
