//! The GPUs of this machine, what each lacks, and the choice among them.

use std::ffi::{CStr, CString};

use ash::{khr, vk};
use farfield_options::Named;

use crate::instance::Instance;
use crate::properties::{Heap, MeshLimits, Properties};
use crate::surface::{PRESENTATION, Surface};
use crate::{Feature, GpuError, Result};

/// The kind of a device. The variants are in order of preference.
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
    /// The kind of device.
    pub kind: DeviceKind,
    /// The size of the largest heap of device memory.
    pub memory_bytes: u64,
    /// What farfield needs and the device lacks. Empty if it can be used.
    pub missing: Vec<&'static str>,
    /// How much this process may use of the heap that holds the world's data.
    pub usable_bytes: u64,
    /// The limits of the device's mesh shaders.
    pub mesh_limits: MeshLimits,
    pub(crate) features: Vec<Feature>,
    /// The memory types of the shared heap, if buffers go there and not to device memory.
    pub(crate) shared_types: Option<u32>,
    pub(crate) extensions: Vec<CString>,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) queue_family: u32,
    pub(crate) timestamp_bits: u32,
}

/// Every Vulkan device of this machine, in the order of the indices that choose them.
pub fn adapters() -> Result<Vec<Adapter>> {
    Adapter::all(&Instance::new(&crate::GpuOptions::default(), false)?, None)
}

impl Adapter {
    /// Every device. If a `surface` is given, a device that cannot present to it is marked as
    /// unusable.
    pub(crate) fn all(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        let describe = |physical| {
            let device = Properties::query(&instance.raw, physical);
            let has_swapchains =
                device.extensions.iter().any(|name| **name == *khr::swapchain::NAME);
            Self::of(device, |family| {
                surface.is_none_or(|it| has_swapchains && it.format_for(physical, family).is_some())
            })
        };
        // SAFETY: the instance is alive.
        match unsafe { instance.raw.enumerate_physical_devices() } {
            Ok(devices) if devices.is_empty() => Err(GpuError::NoDriver("no device".into())),
            Ok(devices) => Ok(devices.into_iter().map(describe).collect()),
            Err(error) => Err(GpuError::NoDriver(format!("{error:?}"))),
        }
    }

