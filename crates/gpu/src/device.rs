//! The logical device, its queue, and the timeline semaphore that says when retired objects can be
//! destroyed.

use std::collections::{BTreeMap, VecDeque};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};
use farfield_profile::zone;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, AllocatorDebugSettings, MemoryLocation};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle};

use crate::compiled::Compiled;
use crate::faults::Faults;
use crate::features::Features;
use crate::instance::Instance;
use crate::surface::Surface;
use crate::{Adapter, Feature, GpuError, Result, ShaderStatistics};

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GpuOptions {
    /// The device's index, or part of its name. The default is the best usable device.
    pub device: Option<String>,
    /// Runs the validation layer, with its synchronization checks.
    pub validate: bool,
    /// Enables what a [`Swapchain`](crate::Swapchain) needs.
    pub windowed: bool,
    /// Optional features to treat the device as lacking.
    pub without: Vec<Feature>,
    /// For tests: lowers the device's limit on the commands of one multi-draw.
    pub most_draws: Option<u32>,
    /// Keeps the statistics that the driver's compiler reports for each shader. Nothing can then be
    /// submitted.
    pub keeps_statistics: bool,
}

/// The semaphores of a submission that writes to a swapchain's image.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    pub(crate) acquired: vk::Semaphore,
    pub(crate) filled: vk::Semaphore,
}

impl Handover {
    /// The stage that waits for the swapchain's image. The chain of barriers may hold the rest of
    /// the frame behind it too, so under vsync that wait can show in the time of an earlier pass.
    pub(crate) const STAGE: vk::PipelineStageFlags2 = vk::PipelineStageFlags2::BLIT;
}

/// Destroys an object once the GPU is done with it.
type Destructor = Box<dyn FnOnce(&Gpu) + Send>;

/// An open device. One submission is recorded at a time.
pub struct Gpu {
    pub(crate) device: ash::Device,
    pub(crate) labels: Option<ext::debug_utils::Device>,
    /// Set if Tracy is running and the device has calibrated timestamps.
    clock: Option<ext::calibrated_timestamps::Device>,
    pub(crate) mesh_shaders: Option<ext::mesh_shader::Device>,
    pub(crate) statistics: Option<Mutex<Vec<ShaderStatistics>>>,
    adapter: Adapter,
    queue: Mutex<vk::Queue>,
    pub(crate) windowed: bool,
    /// Counts finished submissions.
    timeline: vk::Semaphore,
    submitted: AtomicU64,
    pub(crate) used_pipelines: AtomicU64,
    faults: Faults,
    pub(crate) reloaded: Mutex<BTreeMap<&'static str, Vec<u32>>>,
    pub(crate) compiled: Mutex<Compiled>,
    retired: Mutex<VecDeque<(u64, Destructor)>>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    pub(crate) instance: Instance,
}

