//! Stores the bytes that a command has changed in its copy of some memory, and touches no other.

use super::{HostPointer, Memory};
use crate::backend::Address;
use crate::runtime::cl::*;
use crate::runtime::transfer::{self, End};
use crate::runtime::{Command, Context, Device, Kernel, NdRange, Program, Queue, Result, Submission};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;

/// Up to so many runs of changed bytes go to a GPU as a copy each. More would take longer than a kernel does.
const MOST_COPIES: usize = 64;

const SOURCE: &str = "
kernel void ferricl_merge(global uchar *to, const global uchar *before, const global uchar *after) {
    size_t i = get_global_id(0);
    if (before[i] != after[i])
        to[i] = after[i];
}";

/// For the memory of one device. The kernel is built on first use, in a context of its own.
#[derive(Default)]
pub struct Merger(Mutex<Option<(Arc<Queue>, Arc<Kernel>)>>);

impl Merger {
    /// # Safety
    /// `to` has as many bytes as each of the slices.
    pub unsafe fn merge(&self, to: &End, before: &[u8], after: &[u8]) -> Result<()> {
        let runs = changed_runs(before, after);
        match &to.gpu {
            Some(gpu) if runs.clone().nth(MOST_COPIES).is_some() => self.launch(gpu, to.address, [before, after]),
            _ => runs.into_iter().try_for_each(|run| {
                let from = End::host(after[run.clone()].as_ptr() as Address);
                // SAFETY: the run lies within both.
                unsafe { transfer::copy(&to.at(run.start), &from, run.len()) }
            }),
        }
    }

    fn launch(&self, gpu: &Arc<Device>, to: Address, versions: [&[u8]; 2]) -> Result<()> {
        let mut slot = self.0.lock();
        let (queue, kernel) = match &mut *slot {
            Some(built) => built,
            empty => empty.insert(build(gpu)?),
        };
        let upload = |bytes: &[u8]| {
            // SAFETY: the bytes are copied within the call.
            let host = unsafe { HostPointer::new(bytes.as_ptr().expose_provenance()) };
            Memory::buffer(queue.context.clone(), Vec::new(), CL_MEM_COPY_HOST_PTR, bytes.len(), host)
        };
        let buffers = [upload(versions[0])?, upload(versions[1])?];
        let addresses = [to, buffers[0].address(Some(gpu))?, buffers[1].address(Some(gpu))?];
        (0..)
            .zip(addresses)
            .try_for_each(|(index, address)| kernel.set_pointer(index, address, CL_OUT_OF_RESOURCES))?;
        let range = NdRange::new(1, &[], &[versions[0].len()], &[])?;
        let command = Command::launch(CL_COMMAND_NDRANGE_KERNEL, queue, kernel, &range)?;
        queue.enqueue(command, Submission { blocking: true, ..Submission::default() }).map(drop)
    }
}

fn build(gpu: &Arc<Device>) -> Result<(Arc<Queue>, Arc<Kernel>)> {
    let context = Context::new(Vec::new(), vec![gpu.clone()], None)?;
    let program = Program::with_source(context.clone(), SOURCE.into());
    program.build(&[], b"-cl-std=CL3.0").map_err(|error| error.with_code(CL_OUT_OF_RESOURCES))?;
    Ok((Queue::new(context, gpu.clone(), 0)?, Kernel::new(&program, "ferricl_merge")?))
}

fn changed_runs<'a>(before: &'a [u8], after: &'a [u8]) -> impl Iterator<Item = Range<usize>> + Clone + 'a {
    /// Most of a buffer is often unchanged, and is passed over in blocks.
    const BLOCK: usize = 256;
    let mut at = 0;
    std::iter::from_fn(move || {
        let blocks = before[at..].chunks(BLOCK).zip(after[at..].chunks(BLOCK));
        let block = at + BLOCK * blocks.into_iter().position(|(old, new)| old != new)?;
        let start = (block..before.len()).find(|&index| before[index] != after[index])?;
        at = (start..before.len()).find(|&index| before[index] == after[index]).unwrap_or(before.len());
        Some(start..at)
    })
}
