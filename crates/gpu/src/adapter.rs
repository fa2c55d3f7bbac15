//! The GPUs of this machine, what each lacks, and the choice among them.

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;

use crate::GpuError;
use crate::instance::Instance;

/// What sort of device it is, from the most preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A virtual or unknown device.
    Other,
    /// A driver that runs on the CPU. Its times say nothing about a GPU's.
    Software,
}

/// One device, as its driver describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version, as `1.3.230`.
    pub vulkan: String,
    /// What sort of device it is.
    pub kind: DeviceKind,
    /// The size of its largest heap of device memory.
    pub memory_bytes: u64,
    /// What farfield needs and the device lacks. Empty if it can be used.
    pub missing: Vec<&'static str>,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) queue_family: u32,
    pub(crate) timestamp_bits: u32,
}

/// The features in use. One list serves both to check for them and to enable them.
#[derive(Default)]
pub(crate) struct Features {
    core: vk::PhysicalDeviceFeatures2<'static>,
    v12: vk::PhysicalDeviceVulkan12Features<'static>,
    v13: vk::PhysicalDeviceVulkan13Features<'static>,
}

impl Features {
    pub(crate) fn needed(&mut self) -> [(&'static str, &mut vk::Bool32); 10] {
        [
            ("multiDrawIndirect", &mut self.core.features.multi_draw_indirect),
            ("drawIndirectFirstInstance", &mut self.core.features.draw_indirect_first_instance),
            ("independentBlend", &mut self.core.features.independent_blend),
            ("depthClamp", &mut self.core.features.depth_clamp),
            ("drawIndirectCount", &mut self.v12.draw_indirect_count),
            ("bufferDeviceAddress", &mut self.v12.buffer_device_address),
            ("shaderOutputLayer", &mut self.v12.shader_output_layer),
            ("timelineSemaphore", &mut self.v12.timeline_semaphore),
            ("dynamicRendering", &mut self.v13.dynamic_rendering),
            ("synchronization2", &mut self.v13.synchronization2),
        ]
    }

    /// Lends the three structures as one chain. What is written to it is kept.
    pub(crate) fn chained<T>(
        &mut self,
        with: impl FnOnce(&mut vk::PhysicalDeviceFeatures2<'_>) -> T,
    ) -> T {
        let mut chain = self.core.push_next(&mut self.v12).push_next(&mut self.v13);
        let result = with(&mut chain);
        self.core.features = chain.features;
        result
    }
}

/// Every Vulkan device of this machine, in the order of the indices that choose them.
pub fn adapters() -> Result<Vec<Adapter>, GpuError> {
    Adapter::all(&Instance::new(false, false)?)
}

impl Adapter {
    pub(crate) fn all(instance: &Instance) -> Result<Vec<Self>, GpuError> {
        // SAFETY: the instance is alive.
        match unsafe { instance.raw.enumerate_physical_devices() } {
            Ok(devices) if devices.is_empty() => Err(GpuError::NoDriver("no device".into())),
            Ok(devices) => {
                Ok(devices.into_iter().map(|d| Self::describe(&instance.raw, d)).collect())
            }
            Err(error) => Err(GpuError::NoDriver(format!("{error:?}"))),
        }
    }

    fn describe(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Self {
        // SAFETY: `physical` came from `instance`.
        let (properties, memory, families) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_memory_properties(physical),
                instance.get_physical_device_queue_family_properties(physical),
            )
        };
        let version = properties.api_version;
        let (mut driver, mut missing) = (vk::PhysicalDeviceDriverProperties::default(), Vec::new());
        if version < vk::API_VERSION_1_3 {
            missing.push("Vulkan 1.3");
        } else {
            let mut features = Features::default();
            // SAFETY: the device's version has every structure of both chains.
            unsafe {
                features.chained(|chain| instance.get_physical_device_features2(physical, chain));
                let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
                instance.get_physical_device_properties2(physical, &mut chain);
            }
            missing.extend(features.needed().iter().filter(|f| *f.1 == vk::FALSE).map(|f| f.0));
        }
        let family = families.iter().position(|family| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && family.timestamp_valid_bits > 0
        });
        missing.extend(family.is_none().then_some("a queue with graphics, compute and timestamps"));

        let text = |text: Result<&CStr, FromBytesUntilNulError>| {
            text.unwrap_or_default().to_string_lossy().into_owned()
        };
        let heaps = memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let parts = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch];
        Self {
            name: text(properties.device_name_as_c_str()),
            driver: [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()]
                .map(text)
                .join(" "),
            vulkan: parts.map(|part| part(version).to_string()).join("."),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Other,
            },
            memory_bytes: local.map(|heap| heap.size).max().unwrap_or(0),
            missing,
            physical,
            limits: properties.limits,
            queue_family: family.unwrap_or(0) as u32,
            timestamp_bits: family.map_or(0, |family| families[family].timestamp_valid_bits),
        }
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.kind == DeviceKind::Software
    }

    /// The best of `adapters` that `wanted` allows: an index, or part of a name in any case.
    pub fn choose<'a>(adapters: &'a [Self], wanted: Option<&str>) -> Result<&'a Self, GpuError> {
        let index = wanted.and_then(|wanted| wanted.parse::<usize>().ok()).filter(|n| *n < 100);
        let part = wanted.unwrap_or_default().to_lowercase();
        let allowed = adapters.iter().enumerate().filter(|(n, adapter)| match index {
            Some(index) => *n == index,
            None => adapter.name.to_lowercase().contains(&part),
        });
        match allowed.min_by_key(|(_, adapter)| (!adapter.missing.is_empty(), adapter.kind)) {
            Some((_, best)) if best.missing.is_empty() => Ok(best),
            Some((_, best)) => Err(best.lacks(best.missing.join(", "))),
            None => {
                let names = adapters.iter().enumerate().map(|(n, a)| format!("{n} is {}", a.name));
                let available = names.collect::<Vec<_>>().join(", ");
                Err(GpuError::NoSuchDevice { wanted: wanted.unwrap_or_default().into(), available })
            }
        }
    }

    /// The error for something that this device cannot do.
    #[doc(hidden)]
    pub fn lacks(&self, missing: impl Into<String>) -> GpuError {
        GpuError::Unsupported { device: self.name.clone(), missing: missing.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapter(name: &str, kind: DeviceKind, missing: &[&'static str]) -> Adapter {
        Adapter {
            name: name.into(),
            driver: String::new(),
            vulkan: String::new(),
            kind,
            memory_bytes: 0,
            missing: missing.to_vec(),
            physical: vk::PhysicalDevice::null(),
            limits: vk::PhysicalDeviceLimits::default(),
            queue_family: 0,
            timestamp_bits: 64,
        }
    }

    #[test]
    fn the_best_usable_device_wins_unless_another_is_named() {
        let all = [
            adapter("llvmpipe", DeviceKind::Software, &[]),
            adapter("Old 680", DeviceKind::Discrete, &["drawIndirectCount"]),
            adapter("Iris", DeviceKind::Integrated, &[]),
            adapter("New 4090", DeviceKind::Discrete, &[]),
        ];
        let chosen = |wanted| match Adapter::choose(&all, wanted) {
            Ok(adapter) => adapter.name.clone(),
            Err(error) => error.to_string(),
        };
        assert_eq!(chosen(None), "New 4090");
        assert_eq!(chosen(Some("0")), "llvmpipe");
        assert_eq!(chosen(Some("IRIS")), "Iris");
        assert_eq!(chosen(Some("4090")), "New 4090");
        assert!(chosen(Some("old")).contains("Old 680 lacks drawIndirectCount"));
        assert!(chosen(Some("7")).contains("2 is Iris"));
    }
}
