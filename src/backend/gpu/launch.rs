//! Launching kernels.

use super::api::{Call, Handle};
use super::module::{Entry, GpuFunction};
use crate::backend::{Fault, Launch};
use crate::compiler::abi::Part;
use crate::compiler::variant::gpu::{MOST_ITEMS, Variant};
use smallvec::SmallVec;
use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

/// Launches the range in as many parts as its sizes of group and the device's limits require.
pub fn launch(call: &Call, stream: Handle, mut launch: Launch) -> Result<(), Fault> {
    let function = (launch.function.clone() as Arc<dyn Any + Send + Sync>).downcast::<GpuFunction>();
    let function = function.map_err(|_| Fault::Failed("the kernel belongs to another back end".into()))?;
    let (header, most) = (*launch.header(), function.general.module.gpu.max_groups);
    let fits = (0..3).all(|d| header.global_size[d] <= MOST_ITEMS && header.group_count[d] <= most[d]);
    let variant = fits.then(|| function.variant_for(&launch)).flatten();
    for mut part in header.parts() {
        // The general code takes the edges of the range, and the groups that merging leaves over.
        if let Some(variant) = variant.filter(|_| part.first_group == [0; 3] && part.local_size == header.enqueued_size)
        {
            let ([x, y, z], merged) = (part.groups, u64::from(variant.merged));
            if x >= merged {
                issue(call, stream, (&function, variant), &mut launch, [x / merged, y, z])?;
            }
            (part.first_group[0], part.groups[0]) = (x - x % merged, x % merged);
        }
        if part.groups[0] > 0 {
            in_pieces(call, stream, &function, &mut launch, part)?;
        }
    }
    Ok(())
}

fn in_pieces(
    call: &Call,
    stream: Handle,
    function: &GpuFunction,
    launch: &mut Launch,
    part: Part,
) -> Result<(), Fault> {
    // HIP counts work-items per dimension in 32 bits.
    let most =
        [0, 1, 2].map(|d| function.general.module.gpu.max_groups[d].min(u64::from(u32::MAX) / part.local_size[d]));
    if function.kernel.is_native && (0..3).any(|d| part.groups[d] > most[d]) {
        return Err(Fault::Failed(format!("a kernel from assembly or bare code takes at most {most:?} groups")));
    }
    let starts = |d: usize| (0..part.groups[d]).step_by(most[d] as usize);

    for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
        launch.header_mut().start_at([0, 1, 2].map(|d| part.first_group[d] + first[d]), part.local_size);
        let groups = [0, 1, 2].map(|d| most[d].min(part.groups[d] - first[d]));
        issue(call, stream, (function, &function.general), launch, groups)?;
    }
    Ok(())
}

fn issue(
    call: &Call,
    stream: Handle,
    (function, entry): (&GpuFunction, &Entry),
    launch: &mut Launch,
    groups: [u64; 3],
) -> Result<(), Fault> {
    let [[gx, gy, gz], [lx, ly, lz]] = [groups, launch.header().local_size].map(|size| size.map(|side| side as u32));
    let local = match entry.merged {
        1 => launch.local_bytes,
        merged => launch.local_bytes.next_multiple_of(Variant::LOCAL_STEP) * merged,
    };
    let block = launch.block.as_mut_ptr().cast::<c_void>();
    let mut values: SmallVec<[_; 64]> =
        function.kernel.parameters.iter().map(|&offset| block.wrapping_byte_add(offset as usize)).collect();
    let values = values.as_mut_ptr();
    // Private memory is allocated at the launch.
    entry
        .module
        .gpu
        .with_room(|| vendor!(call.launch(entry.handle, gx, gy, gz, lx, ly, lz, local, stream, values, null_mut())))
}
