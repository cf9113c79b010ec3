//! Running kernels.

use crate::backend::Op;
use crate::runtime::cl::*;
use crate::runtime::queue::Work;
use crate::runtime::{Command, Kernel, NdRange, Queue, Result};

impl Command {
    pub fn launch(kind: cl_command_type, queue: &Queue, kernel: &Kernel, range: &NdRange) -> Result<Self> {
        queue.context.check_same(&kernel.program.context, "kernel")?;
        let entry = kernel.on(&queue.device)?;
        let (mut launch, uses) = kernel.capture(entry, &queue.device)?;
        let Some(header) = range.header(entry, queue.device.caps())? else {
            return Ok(Self::new(kind, Work::Device(Op::Nothing)));
        };
        *launch.header_mut() = header;
        let work = if entry.info.prints { Work::Printing(launch) } else { Work::Device(Op::Launch(launch)) };
        Ok(Self::new(kind, work).using(uses).keeping(entry.clone()))
    }
}
