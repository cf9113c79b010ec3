//! Launching kernels.

use super::api::Handle;
use super::call::Call;
use super::module::{Entry, GpuFunction};
use super::variants::Candidates;
use crate::backend::variants::Slot;
use crate::backend::{Fault, Function, Launch, Needs};
use crate::compiler::abi::Part;
use crate::compiler::facts::SMALL_RANGE;
use crate::settings::{SETTINGS, Specialise};
use crate::trace;
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A launch as the vendor takes it.
#[derive(Clone, Copy)]
pub struct Dispatch<'a> {
    pub entry: &'a Entry,
    pub groups: [u32; 3],
    pub local_size: [u32; 3],
    pub local_bytes: u32,
    /// The address of each parameter's value.
    pub values: &'a [*mut c_void],
}

pub fn launch(call: &Call, stream: Handle, launch: Launch) -> Result<(), Fault> {
    let (function, items) = (function_of(&launch)?, launch.header().global_size.iter().product());
    let slot = slot_for(&function, &launch);
    let mut issue = |dispatch: Dispatch<'_>| {
        if trace::is_on() && !dispatch.entry.is_traced.swap(true, Relaxed) {
            trace::note_code(&function.kernel.name, || describe(call, &function, dispatch));
        }
        let Dispatch { entry, groups: [gx, gy, gz], local_size: [lx, ly, lz], local_bytes, values } = dispatch;
        let (code, values) = (entry.handle, values.as_ptr().cast_mut());
        // Private memory is allocated at the launch, or by HIP even later, where a lack of it is fatal.
        if entry.needs.private_bytes > 0 {
            entry.module.gpu.shed_excess_spares();
        }
        let attempt = || vendor!(call.launch(code, gx, gy, gz, lx, ly, lz, local_bytes, stream, values, null_mut()));
        entry.module.gpu.with_room(attempt)
    };
    let with_code = |variant: Option<&Entry>| split_between(&function, variant, launch, &mut issue);
    match slot {
        Some(slot) => function.launch_from(slot, (call, stream, items), with_code),
        None => with_code(None),
    }
}

/// What the code of a dispatch takes, and how much of it a compute unit holds at once.
fn describe(
    call: &Call,
    function: &GpuFunction,
    Dispatch { entry, local_size, local_bytes, .. }: Dispatch<'_>,
) -> String {
    let (Needs { registers, private_bytes, .. }, items) = (entry.needs, local_size.iter().product::<u32>());
    let mut groups = 0;
    let occupancy = match vendor!(call.occupancy(&mut groups, entry.handle, items as i32, local_bytes as usize)) {
        Ok(()) => format!("; a compute unit holds {groups} groups of {items}"),
        Err(_) => String::new(),
    };
    let code = match entry.fit.merged {
        _ if function.source.is_none() => "not specialised, since it is bare code or not optimised".into(),
        _ if std::ptr::eq(entry, &function.general) => "general code".into(),
        1 => "specialised".into(),
        merged => format!("specialised, {merged} groups in one"),
    };
    let local_bytes = entry.needs.local_bytes + u64::from(local_bytes);
    format!("{code}: {registers} registers, {private_bytes} bytes private, {local_bytes} bytes local{occupancy}")
}

fn function_of(launch: &Launch) -> Result<Arc<GpuFunction>, Fault> {
    match &launch.function {
        Function::Gpu(function) => Ok(function.clone()),
        _ => Err(Fault::Failed("the kernel belongs to another back end".into())),
    }
}

fn slot_for<'a>(function: &'a Arc<GpuFunction>, launch: &Launch) -> Option<&'a Slot<Candidates>> {
    let (header, most) = (launch.header(), function.general.module.gpu.max_groups);
    let fits = (0..3).all(|d| header.global_size[d] <= SMALL_RANGE && header.group_count[d] <= most[d]);
    fits.then(|| function.slot_for(launch)).flatten()
}

