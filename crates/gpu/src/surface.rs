//! A window's Vulkan surface, and which devices can present to it.

use std::ffi::CStr;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::Result;
use crate::instance::Instance;

/// What a device lacks if it cannot present to a window.
pub(crate) const PRESENTATION: &str = "a way to show pictures on this display";

const UNORM: [vk::Format; 2] = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
pub(crate) const SRGB: [vk::Format; 2] = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB];

pub(crate) struct Surface {
    pub(crate) raw: vk::SurfaceKHR,
    pub(crate) functions: khr::surface::Instance,
}

impl Surface {
    /// The surface of `window`, or `None` if no driver knows its window system.
    ///
    /// # Safety
    /// The instance and the window must outlive the surface.
    pub(crate) unsafe fn new(
        instance: &Instance,
        window: &(impl HasDisplayHandle + HasWindowHandle),
    ) -> Result<Option<Self>> {
        let (Ok(display), Ok(window)) = (window.display_handle(), window.window_handle()) else {
            return Ok(None);
        };
        let (entry, display, window) = (&instance.entry, display.as_raw(), window.as_raw());
        // SAFETY: the extensions' names are static strings, and the caller keeps the window alive.
        let raw = unsafe {
            let offered = entry.enumerate_instance_extension_properties(None)?;
            let is_offered = |&name| {
                let name = CStr::from_ptr(name);
                offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
            };
            if !ash_window::enumerate_required_extensions(display)?.iter().all(is_offered) {
                return Ok(None);
            }
            ash_window::create_surface(entry, &instance.raw, display, window, None)?
        };
        Ok(Some(Self { raw, functions: khr::surface::Instance::new(entry, &instance.raw) }))
    }

    /// The best format in which a queue family can present to this surface, or `None` if it cannot.
    /// A driver's error also gives `None`, so that it does not keep another device from being
    /// chosen.
    pub(crate) fn format_for(
        &self,
        physical: vk::PhysicalDevice,
        queue_family: u32,
    ) -> Option<vk::SurfaceFormatKHR> {
        let functions = &self.functions;
        // SAFETY: the surface and the device are of one instance, and support is checked first.
        let formats = unsafe {
            let support =
                functions.get_physical_device_surface_support(physical, queue_family, self.raw);
            support.ok().filter(|is_supported| *is_supported)?;
            functions.get_physical_device_surface_formats(physical, self.raw).ok()?
        };
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let wanted = UNORM.into_iter().chain(SRGB);
        wanted
            .map(|format| vk::SurfaceFormatKHR { format, color_space })
            .find(|format| formats.contains(format))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the instance is alive, and a swapchain is destroyed before the surface that it owns.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
