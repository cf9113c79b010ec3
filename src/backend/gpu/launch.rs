//! Launching kernels.

use super::api::{Call, Handle};
use super::module::{Entry, GpuFunction};
use crate::backend::{Fault, Launch};
use crate::compiler::abi::{Header, Part};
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
    let Header { global_size, local_size, group_count, .. } = *launch.header();
    let most = function.general.module.gpu.max_groups;
    let is_whole = |d: usize| {
        global_size[d] <= MOST_ITEMS && group_count[d] * local_size[d] == global_size[d] && group_count[d] <= most[d]
    };
    let variant = (0..3).all(is_whole).then(|| function.variant_for(&launch)).flatten();
    let Some(variant) = variant else {
        return launch.header().parts().try_for_each(|part| in_pieces(call, stream, &function, &mut launch, part));
    };

    let ([x, y, z], merged) = (group_count, u64::from(variant.merged));
    issue(call, stream, (&function, variant), &mut launch, [x / merged, y, z])?;
    let rest = Part { first_group: [x - x % merged, 0, 0], groups: [x % merged, y, z], local_size };
    if x % merged == 0 { Ok(()) } else { in_pieces(call, stream, &function, &mut launch, rest) }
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
