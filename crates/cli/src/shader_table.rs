//! `farfield info --shaders`

use std::fmt::Write;

use farfield_engine::{DrawMode, Gpu, GpuOptions, View};
use farfield_gpu::{Layout, Pipeline};
use farfield_options::Named;
use farfield_renderer::{PipelineKey, Renderer};
use farfield_shaders::{MESH_COUNT_COMP, MESH_EMIT_COMP};
use serde_json::{Map, json};

use crate::Error;
use crate::terminal::Report;

/// The text report shows the statistics whose names contain one of these words. The JSON has all.
const SHOWN: [&str; 6] = ["gpr", "register", "spill", "scratch", "instruction", "per simd"];

/// Compiles every pipeline and lists its statistics. Nothing is submitted, so this also works with
/// a driver whose GPU is absent.
pub(crate) fn run(mut options: GpuOptions) -> Result<Report, Error> {
    options.keeps_statistics = true;
    let gpu = Gpu::new(&options)?;
    let modes = DrawMode::ALL.iter().filter(|(_, mode)| mode.check(gpu.adapter()).is_ok());
    let views = View::ALL.iter().map(|&(_, view)| (view, DrawMode::Indirect));
    for (view, mode) in modes.map(|&(_, mode)| (View::Shaded, mode)).chain(views) {
        Renderer::compile(&gpu, PipelineKey { view, mode, hybrid_pixels: 64 })?;
    }
    let layout = Layout::new(&gpu, 0, 0)?;
    for shader in [MESH_COUNT_COMP, MESH_EMIT_COMP] {
        Pipeline::compute(&layout, shader, &[])?;
    }
    crate::play::Painter::new(&gpu)?;

    // Keep the worst value of each statistic over a shader's variants.
    let mut shaders = Vec::<(&str, Vec<(String, f64)>)>::new();
    for variant in gpu.shader_statistics() {
        match shaders.iter_mut().find(|(file, _)| *file == variant.file) {
            Some((_, most)) => {
                most.iter_mut().zip(variant.figures).for_each(|(most, (name, value))| {
                    most.1 = if name.contains("per SIMD") {
                        most.1.min(value)
                    } else {
                        most.1.max(value)
                    };
                })
            }
            None => shaders.push((variant.file, variant.figures)),
        }
    }
    shaders.sort_by_key(|(file, _)| *file);
    let mut text = gpu.adapter().name.clone();
    for (file, figures) in &shaders {
        let _ = write!(text, "\n{file:32}");
        let is_shown = |name: &str| {
            SHOWN.iter().any(|word| name.to_lowercase().contains(word)) && !name.contains("Pre-")
        };
        for (name, value) in figures.iter().filter(|(name, _)| is_shown(name)) {
            let _ = write!(text, " {value:>5} {name}");
        }
    }
    let row = |(file, figures): (&str, Vec<(String, f64)>)| {
        (
            file.to_owned(),
            json!(Map::from_iter(figures.into_iter().map(|(name, value)| (name, value.into())))),
        )
    };
    let json = json!({ "device": gpu.adapter().name, "shaders": Map::from_iter(shaders.into_iter().map(row)) });
    Ok(Report { json, text })
}
