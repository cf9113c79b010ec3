//! cl_khr_external_memory: buffers and linear images over memory that another API has exported. Nothing is copied.

use super::loan::{Lender, Loan};
use super::storage::Storage;
use super::{HostPointer, Memory};
use crate::backend::{Exported, file_memory};
use crate::files::Offered;
use crate::runtime::cl::*;
use crate::runtime::{Context, Device, Result};
use rustix::fs::FileType;
use std::os::fd::AsFd;
use std::sync::Arc;

pub struct External {
    pub kind: Exported,
    pub descriptor: Offered,
    pub devices: Vec<Arc<Device>>,
}

impl Device {
    /// The types of handle that it imports.
    pub fn external_memory_types(&self) -> &'static [cl_uint] {
        const ALL: &[cl_uint] = &[CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR];
        match &self.caps().gpu {
            _ if !self.caps().is_present => &[],
            Some(gpu) if !gpu.imports_dma_bufs => &ALL[..1],
            _ => ALL,
        }
    }
}

impl External {
    /// The first of the devices that takes the memory holds it, and any other works on a copy.
    pub fn open(
        &self,
        context: Arc<Context>,
        flags: cl_mem_flags,
        size: usize,
        host: Option<HostPointer>,
    ) -> Result<Memory> {
        let own_memory = CL_MEM_USE_HOST_PTR
            | CL_MEM_ALLOC_HOST_PTR
            | CL_MEM_COPY_HOST_PTR
            | CL_MEM_BUS_ADDRESSABLE_AMD
            | CL_MEM_EXTERNAL_PHYSICAL_AMD;
        ensure!(
            flags & own_memory == 0,
            CL_INVALID_VALUE,
            "external memory excludes the flags {:#x}",
            flags & own_memory
        );
        ensure!(host.is_none(), CL_INVALID_HOST_PTR, "external memory takes no host_ptr");
        let descriptor = self.descriptor.as_fd();
        if self.kind == Exported::DmaBuf {
            file_memory::set_host_access(descriptor, false)
                .map_err(|error| error!(CL_INVALID_PROPERTY, "the descriptor is not a dma-buf: {error}"))?;
        }
        // HIP may take a pipe without a word. NVIDIA's descriptors are devices, and have no size.
        let kind = FileType::from_raw_mode(rustix::fs::fstat(descriptor).map_err(std::io::Error::from)?.st_mode);
        let is_stream = matches!(kind, FileType::Fifo | FileType::Socket);
        ensure!(!is_stream, CL_INVALID_PROPERTY, "the descriptor is a pipe or a socket");
        if let Ok(whole @ 1..) = file_memory::size_of_file(descriptor) {
            ensure!(size <= whole, CL_INVALID_BUFFER_SIZE, "the external memory has {whole} bytes, not {size}");
        }
        let mut refusals = String::new();
        for device in &self.devices {
            match device.backend.import(descriptor, self.kind, size) {
                Ok(memory) => {
                    let is_mapped_dma_buf = self.kind == Exported::DmaBuf && device.is_cpu();
                    let dma_buf = is_mapped_dma_buf.then(|| descriptor.try_clone_to_owned()).transpose()?;
                    let loan = Loan::new(Lender::External { devices: self.devices.clone(), dma_buf });
                    let storage = Storage::homed_in(device, memory, size, true);
                    return Ok(Memory { loan: Some(loan), ..Memory::over(storage.into(), context, flags, size) });
                }
                Err(fault) => refusals += &format!("; {}: {fault}", device.caps().name),
            }
        }
        Err(error!(CL_INVALID_PROPERTY, "no device imports the descriptor{refusals}"))
    }

    /// Takes the descriptor from the application, whose object is made. The import does not need it any more.
    pub fn conclude(self) {
        drop(self.descriptor.take());
    }
}
