//! The statistics that a driver's compiler reports for its shaders: registers, spills and
//! instructions.

use ash::{khr, vk};
use farfield_shaders::Shader;

use crate::device::lock;
use crate::{Gpu, Result};

/// One compiled stage of a pipeline.
#[derive(Clone, Debug)]
pub struct ShaderStatistics {
    /// The shader's path within `glsl/`.
    pub file: &'static str,
    /// Each figure, by the driver's name for it.
    pub figures: Vec<(String, f64)>,
}

impl Gpu {
    /// The statistics of every pipeline made so far, if the device was opened to keep them.
    pub fn shader_statistics(&self) -> Vec<ShaderStatistics> {
        self.statistics.as_ref().map(|all| lock(all).clone()).unwrap_or_default()
    }

    pub(crate) fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        let flag =
            self.statistics.as_ref().map(|_| vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
        flag.unwrap_or_default()
    }

    pub(crate) fn note_statistics(
        &self,
        pipeline: vk::Pipeline,
        shaders: &[(vk::ShaderStageFlags, Shader)],
    ) -> Result<()> {
        let Some(all) = &self.statistics else { return Ok(()) };
        let driver =
            khr::pipeline_executable_properties::Device::new(&self.instance.raw, &self.device);
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the feature is enabled, and the pipeline was made with its flag.
        let parts = unsafe { driver.get_pipeline_executable_properties(&info) }?;
        for (index, part) in (0..).zip(parts) {
            let shader = shaders.iter().find(|(stage, _)| part.stages.intersects(*stage));
            let Some(&(_, Shader { file, .. })) = shader else { continue };
            let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
            // SAFETY: the pipeline has a part of this index.
            let raw = unsafe {
                driver.get_pipeline_executable_statistics(&info.executable_index(index))
            }?;
            lock(all).push(ShaderStatistics { file, figures: raw.iter().map(figure).collect() });
        }
        Ok(())
    }
}

fn figure(statistic: &vk::PipelineExecutableStatisticKHR<'_>) -> (String, f64) {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    // SAFETY: the value is read in the format that the statistic states.
    let value = unsafe {
        match statistic.format {
            Format::BOOL32 => statistic.value.b32.into(),
            Format::INT64 => statistic.value.i64 as f64,
            Format::UINT64 => statistic.value.u64 as f64,
            _ => statistic.value.f64,
        }
    };
    (statistic.name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(), value)
}
