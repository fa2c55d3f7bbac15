//! The properties that a driver reports for a device. All of farfield's decisions about the device
//! follow from these alone.

use std::ffi::{CStr, CString, FromBytesUntilNulError};

use ash::{ext, vk};

use crate::features::Features;

#[derive(Default)]
pub(crate) struct Properties {
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) name: String,
    pub(crate) driver: String,
    pub(crate) version: u32,
    pub(crate) kind: vk::PhysicalDeviceType,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) mesh_limits: MeshLimits,
    pub(crate) features: Features,
    pub(crate) extensions: Vec<CString>,
    pub(crate) queue_families: Vec<vk::QueueFamilyProperties>,
    pub(crate) heaps: Vec<Heap>,
}

/// A device's limits and preferences for mesh shaders.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshLimits {
    /// The workgroup size that the device prefers, within its limits.
    pub invocations: u32,
    /// The most workgroups in one draw.
    pub workgroups: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Heap {
    pub(crate) bytes: u64,
    /// How much of the heap this process may use, if the driver can tell.
    pub(crate) budget_bytes: Option<u64>,
    pub(crate) is_device_local: bool,
    /// A bit for each of the heap's memory types.
    pub(crate) types: u32,
}

impl Properties {
    pub(crate) fn query(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Self {
        // SAFETY: `physical` came from `instance`.
        let (plain, memory, queue_families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_memory_properties(physical),
                instance.get_physical_device_queue_family_properties(physical),
                instance.enumerate_device_extension_properties(physical).unwrap_or_default(),
            )
        };
        let names = extensions.iter().filter_map(|one| one.extension_name_as_c_str().ok());
        let extensions = Vec::from_iter(names.map(CString::from));
        let has = |name: &CStr| extensions.iter().any(|own| **own == *name);
        let (mut features, mut driver) =
            (Features::default(), vk::PhysicalDeviceDriverProperties::default());
        let mut mesh = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        // SAFETY: the device has the version or the extension of every structure that is chained.
        unsafe {
            if plain.api_version >= vk::API_VERSION_1_3 {
                let has_mesh = has(ext::mesh_shader::NAME);
                features.chained(has_mesh, |chain| {
                    instance.get_physical_device_features2(physical, chain)
                });
                let chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
                let mut chain = if has_mesh { chain.push_next(&mut mesh) } else { chain };
                instance.get_physical_device_properties2(physical, &mut chain);
                if has(ext::memory_budget::NAME) {
                    let mut chain =
                        vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
                    instance.get_physical_device_memory_properties2(physical, &mut chain);
                }
            }
        }
        let text = |text: Result<&CStr, FromBytesUntilNulError>| {
            text.unwrap_or_default().to_string_lossy().into_owned()
        };
        let types = memory.memory_types_as_slice();
        let heaps = memory.memory_heaps_as_slice().iter().enumerate().map(|(n, heap)| Heap {
            bytes: heap.size,
            budget_bytes: Some(budget.heap_budget[n]).filter(|bytes| *bytes > 0),
            is_device_local: heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL),
            types: types.iter().rfold(0, |bits, t| bits << 1 | u32::from(t.heap_index == n as u32)),
        });
        let driver = [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()].map(text);
        let preferred = mesh.max_preferred_mesh_work_group_invocations;
        Self {
            physical,
            name: text(plain.device_name_as_c_str()),
            driver: driver.join(" "),
            version: plain.api_version,
            kind: plain.device_type,
            limits: plain.limits,
            mesh_limits: MeshLimits {
                invocations: preferred.min(mesh.max_mesh_work_group_size[0]),
                workgroups: mesh.max_mesh_work_group_total_count,
            },
            features,
            extensions,
            queue_families,
            heaps: heaps.collect(),
        }
    }
}
