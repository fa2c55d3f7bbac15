//! The device features that farfield uses, both required and optional.

use ash::vk;
use farfield_options::named;

named! {
    /// An optional feature, which farfield uses if the device has it.
    #[non_exhaustive]
    pub enum Feature {
        /// A multi-draw whose count the GPU writes. Without this feature, spare draw slots hold empty
        /// commands.
        DrawCount = "draw-count",
        /// Timestamp queries. Without them there are no GPU times.
        Timestamps = "timestamps",
        /// Mesh shaders, for `--draw mesh-shader`.
        MeshShaders = "mesh-shaders",
        /// 64-bit atomics on buffers, for `--draw hybrid`.
        Int64Atomics = "int64-atomics",
    }
}

/// Vulkan's structures of features. One list serves both to check for them and to enable them.
#[derive(Default)]
pub(crate) struct Features {
    core: vk::PhysicalDeviceFeatures2<'static>,
    v12: vk::PhysicalDeviceVulkan12Features<'static>,
    v13: vk::PhysicalDeviceVulkan13Features<'static>,
    mesh: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
}

impl Features {
    pub(crate) fn needed(&mut self) -> [(&'static str, &mut vk::Bool32); 9] {
        [
            ("multiDrawIndirect", &mut self.core.features.multi_draw_indirect),
            ("drawIndirectFirstInstance", &mut self.core.features.draw_indirect_first_instance),
            ("independentBlend", &mut self.core.features.independent_blend),
            ("depthClamp", &mut self.core.features.depth_clamp),
            ("bufferDeviceAddress", &mut self.v12.buffer_device_address),
            ("shaderOutputLayer", &mut self.v12.shader_output_layer),
            ("timelineSemaphore", &mut self.v12.timeline_semaphore),
            ("dynamicRendering", &mut self.v13.dynamic_rendering),
            ("synchronization2", &mut self.v13.synchronization2),
        ]
    }

    /// The Vulkan flags that an optional feature needs. Timestamps have none: they are a property
    /// of the queue.
    pub(crate) fn of(&mut self, feature: Feature) -> Vec<&mut vk::Bool32> {
        match feature {
            Feature::DrawCount => vec![&mut self.v12.draw_indirect_count],
            Feature::Timestamps => vec![],
            Feature::MeshShaders => vec![&mut self.mesh.mesh_shader],
            Feature::Int64Atomics => vec![
                &mut self.core.features.shader_int64,
                &mut self.v12.shader_buffer_int64_atomics,
            ],
        }
    }

    /// Calls `with` on the structures as one `pNext` chain. What it writes to them is kept.
    pub(crate) fn chained<T>(
        &mut self,
        has_mesh_extension: bool,
        with: impl FnOnce(&mut vk::PhysicalDeviceFeatures2<'_>) -> T,
    ) -> T {
        let mut chain = self.core.push_next(&mut self.v12).push_next(&mut self.v13);
        if has_mesh_extension {
            chain = chain.push_next(&mut self.mesh);
        }
        let result = with(&mut chain);
        self.core.features = chain.features;
        result
    }
}
