//! Running kernels.

use crate::backend::Op;
use crate::heap;
use crate::runtime::attendant::Attended;
use crate::runtime::cl::*;
use crate::runtime::queue::{Use, Work};
use crate::runtime::sanitizer::Plan;
use crate::runtime::{Command, Kernel, Memory, NdRange, Queue, Result};
use std::sync::Arc;

impl Command {
    /// Calls `function` on a copy of `arguments`, in which each buffer's address stands at its offset.
    pub fn native_kernel(
        queue: &Queue,
        function: impl FnOnce(&mut [u8]) + Send + 'static,
        arguments: &[u8],
        buffers: &[(Option<Arc<Memory>>, usize)],
    ) -> Result<Self> {
        ensure!(queue.device.is_cpu(), CL_INVALID_OPERATION, "only the CPU runs native kernels");
        heap::check_room(arguments.len() + 2 * buffers.len() * size_of::<Use>())?;
        let mut block = vec![0u128; arguments.len().div_ceil(16)];
        let bytes = &mut bytemuck::cast_slice_mut(&mut block)[..arguments.len()];
        bytes.copy_from_slice(arguments);
        for (memory, offset) in buffers {
            if let Some(memory) = memory {
                memory.check_buffer()?;
                queue.context.check_same(&memory.context, "buffer")?;
            }
            let place = bytes.get_mut(*offset..).and_then(<[u8]>::first_chunk_mut);
            let place = place.ok_or_else(|| error!(CL_INVALID_VALUE, "a buffer's place lies outside the arguments"))?;
            *place = memory.as_ref().map_or(Ok(0), |memory| memory.address(None))?.to_ne_bytes();
        }
        let run = move || {
            function(bytemuck::cast_slice_mut(&mut block));
            Ok(())
        };
        let uses = buffers.iter().flat_map(|(memory, _)| memory);
        let uses = uses.map(|memory| Use::whole(memory.clone(), memory.kernel_access()));
        Ok(Self::new(CL_COMMAND_NATIVE_KERNEL, Work::Host(Box::new(run))).using(uses))
    }

    pub fn launch(kind: cl_command_type, queue: &Queue, kernel: &Kernel, range: &NdRange) -> Result<Self> {
        queue.context.check_same(&kernel.program.context, "kernel")?;
        let entry = kernel.on(&queue.device)?;
        let (mut launch, mut resources) = kernel.bind(entry, &queue.device)?;
        let Some(mut header) = range.header(entry, queue.device.caps())? else { return Ok(Self::empty(kind)) };
        let stop_flag = queue.context.stop_flag.as_ref();
        header.stop_flag = stop_flag.map_or(0, |flag| flag.as_ptr() as u64);
        // Memory that we know nothing of may be anywhere.
        let crosses_bus = launch.reach.largest == u64::MAX
            || queue.context.has_memory_across_bus()
            || resources.uses.iter().any(|used| used.memory.is_across_bus_from(&queue.device));
        header.crosses_bus = crosses_bus.into();
        *launch.header_mut() = header;
        let work = match (entry.info.prints, &entry.info.sites) {
            (false, None) => Work::Device(Op::Launch(launch)),
            (prints, _) => {
                let checks = Plan::of(kernel, entry, &queue.device, &resources)?;
                checks.iter().for_each(|plan| launch.block.extend(plan.extents()));
                Work::Attended(Box::new(Attended { launch, prints, checks }))
            }
        };
        resources.others.push(entry.clone());
        stop_flag.inspect(|&flag| resources.others.push(flag.clone()));
        Ok(Self::holding(kind, work, resources))
    }
}