    /// `can_present` says whether a queue family can present to the window. Without a window it is
    /// always true.
    fn of(mut device: Properties, can_present: impl Fn(u32) -> bool) -> Self {
        let mut missing = Vec::new();
        if device.version < vk::API_VERSION_1_3 {
            missing.push("Vulkan 1.3");
        } else {
            missing
                .extend(device.features.needed().iter().filter(|f| *f.1 == vk::FALSE).map(|f| f.0));
        }
        let families = (0..).zip(&device.queue_families);
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let able = families.filter(|(_, one)| one.queue_flags.contains(needed));
        let family = able.min_by_key(|(n, one)| (!can_present(*n), one.timestamp_valid_bits == 0));
        missing.extend(family.is_none().then_some("a queue with graphics and compute"));
        missing.extend(family.is_some_and(|(n, _)| !can_present(n)).then_some(PRESENTATION));
        let (queue_family, timestamp_bits) =
            family.map_or((0, 0), |(n, one)| (n, one.timestamp_valid_bits));
        let has = |feature: &Feature| match feature {
            Feature::Timestamps => timestamp_bits > 0,
            _ => device.features.of(*feature).into_iter().all(|flag| *flag == vk::TRUE),
        };
        let kind = match device.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
            vk::PhysicalDeviceType::CPU => DeviceKind::Software,
            _ => DeviceKind::Other,
        };
        let [local, shared] = [true, false].map(|is_local| {
            let heaps = device.heaps.iter().filter(|heap| heap.is_device_local == is_local);
            heaps.max_by_key(|heap| heap.bytes)
        });
        let memory_bytes = local.map_or(0, |heap| heap.bytes);
        // Some integrated GPUs report only a small part of the shared memory as device-local. That
        // part is left to images.
        let shared =
            shared.filter(|heap| kind == DeviceKind::Integrated && heap.bytes > memory_bytes);
        let usable = |heap: &Heap| heap.budget_bytes.unwrap_or(heap.bytes).min(heap.bytes);
        let parts = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch];
        Self {
            features: Feature::ALL.iter().map(|(_, feature)| *feature).filter(has).collect(),
            name: device.name,
            driver: device.driver,
            vulkan: parts.map(|part| part(device.version).to_string()).join("."),
            kind,
            memory_bytes,
            missing,
            usable_bytes: shared.or(local).map_or(0, usable),
            mesh_limits: device.mesh_limits,
            shared_types: shared.map(|heap| heap.types),
            extensions: device.extensions,
            physical: device.physical,
            limits: device.limits,
            queue_family,
            timestamp_bits,
        }
    }

    /// The device as it would be without these features.
    pub fn without(mut self, features: &[Feature]) -> Self {
        self.features.retain(|feature| !features.contains(feature));
        self
    }

    /// Whether the device has an optional feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// The most commands that one multi-draw may have.
    pub fn most_draws(&self) -> u32 {
        self.limits.max_draw_indirect_count.max(1)
    }

    /// Whether the world's data goes to the heap that is shared with the CPU, because the
    /// device-local heap is smaller.
    pub fn uses_shared_heap(&self) -> bool {
        self.shared_types.is_some()
    }

    pub(crate) fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.iter().any(|own| **own == *name)
    }

    /// Whether the driver runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.kind == DeviceKind::Software
    }

    /// The best of `adapters` that matches `wanted`: an index, or part of a name in upper or lower
    /// case.
    pub fn choose<'a>(adapters: &'a [Self], wanted: Option<&str>) -> Result<&'a Self> {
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
    pub fn lacks(&self, missing: impl Into<String>) -> GpuError {
        GpuError::Unsupported { device: self.name.clone(), missing: missing.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: u64 = 1 << 30;

    /// A device with every required feature, and with the `optional` ones.
    fn device(minor_version: u32, optional: &[Feature]) -> Properties {
        let mut device = Properties {
            version: vk::make_api_version(0, 1, minor_version, 0),
            ..Properties::default()
        };
        device.features.needed().into_iter().for_each(|(_, flag)| *flag = vk::TRUE);
        for feature in optional {
            device.features.of(*feature).into_iter().for_each(|flag| *flag = vk::TRUE);
        }
        device.queue_families.push(vk::QueueFamilyProperties {
            queue_flags: vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE,
            timestamp_valid_bits: if optional.contains(&Feature::Timestamps) { 64 } else { 0 },
            ..Default::default()
        });
        device
    }

    fn adapter(name: &str, kind: DeviceKind, missing: &[&'static str]) -> Adapter {
        Adapter {
            name: name.into(),
            kind,
            missing: missing.to_vec(),
            ..Adapter::of(device(3, &[]), |_| true)
        }
    }

    #[test]
    fn every_real_device_with_vulkan_1_3_is_accepted_and_the_older_are_told_why_not() {
        let rows =
            include_str!("../tests/devices.tsv").lines().filter(|line| !line.starts_with('#'));
        let mut accepted = [0; 2];
        for row in rows {
            let [name, minor, most_draws, features] = row.split('\t').collect::<Vec<_>>()[..]
            else {
                panic!("{row}")
            };
            let optional = Feature::ALL.iter().filter(|(name, _)| features.contains(name));
            let optional = Vec::from_iter(optional.map(|(_, feature)| *feature));
            let mut device =
                Properties { name: name.into(), ..device(minor.parse().unwrap(), &optional) };
            device.limits.max_draw_indirect_count = most_draws.parse().unwrap();
            match Adapter::choose(&[Adapter::of(device, |_| true)], None) {
                Ok(adapter) => assert_eq!(
                    (&adapter.features, adapter.most_draws().to_string()),
                    (&optional, most_draws.into())
                ),
                Err(error) => assert!(
                    error.to_string().contains(&format!("{name} lacks Vulkan 1.3")) && minor == "2"
                ),
            }
            accepted[usize::from(minor != "2")] += 1;
        }
        assert_eq!(accepted, [18, 46]);
    }

    #[test]
    fn the_world_goes_to_the_large_heap_of_an_integrated_gpu_and_keeps_within_the_budget() {
        let heap = |types, bytes, is_device_local| Heap {
            bytes,
            budget_bytes: None,
            is_device_local,
            types,
        };
        let choice = |kind, heaps: &[Heap]| {
            let adapter =
                Adapter::of(Properties { kind, heaps: heaps.into(), ..device(3, &[]) }, |_| true);
            (adapter.usable_bytes, adapter.shared_types)
        };
        let (discrete, integrated) =
            (vk::PhysicalDeviceType::DISCRETE_GPU, vk::PhysicalDeviceType::INTEGRATED_GPU);
        let (local, shared) = (heap(1, 8 * GIB, true), heap(6, 16 * GIB, false));
        assert_eq!(choice(discrete, &[heap(8, GIB / 4, true), local, shared]), (8 * GIB, None));
        assert_eq!(
            choice(discrete, &[Heap { budget_bytes: Some(3 * GIB), ..local }, shared]),
            (3 * GIB, None)
        );
        assert_eq!(choice(integrated, &[heap(1, GIB / 2, true), shared]), (16 * GIB, Some(6)));
        assert_eq!(choice(integrated, &[local]), (8 * GIB, None));
    }

    #[test]
    fn a_window_gets_a_device_and_a_queue_that_can_present_to_it() {
        let adapter = |name: &str, kind, presenting_family| {
            let mut device = Properties { name: name.into(), kind, ..device(3, &[]) };
            device.queue_families.push(device.queue_families[0]);
            Adapter::of(device, |family| Some(family) == presenting_family)
        };
        let all = [
            adapter("Headless", vk::PhysicalDeviceType::DISCRETE_GPU, None),
            adapter("Iris", vk::PhysicalDeviceType::INTEGRATED_GPU, Some(1)),
        ];
        let chosen = Adapter::choose(&all, None).unwrap();
        assert_eq!((&*chosen.name, chosen.queue_family), ("Iris", 1));
        let refusal = Adapter::choose(&all, Some("headless")).unwrap_err().to_string();
        assert!(refusal.contains("Headless lacks a way to show pictures"), "{refusal}");
    }

    #[test]
    fn the_best_usable_device_wins_unless_another_is_named() {
        let all = [
            adapter("llvmpipe", DeviceKind::Software, &[]),
            adapter("Old 680", DeviceKind::Discrete, &["depthClamp"]),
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
        assert!(chosen(Some("old")).contains("Old 680 lacks depthClamp"));
        assert!(chosen(Some("7")).contains("2 is Iris"));
    }
}
