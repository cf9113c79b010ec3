//! The rules of `cl_mem_flags`.

use crate::runtime::Result;
use crate::runtime::cl::*;

const DEVICE_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Checks that `flags` has only `allowed` bits, and at most one of each kind of access.
fn check(flags: cl_mem_flags, allowed: cl_mem_flags) -> Result<()> {
    ensure!(flags & !allowed == 0, CL_INVALID_VALUE, "the flags {:#x} are not valid here", flags & !allowed);
    let is_clear = [DEVICE_ACCESS, HOST_ACCESS].iter().all(|group| (flags & group).count_ones() <= 1);
    ensure!(is_clear, CL_INVALID_VALUE, "the access flags in {flags:#x} exclude each other");
    Ok(())
}

pub fn check_for_buffer(flags: cl_mem_flags) -> Result<()> {
    check(flags, DEVICE_ACCESS | HOST_ACCESS | HOST_POINTER)?;
    let is_clear = flags & CL_MEM_USE_HOST_PTR == 0 || flags & HOST_POINTER == CL_MEM_USE_HOST_PTR;
    ensure!(is_clear, CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes the other host pointer flags");
    Ok(())
}

/// A sub-buffer's flags. It may narrow its parent's access, and inherits what it leaves open.
pub fn inherit(parent: cl_mem_flags, given: cl_mem_flags) -> Result<cl_mem_flags> {
    check(given, DEVICE_ACCESS | HOST_ACCESS)?;
    let mut flags = given | parent & HOST_POINTER;
    for (group, widest, narrowest) in [(DEVICE_ACCESS, CL_MEM_READ_WRITE, 0), (HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)] {
        let (old, new) = (parent & group, given & group);
        let narrows = [0, old, narrowest].contains(&new) || [0, widest].contains(&old);
        ensure!(narrows, CL_INVALID_VALUE, "the flags {given:#x} allow more than the parent's {parent:#x}");
        flags |= if new == 0 { old } else { 0 };
    }
    Ok(flags)
}