fn variant_for<'a>(function: &'a Arc<GpuFunction>, launch: &Launch) -> Option<&'a Entry> {
    slot_for(function, launch)?.code()?.best()
}

/// Whether [`prepare`] would compile.
pub fn lacks_code(launch: &Launch) -> bool {
    matches!(&launch.function, Function::Gpu(function) if function.lacks_code_for_formats(launch))
}

/// Compiles what a launch waits for. Its variant is left to the background, unless the settings force one.
pub fn prepare(launch: &Launch) {
    if let Function::Gpu(function) = &launch.function {
        function.compile_for_formats(launch);
        if SETTINGS.specialise == Specialise::Always {
            slot_for(function, launch);
        }
    }
}

/// The code that would run the bulk of a launch now.
pub fn code_for(launch: &Launch) -> Handle {
    let code = |function| variant_for(&function, launch).unwrap_or(function.general_for(launch)).handle;
    function_of(launch).map_or(Handle::default(), code)
}

/// Cuts the range into as many parts as its sizes of group and the device's limits require.
pub fn split(launch: Launch, issue: &mut impl FnMut(Dispatch<'_>) -> Result<(), Fault>) -> Result<(), Fault> {
    let function = function_of(&launch)?;
    split_between(&function, variant_for(&function, &launch), launch, issue)
}

fn split_between(
    function: &GpuFunction,
    variant: Option<&Entry>,
    mut launch: Launch,
    issue: &mut impl FnMut(Dispatch<'_>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let header = *launch.header();
    let mut bulk = header.bulk();
    if let Some(variant) = variant.filter(|_| !bulk.is_empty()) {
        let ([x, y, z], merged) = (bulk.groups, u64::from(variant.fit.merged));
        if x >= merged {
            dispatch((function, variant), &mut launch, [x / merged, y, z], issue)?;
        }
        (bulk.first_group[0], bulk.groups[0]) = (x - x % merged, x % merged);
    }
    // The general code takes what no variant has: the groups that merging leaves over, and the edges.
    if !bulk.is_empty() {
        in_pieces(function, &mut launch, bulk, issue)?;
    }
    header.edges().try_for_each(|edge| in_pieces(function, &mut launch, edge, issue))
}

fn in_pieces(
    function: &GpuFunction,
    launch: &mut Launch,
    part: Part,
    issue: &mut impl FnMut(Dispatch<'_>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    // HIP counts work-items per dimension in 32 bits.
    let most =
        [0, 1, 2].map(|d| function.general.module.gpu.max_groups[d].min(u64::from(u32::MAX) / part.local_size[d]));
    if function.kernel.is_native && (0..3).any(|d| part.groups[d] > most[d]) {
        return Err(Fault::Failed(format!("a kernel from assembly or bare code takes at most {most:?} groups")));
    }
    let code = function.general_for(launch);
    let starts = |d: usize| (0..part.groups[d]).step_by(most[d] as usize);

    for first in starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]))) {
        launch.header_mut().start_at([0, 1, 2].map(|d| part.first_group[d] + first[d]), part.local_size);
        let groups = [0, 1, 2].map(|d| most[d].min(part.groups[d] - first[d]));
        dispatch((function, code), launch, groups, issue)?;
    }
    Ok(())
}

fn dispatch(
    (function, entry): (&GpuFunction, &Entry),
    launch: &mut Launch,
    groups: [u64; 3],
    issue: &mut impl FnMut(Dispatch<'_>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let [groups, local_size] = [groups, launch.header().local_size].map(|size| size.map(|side| side as u32));
    let local_bytes = entry.fit.argument_bytes(launch.local_bytes);
    let block = launch.block.as_mut_ptr().cast::<c_void>();
    // Collecting would copy all 64 places, at every launch.
    let mut values = SmallVec::<[_; 64]>::new();
    function.kernel.parameters.iter().for_each(|&offset| values.push(block.wrapping_byte_add(offset as usize)));
    issue(Dispatch { entry, groups, local_size, local_bytes, values: &values })
}
