//! Makes the semaphores that a GPU exports. CUDA only imports them, so each is first made by that GPU's Vulkan driver.

use crate::backend::Fault;
use crate::signals;
use ash::khr::external_semaphore_fd;
use ash::vk;
use std::error::Error;
use std::os::fd::{FromRawFd, OwnedFd};

const OPAQUE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

/// It lasts as long as the process.
pub struct SemaphoreMaker {
    device: ash::Device,
    exporter: external_semaphore_fd::Device,
    _loader: ash::Entry,
}

impl SemaphoreMaker {
    /// `None` if no Vulkan driver has the GPU.
    pub fn for_gpu(uuid: [u8; 16]) -> Option<Self> {
        // The driver starts threads.
        let opened = signals::blocked(|| Self::open(uuid));
        opened.inspect_err(|why| log::info!("the GPU exports no semaphores, for want of Vulkan: {why}")).ok()
    }

    fn open(uuid: [u8; 16]) -> Result<Self, Box<dyn Error>> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[0.0])];
        let extensions = [external_semaphore_fd::NAME.as_ptr()];
        let wanted = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        // SAFETY: the structures outlast the calls, and the loader outlasts what it has made.
        unsafe {
            let loader = ash::Entry::load()?;
            let instance =
                loader.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let is_it = |&physical: &vk::PhysicalDevice| {
                let mut id = vk::PhysicalDeviceIDProperties::default();
                instance.get_physical_device_properties2(
                    physical,
                    &mut vk::PhysicalDeviceProperties2::default().push_next(&mut id),
                );
                id.device_uuid == uuid
            };
            let physical = instance.enumerate_physical_devices().into_iter().flatten().find(is_it);
            let device = physical
                .ok_or(vk::Result::ERROR_INCOMPATIBLE_DRIVER)
                .and_then(|physical| instance.create_device(physical, &wanted, None));
            let device = device.inspect_err(|_| instance.destroy_instance(None))?;
            Ok(Self { exporter: external_semaphore_fd::Device::new(&instance, &device), device, _loader: loader })
        }
    }

    /// The descriptor of a new binary semaphore.
    pub fn make(&self) -> Result<OwnedFd, Fault> {
        let mut exported = vk::ExportSemaphoreCreateInfo::default().handle_types(OPAQUE);
        let wanted = vk::SemaphoreCreateInfo::default().push_next(&mut exported);
        // SAFETY: the descriptor is a new one, and keeps the payload when the semaphore has gone.
        let made = unsafe {
            self.device.create_semaphore(&wanted, None).and_then(|semaphore| {
                let descriptor = self
                    .exporter
                    .get_semaphore_fd(&vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(OPAQUE));
                self.device.destroy_semaphore(semaphore, None);
                descriptor.map(|raw| OwnedFd::from_raw_fd(raw))
            })
        };
        made.map_err(|error| Fault::Failed(format!("Vulkan makes no semaphore: error {}", error.as_raw())))
    }
}