/// Held while an instance or a device is created or destroyed. Debian 12's validation layer keeps
/// them in a table that two threads must not change at once.
pub(crate) static LIFETIMES: Mutex<()> = Mutex::new(());

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// Opens a device.
    pub fn new(options: &GpuOptions) -> Result<Arc<Self>> {
        let _zone = zone!("open device");
        let instance = Instance::new(options, false)?;
        let adapters = Adapter::all(&instance, None)?;
        Self::open(instance, &adapters, options)
    }

    /// Opens the best device that can present to `window`.
    pub fn for_window(
        options: &GpuOptions,
        window: &(impl HasDisplayHandle + HasWindowHandle),
    ) -> Result<Arc<Self>> {
        let _zone = zone!("open device");
        let options = GpuOptions { windowed: true, ..options.clone() };
        let display = window.display_handle().map(|display| display.as_raw());
        let instance =
            Instance::new(&options, matches!(display, Ok(RawDisplayHandle::Wayland(_))))?;
        let adapters = {
            // SAFETY: the surface is dropped at the end of this block.
            let surface = unsafe { Surface::new(&instance, window) }?;
            let no_surface = || GpuError::NoDriver("none can show pictures on this display".into());
            Adapter::all(&instance, Some(&surface.ok_or_else(no_surface)?))?
        };
        Self::open(instance, &adapters, &options)
    }

    fn open(instance: Instance, adapters: &[Adapter], options: &GpuOptions) -> Result<Arc<Self>> {
        let adapter = Adapter::choose(adapters, options.device.as_deref())?.clone();
        let mut adapter = adapter.without(&options.without);
        adapter.limits.max_draw_indirect_count =
            adapter.most_draws().min(options.most_draws.unwrap_or(u32::MAX));
        if adapter.is_software() {
            crate::heap::keep_freed_memory();
        }
        let has_statistics = adapter.has_extension(khr::pipeline_executable_properties::NAME);
        if options.keeps_statistics && !has_statistics {
            let missing = "statistics of shaders (VK_KHR_pipeline_executable_properties)";
            return Err(adapter.lacks(missing));
        }

        let mut features = Features::default();
        features.needed().into_iter().for_each(|(_, enabled)| *enabled = vk::TRUE);
        for &feature in &adapter.features {
            features.of(feature).into_iter().for_each(|enabled| *enabled = vk::TRUE);
        }
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let is_timed = farfield_profile::is_running() && adapter.has(Feature::Timestamps);
        let (has_clock, has_mesh) =
            (is_timed && instance.can_read_clock(&adapter), adapter.has(Feature::MeshShaders));
        let extensions = [
            (khr::swapchain::NAME, options.windowed),
            (ext::calibrated_timestamps::NAME, has_clock),
            (ext::mesh_shader::NAME, has_mesh),
            (khr::pipeline_executable_properties::NAME, options.keeps_statistics),
            // A portability driver requires this extension to be enabled. farfield uses no feature
            // that such a driver omits.
            (khr::portability_subset::NAME, adapter.has_extension(khr::portability_subset::NAME)),
        ];
        let extensions =
            Vec::from_iter(extensions.iter().filter(|it| it.1).map(|it| it.0.as_ptr()));
        let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let device = features.chained(has_mesh, |features| {
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(features);
            let info =
                if options.keeps_statistics { info.push_next(&mut statistics) } else { info };
            let _alone = lock(&LIFETIMES);
            // SAFETY: the adapter has this queue family and every feature asked for.
            unsafe { instance.raw.create_device(adapter.physical, &info, None) }
        });
        let device = device.map_err(|error| match error {
            vk::Result::ERROR_EXTENSION_NOT_PRESENT => adapter.lacks("a way to show a window"),
            error => error.into(),
        })?;
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let timeline = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        let timeline = match options.keeps_statistics {
            // A driver without a GPU has no semaphores.
            true => vk::Semaphore::null(),
            // SAFETY: the device was made with timeline semaphores.
            false => unsafe { device.create_semaphore(&timeline, None) }?,
        };
        // SAFETY: the device was made with this queue.
        let queue = unsafe { device.get_device_queue(adapter.queue_family, 0) };
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.physical,
            debug_settings: AllocatorDebugSettings::default(),
            buffer_device_address: true,
            // Large resources get memory of their own, so shared blocks can be small.
            allocation_sizes: AllocationSizes::new(4 << 20, 4 << 20),
        });
        let allocator = allocator.or(Err(GpuError::OutOfMemory("the allocator")))?;
        let raw = &instance.raw;
        farfield_profile::app_info(&format!("{}, {}", adapter.name, adapter.driver));
        Ok(Arc::new(Self {
            labels: instance.debug.as_ref().map(|_| ext::debug_utils::Device::new(raw, &device)),
            clock: has_clock.then(|| ext::calibrated_timestamps::Device::new(raw, &device)),
            mesh_shaders: has_mesh.then(|| ext::mesh_shader::Device::new(raw, &device)),
            statistics: options.keeps_statistics.then(Mutex::default),
            device,
            adapter,
            queue: Mutex::new(queue),
            windowed: options.windowed,
            timeline,
            submitted: AtomicU64::new(0),
            used_pipelines: AtomicU64::new(0),
            compiled: Mutex::default(),
            faults: Faults::none(),
            retired: Mutex::default(),
            reloaded: Mutex::default(),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            instance,
        }))
    }

    /// The device that was opened.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The device's limits.
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.adapter.limits
    }

    /// All the memory that has been allocated from the driver, including the unused parts of blocks.
    pub fn allocated_bytes(&self) -> u64 {
        lock(&self.allocator).capacity()
    }

    /// How many pipelines have been bound at least once. Some drivers compile a pipeline then.
    pub fn used_pipelines(&self) -> u64 {
        self.used_pipelines.load(Ordering::Relaxed)
    }

    /// For tests: behaves from now on as a device with only `bytes` free.
    pub fn refuse_memory_after(&self, bytes: u64) {
        self.faults.refuse_memory_after(bytes);
    }

    /// For tests: behaves from now on as a device that was lost.
    pub fn lose_device(&self) {
        self.faults.lose_device();
    }

    /// Fails if the validation layer has reported anything so far.
    pub fn check_validation(&self) -> Result<()> {
        self.instance.check_validation()
    }

    /// The number of the submission being recorded, or else of the next one.
    pub fn next_submission(&self) -> u64 {
        self.submitted.load(Ordering::Relaxed) + 1
    }

    /// The number of the last submission that the GPU has finished.
    pub fn finished_submission(&self) -> Result<u64> {
        self.faults.check_device()?;
        // SAFETY: the semaphore lives as long as the device.
        Ok(unsafe { self.device.get_semaphore_counter_value(self.timeline) }?)
    }

    /// Blocks until the GPU has finished `submission`, which must have been submitted.
    pub fn wait_for(&self, submission: u64) -> Result<()> {
        let _zone = zone!("wait for GPU");
        assert!(submission < self.next_submission(), "waiting for what was never submitted");
        let (semaphores, values) = ([self.timeline], [submission]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore lives as long as the device.
        unsafe { self.device.wait_semaphores(&info, u64::MAX) }?;
        Ok(self.faults.check_device()?)
    }

    /// Blocks until the GPU has finished all that was submitted.
    pub fn wait_idle(&self) -> Result<()> {
        self.wait_for(self.next_submission() - 1)
    }

    /// The timestamp that the device would write now, if it can tell.
    pub(crate) fn ticks_now(&self) -> Option<u64> {
        let info = vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE);
        // SAFETY: the extension is enabled, and the device has this time domain.
        let (ticks, _) = unsafe { self.clock.as_ref()?.get_calibrated_timestamps(&[info]) }.ok()?;
        ticks.first().copied()
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        lock(&self.queue)
    }

    pub(crate) fn submit(
        &self,
        commands: vk::CommandBuffer,
        handover: Option<Handover>,
    ) -> Result<u64> {
        let _zone = zone!("submit");
        #[cfg(feature = "_fault-files")]
        self.faults.inject_from_files();
        self.faults.check_device()?;
        let (queue, submission) = (self.queue(), self.next_submission());
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let at = |stage, semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)
        };
        let end = vk::PipelineStageFlags2::ALL_COMMANDS;
        let waits = handover.map(|image| at(Handover::STAGE, image.acquired));
        let mut signals = vec![at(end, self.timeline).value(submission)];
        signals.extend(handover.map(|image| at(end, image.filled)));
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(waits.as_slice())
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signals);
        // SAFETY: the queue is locked, and the command buffer has ended.
        unsafe { self.device.queue_submit2(*queue, &[info], vk::Fence::null()) }?;
        self.submitted.store(submission, Ordering::Relaxed);
        Ok(submission)
    }

    /// Runs `destroy` once no submission, not even the one being recorded, can use its object.
    pub(crate) fn retire(&self, destroy: impl FnOnce(&Self) + Send + 'static) {
        lock(&self.retired).push_back((self.next_submission(), Box::new(destroy)));
    }

    pub(crate) fn destroy_retired(&self, finished: u64) {
        // The lock is released before each destructor, which may retire more objects.
        let next = || lock(&self.retired).pop_front_if(|(after, _)| *after <= finished);
        while let Some((_, destroy)) = next() {
            destroy(self);
        }
    }

    pub(crate) fn allocate(&self, what: &AllocationCreateDesc<'static>) -> Result<Allocation> {
        if !self.faults.spend(what.requirements.size) {
            return Err(GpuError::OutOfMemory(what.name));
        }
        // On a device with a small device-local heap, buffers go to the shared heap first. Images
        // go there only once the local heap is full.
        let shared = self.adapter.shared_types.unwrap_or(0) & what.requirements.memory_type_bits;
        let shared = (shared != 0 && what.location == MemoryLocation::GpuOnly).then(|| {
            let requirements = what.requirements.memory_type_bits(shared);
            AllocationCreateDesc { requirements, location: MemoryLocation::Unknown, ..what.clone() }
        });
        let mut places = [Some(what), shared.as_ref()];
        places.rotate_left(what.linear.into());
        let mut allocator = lock(&self.allocator);
        let found = places.into_iter().flatten().find_map(|what| allocator.allocate(what).ok());
        found.ok_or(GpuError::OutOfMemory(what.name))
    }

    pub(crate) fn free(&self, allocation: Allocation) {
        self.faults.refund(allocation.size());
        lock(&self.allocator).free(allocation).expect("the allocation came from this allocator");
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every owner of an object holds the device, so all have been retired. A lost
        // device fails the wait, and has stopped working just the same.
        unsafe {
            // A driver without a GPU crashes in the wait.
            let _ = self.statistics.is_none().then(|| self.device.device_wait_idle());
            self.destroy_retired(u64::MAX);
            lock(&self.compiled).destroy(&self.device);
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_semaphore(self.timeline, None);
            let _alone = lock(&LIFETIMES);
            self.device.destroy_device(None);
        }
    }
}
