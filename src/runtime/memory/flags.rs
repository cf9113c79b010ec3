//! The rules of `cl_mem_flags`.

use crate::runtime::Result;
use crate::runtime::cl::*;

const DEVICE_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
const BUS: cl_mem_flags = CL_MEM_BUS_ADDRESSABLE_AMD | CL_MEM_EXTERNAL_PHYSICAL_AMD;

/// Checks that `flags` has only `allowed` bits, and at most one of each kind of access.
fn check(flags: cl_mem_flags, allowed: cl_mem_flags) -> Result<()> {
    ensure!(flags & !allowed == 0, CL_INVALID_VALUE, "the flags {:#x} are not valid here", flags & !allowed);
    let is_clear = [DEVICE_ACCESS, HOST_ACCESS].iter().all(|group| (flags & group).count_ones() <= 1);
    ensure!(is_clear, CL_INVALID_VALUE, "the access flags in {flags:#x} exclude each other");
    Ok(())
}

/// Checks a new buffer's flags, and returns them with what they imply.
pub fn for_buffer(given: cl_mem_flags) -> Result<cl_mem_flags> {
    // AMD's header makes bit 31 a negative `int`, which C extends through the upper half.
    let flags = if given >> 31 == u64::MAX >> 31 { given & u64::from(u32::MAX) } else { given };
    check(flags, DEVICE_ACCESS | HOST_ACCESS | HOST_POINTER | CL_MEM_USE_PERSISTENT_MEM_AMD | BUS)?;
    let own_memory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;
    let exclusions = [
        (CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR),
        (CL_MEM_USE_PERSISTENT_MEM_AMD, own_memory | BUS),
        (CL_MEM_BUS_ADDRESSABLE_AMD, own_memory | CL_MEM_EXTERNAL_PHYSICAL_AMD),
        (CL_MEM_EXTERNAL_PHYSICAL_AMD, HOST_POINTER | CL_MEM_READ_WRITE | CL_MEM_READ_ONLY),
    ];
    for (flag, excluded) in exclusions {
        ensure!(
            flags & flag == 0 || flags & excluded == 0,
            CL_INVALID_VALUE,
            "flag {flag:#x} excludes {:#x}",
            flags & excluded
        );
    }
    Ok(match given {
        0 => CL_MEM_READ_WRITE,
        _ if flags & CL_MEM_EXTERNAL_PHYSICAL_AMD != 0 => given | CL_MEM_WRITE_ONLY,
        _ => given,
    })
}

/// Checks the flags of cl_nv_create_buffer.
pub fn check_placement(given: cl_mem_flags) -> Result<()> {
    let unknown = given & !(CL_MEM_LOCATION_HOST_NV | CL_MEM_PINNED_NV);
    ensure!(unknown == 0, CL_INVALID_VALUE, "flags_NV has the unknown bits {unknown:#x}");
    Ok(())
}

pub fn for_image(given: cl_mem_flags) -> Result<cl_mem_flags> {
    check(given, DEVICE_ACCESS | HOST_ACCESS | HOST_POINTER | CL_MEM_KERNEL_READ_AND_WRITE)?;
    Ok(for_buffer(given & !CL_MEM_KERNEL_READ_AND_WRITE)? | given)
}

pub fn for_import(given: cl_mem_flags) -> Result<cl_mem_flags> {
    check(given, DEVICE_ACCESS | HOST_ACCESS | CL_MEM_USE_HOST_PTR)?;
    for_buffer(given & !CL_MEM_USE_HOST_PTR)
}

/// The flags for memory that nobody may write.
pub fn read_only(flags: cl_mem_flags) -> cl_mem_flags {
    let cannot_read = flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) != 0;
    CL_MEM_READ_ONLY | if cannot_read { CL_MEM_HOST_NO_ACCESS } else { CL_MEM_HOST_READ_ONLY }
}

/// The flags of a sub-buffer, or of an image of another memory object. It may narrow its parent's access, and
/// inherits what it leaves open.
pub fn inherit(parent: cl_mem_flags, given: cl_mem_flags) -> Result<cl_mem_flags> {
    ensure!(parent & BUS == 0, CL_INVALID_VALUE, "bus-addressable memory has no sub-buffers");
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
