//! The calls of cl_intel_global_variable_access.

use crate::prelude::*;

fn command(
    kind: cl_command_type,
    queue: &Arc<Queue>,
    program: Raw<Program>,
    name: Text,
    range: [usize; 2],
    host: In<u8>,
) -> Result<Command> {
    Command::access_variable(kind, queue, (&*program.get()?, name.required("name")?), range, host.host_pointer())
}

pub extern "C" fn clEnqueueReadGlobalVariableINTEL(
    queue: Raw<Queue>,
    program: Raw<Program>,
    name: Text,
    blocking: cl_bool,
    size: usize,
    offset: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    let access = |queue: &_| command(CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL, queue, program, name, [offset, size], host);
    guard(|| Waits(n, waits, event).enqueue(queue, blocking, access))
}

pub extern "C" fn clEnqueueWriteGlobalVariableINTEL(
    queue: Raw<Queue>,
    program: Raw<Program>,
    name: Text,
    blocking: cl_bool,
    size: usize,
    offset: usize,
    host: In<u8>,
    n: cl_uint,
    waits: In<Raw<Event>>,
    event: Out<Raw<Event>>,
) -> cl_int {
    let access =
        |queue: &_| command(CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL, queue, program, name, [offset, size], host);
    guard(|| Waits(n, waits, event).enqueue(queue, blocking, access))
}
