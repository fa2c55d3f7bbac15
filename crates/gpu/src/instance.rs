//! The Vulkan instance, and the validation layer's messages.

use std::ffi::{CStr, c_void};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use ash::{ext, khr, vk};

use crate::device::{LIFETIMES, lock};
use crate::{Adapter, GpuError, GpuOptions, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The surface extensions of every platform. Those that the loader offers are enabled.
const SURFACE_EXTENSIONS: [&CStr; 6] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    ext::metal_surface::NAME,
];

/// The number of validation messages, and the first of them.
type Messages = Mutex<(usize, String)>;

pub(crate) struct Instance {
    pub(crate) raw: ash::Instance,
    /// Present if the driver can name passes for debuggers.
    pub(crate) debug: Option<ext::debug_utils::Instance>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, because the messenger holds its address.
    messages: Box<Messages>,
    /// Keeps the loader in memory.
    pub(crate) entry: ash::Entry,
}

/// Loads the system's Vulkan loader. macOS does not search the folders where that is usually
/// installed.
fn load() -> Result<ash::Entry> {
    let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
    let roots =
        sdk.into_iter().chain(["/opt/homebrew", "/usr/local", "/opt/local"].map(PathBuf::from));
    let places =
        roots.filter(|_| cfg!(target_os = "macos")).map(|root| root.join("lib/libvulkan.1.dylib"));
    // SAFETY: the system's Vulkan loader is trusted to initialise soundly.
    let found = unsafe {
        places.fold(ash::Entry::load(), |found, place| {
            found.or_else(|_| ash::Entry::load_from(place))
        })
    };
    found.map_err(|error| GpuError::NoDriver(error.to_string()))
}

impl Instance {
    /// `on_wayland` says that the window is on Wayland, which the environment does not always show.
    pub(crate) fn new(options: &GpuOptions, on_wayland: bool) -> Result<Self> {
        let (entry, &GpuOptions { validate, windowed, .. }) = (load()?, options);
        // SAFETY: these queries have no preconditions.
        let (layers, offered) = unsafe {
            let layers = entry.enumerate_instance_layer_properties()?;
            (layers, entry.enumerate_instance_extension_properties(None)?)
        };
        if validate && !layers.iter().any(|l| l.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) {
            return Err(GpuError::NoValidationLayer);
        }
        let offers = |name| offered.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        let labels = validate || offers(ext::debug_utils::NAME);
        let mut extensions = Vec::from_iter(labels.then_some(ext::debug_utils::NAME.as_ptr()));
        extensions.extend(validate.then_some(ext::validation_features::NAME.as_ptr()));
        // Mesa complains on standard error if asked for Wayland where there is none.
        let wayland = on_wayland || std::env::var_os("WAYLAND_DISPLAY").is_some();
        let is_wanted = |name| windowed && (wayland || name != khr::wayland_surface::NAME);
        let surfaces = SURFACE_EXTENSIONS.into_iter().filter(|&n| is_wanted(n) && offers(n));
        extensions.extend(surfaces.map(CStr::as_ptr));
        // Without this extension, the loader hides the drivers that run on Metal.
        let is_portable = offers(khr::portability_enumeration::NAME);
        extensions.extend(is_portable.then_some(khr::portability_enumeration::NAME.as_ptr()));
        let layers = Vec::from_iter(validate.then_some(VALIDATION_LAYER.as_ptr()));

        let application = vk::ApplicationInfo::default()
            .engine_name(c"farfield")
            .api_version(vk::API_VERSION_1_3);
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        if is_portable {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            info = info.push_next(&mut checks);
        }
        let alone = lock(&LIFETIMES);
        // SAFETY: `info` and all that it points to outlive the call.
        let raw = unsafe { entry.create_instance(&info, None) }
            .map_err(|error| GpuError::NoDriver(format!("{error:?}")))?;
        drop(alone);
        let debug = labels.then(|| ext::debug_utils::Instance::new(&entry, &raw));
        let mut instance = Self { raw, debug, messenger: None, messages: Box::default(), entry };
        if let Some(debug) = instance.debug.as_ref().filter(|_| validate) {
            use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
            use vk::DebugUtilsMessageTypeFlagsEXT as Kind;
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(on_message))
                .user_data(std::ptr::from_ref(&*instance.messages).cast_mut().cast());
            // SAFETY: `messages` outlives the messenger, which `drop` destroys first.
            instance.messenger = Some(unsafe { debug.create_debug_utils_messenger(&info, None) }?);
        }
        Ok(instance)
    }

    /// Whether a device has calibrated timestamps of its own clock.
    pub(crate) fn can_read_clock(&self, adapter: &Adapter) -> bool {
        let calibration = ext::calibrated_timestamps::Instance::new(&self.entry, &self.raw);
        // SAFETY: the device is of this instance, and has the extension if its domains are asked for.
        let domains = || unsafe {
            calibration.get_physical_device_calibrateable_time_domains(adapter.physical)
        };
        adapter.has_extension(ext::calibrated_timestamps::NAME)
            && domains().is_ok_and(|domains| domains.contains(&vk::TimeDomainEXT::DEVICE))
    }

    pub(crate) fn check_validation(&self) -> Result<()> {
        match &*self.messages.lock().unwrap_or_else(PoisonError::into_inner) {
            (0, _) => Ok(()),
            (count, first) => Err(GpuError::Validation { count: *count, first: first.clone() }),
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device, which owns the instance, has been destroyed.
        unsafe {
            if let (Some(debug), Some(messenger)) = (&self.debug, self.messenger) {
                debug.destroy_debug_utils_messenger(messenger, None);
            }
            let _alone = lock(&LIFETIMES);
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that the messenger was made with.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    let text = text.unwrap_or_default().to_string_lossy();
    // A log that cannot be written is no reason to stop.
    let _ = writeln!(std::io::stderr(), "validation: {text}");
    let mut messages = messages.lock().unwrap_or_else(PoisonError::into_inner);
    if messages.0 == 0 {
        messages.1 = text.into_owned();
    }
    messages.0 += 1;
    vk::FALSE
}
