//! The host's reads and writes of a program's variables, which is how SYCL reaches a `device_global`.

use super::buffer::copy_anywhere;
use crate::backend::Address;
use crate::runtime::cl::*;
use crate::runtime::transfer::End;
use crate::runtime::{Command, HostPointer, Program, Queue, Result};

impl Command {
    /// `kind` says whether the variable is read or written.
    pub fn access_variable(
        kind: cl_command_type,
        queue: &Queue,
        (program, name): (&Program, &[u8]),
        [offset, size]: [usize; 2],
        host: Option<HostPointer>,
    ) -> Result<Self> {
        let device = &queue.device;
        queue.context.check_same(&program.context, "program")?;
        let executable = program.build_for(device).ok().and_then(|build| build.executable);
        let executable = executable
            .ok_or_else(|| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for this device"))?;
        let found = executable.variables.iter().find(|(variable, _)| variable.name.as_bytes() == name);
        let (variable, memory) =
            found.ok_or_else(|| error!(CL_INVALID_ARG_VALUE, "the host has no variable '{}'", name.escape_ascii()))?;

        let writes = kind == CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL;
        let is_allowed = if writes { variable.is_writable } else { variable.is_readable };
        ensure!(is_allowed, CL_INVALID_OPERATION, "the program does not let the host do that to '{}'", variable.name);
        let fits = offset.checked_add(size).is_some_and(|end| end as u64 <= variable.bytes);
        ensure!(
            fits,
            CL_INVALID_VALUE,
            "{size} bytes at {offset} go past the {} of '{}'",
            variable.bytes,
            variable.name
        );

        let own =
            End { address: memory.address() + offset as Address, gpu: (!device.is_cpu()).then(|| device.clone()) };
        let (other, allocation) = queue.context.locate(Some(device), host.map_or(0, HostPointer::address), size)?;
        let (to, from) = if writes { (own, other) } else { (other, own) };
        Ok(Self::new(kind, copy_anywhere(queue, to, from, size)).keeping(executable).keeping_all(allocation))
    }
}
