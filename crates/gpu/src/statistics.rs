//! What a driver's compiler says of the shaders that it has made: registers, spills, instructions.

use ash::{khr, vk};
use farfield_shaders::Shader;

use crate::device::lock;
use crate::{Gpu, GpuError};

/// One compiled stage of a pipeline.
#[derive(Clone, Debug)]
pub struct ShaderStatistics {
    /// Its path within `glsl/`.
    pub file: &'static str,
    /// Each figure, by the driver's name for it.
    pub figures: Vec<(String, f64)>,
}

impl Gpu {
    /// Those of every pipeline so far, if the device was opened to keep them.
    #[doc(hidden)]
    pub fn shader_statistics(&self) -> Vec<ShaderStatistics> {
        self.statistics.as_ref().map(|all| lock(all).clone()).unwrap_or_default()
    }

    pub(crate) fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        self.statistics
            .as_ref()
            .map(|_| vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
            .unwrap_or_default()
    }

    pub(crate) fn note_statistics(
        &self,
        pipeline: vk::Pipeline,
        shaders: &[(vk::ShaderStageFlags, Shader)],
    ) -> Result<(), GpuError> {
        let Some(all) = &self.statistics else { return Ok(()) };
        let driver =
            khr::pipeline_executable_properties::Device::new(&self.instance.raw, &self.device);
        // SAFETY: the feature is enabled, and the pipeline was made with its flag.
        let parts = unsafe {
            driver.get_pipeline_executable_properties(
                &vk::PipelineInfoKHR::default().pipeline(pipeline),
            )
        }?;
        for (index, part) in (0..).zip(parts) {
            let Some((_, shader)) =
                shaders.iter().find(|(stage, _)| part.stages.intersects(*stage))
            else {
                continue;
            };
            let info =
                vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
            // SAFETY: likewise, and each value is read as the format that it states.
            let figures = unsafe {
                Vec::from_iter(driver.get_pipeline_executable_statistics(&info)?.iter().map(
                    |one| {
                        let value = match one.format {
                            vk::PipelineExecutableStatisticFormatKHR::BOOL32 => {
                                one.value.b32.into()
                            }
                            vk::PipelineExecutableStatisticFormatKHR::INT64 => one.value.i64 as f64,
                            vk::PipelineExecutableStatisticFormatKHR::UINT64 => {
                                one.value.u64 as f64
                            }
                            _ => one.value.f64,
                        };
                        (
                            one.name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
                            value,
                        )
                    },
                ))
            };
            lock(all).push(ShaderStatistics { file: shader.file, figures });
        }
        Ok(())
    }
}
