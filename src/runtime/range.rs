//! The index space of a launch.

use super::cl::*;
use super::program::Entry;
use super::{Kernel, Queue, Result};
use crate::backend::Caps;
use crate::compiler::abi::{self, Header};

/// Sizes of unused dimensions are 1.
#[derive(Clone, Copy)]
pub struct NdRange {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

fn padded(given: &[usize], with: usize) -> [usize; 3] {
    [0, 1, 2].map(|dimension| given.get(dimension).copied().unwrap_or(with))
}

fn items(size: [usize; 3]) -> Option<usize> {
    size.into_iter().try_fold(1, usize::checked_mul)
}

/// A local size that meets what the kernel requires, if it requires anything.
fn required_size(kernel: &Entry, caps: &Caps) -> Option<[usize; 3]> {
    let lanes = kernel.info.sub_group_size(&caps.target) as usize;
    let of_sub_groups = kernel.info.required_sub_groups.map(|count| [count as usize * lanes, 1, 1]);
    kernel.info.required_local().or(of_sub_groups)
}

fn divides(local: [usize; 3], global: [usize; 3]) -> bool {
    (0..3).all(|d| global[d].is_multiple_of(local[d]))
}

fn check_local(kernel: &abi::Kernel, caps: &Caps, most: usize, local: [usize; 3]) -> Result<()> {
    let (invalid, items, limits) = (CL_INVALID_WORK_GROUP_SIZE, items(local).unwrap_or(0), caps.max_group_size);
    if let Some(size) = kernel.required_local() {
        ensure!(size == local, invalid, "the kernel requires a local size of {size:?}");
    }
    if let Some(count) = kernel.required_sub_groups {
        let lanes = kernel.sub_group_size(&caps.target) as usize;
        ensure!(items.div_ceil(lanes) == count as usize, invalid, "the kernel requires {count} sub-groups");
    }
    ensure!((1..=most).contains(&items), invalid, "the local size {local:?} is not 1 to {most} work-items");
    let fits = (0..3).all(|d| local[d] <= limits[d]);
    ensure!(fits, CL_INVALID_WORK_ITEM_SIZE, "the local size {local:?} exceeds {limits:?}");
    Ok(())
}

impl NdRange {
    /// Each list has one to three entries, or none if it was not given. Without a global size there is no work.
    pub fn new(dimensions: usize, offset: &[usize], global: &[usize], local: &[usize]) -> Result<Self> {
        let (offset, global) = (padded(offset, 0), padded(global, usize::from(!global.is_empty())));
        ensure!(items(global).is_some(), CL_INVALID_GLOBAL_WORK_SIZE, "the global size {global:?} overflows");
        let fits = offset.iter().zip(global).all(|(offset, size)| offset.checked_add(size).is_some());
        ensure!(fits, CL_INVALID_GLOBAL_OFFSET, "the offset {offset:?} plus the global size overflows");
        Ok(Self { dimensions, offset, global, local: (!local.is_empty()).then(|| padded(local, 1)) })
    }

    /// The range with whichever of the offset, the global size and the local size are not empty.
    pub fn with(&self, new: [&[usize]; 3]) -> Result<Self> {
        let old = [&self.offset[..], &self.global, self.local.as_ref().map_or(&[], |local| local)];
        let [offset, global, local] =
            [0, 1, 2].map(|index| if new[index].is_empty() { old[index] } else { new[index] });
        Self::new(self.dimensions, offset, global, local)
    }

    pub(super) fn is_uniform(&self) -> bool {
        self.local.is_none_or(|local| divides(local, self.global))
    }

    /// The local size that a launch without one gets, as far as the kernel can tell. Unless the kernel requires a
    /// size, it divides the range.
    pub fn suggest(&self, queue: &Queue, kernel: &Kernel) -> Result<[usize; 3]> {
        queue.context.check_same(&kernel.program.context, "kernel")?;
        let entry = kernel.on(&queue.device)?;
        kernel.bind(entry, &queue.device)?;
        ensure!(!self.global.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
        Ok(required_size(entry, queue.device.caps())
            .unwrap_or_else(|| self.choose_local(queue.device.caps(), entry.function.needs().max_group_items, false)))
    }

    /// `None` if the range is empty.
    pub(super) fn header(&self, kernel: &Entry, caps: &Caps) -> Result<Option<Header>> {
        if self.global.contains(&0) {
            return Ok(None);
        }
        let takes_offset = !kernel.info.is_native || self.offset == [0; 3];
        ensure!(takes_offset, CL_INVALID_GLOBAL_OFFSET, "a kernel from assembly or bare code takes no global offset");
        let (global, most) = (self.global, kernel.function.needs().max_group_items);
        let given = self.local.or_else(|| required_size(kernel, caps));
        let is_free = given.is_none() && kernel.info.ignores_groups && caps.gpu.is_some();
        let local = given.unwrap_or_else(|| self.choose_local(caps, most, is_free));
        check_local(&kernel.info, caps, most, local)?;
        ensure!(
            divides(local, global) || is_free || kernel.info.allows_non_uniform,
            CL_INVALID_WORK_GROUP_SIZE,
            "the local size {local:?} does not divide the global size {global:?}"
        );

        let wide = |size: [usize; 3]| size.map(|side| side as u64);
        Ok(Some(Header {
            global_offset: wide(self.offset),
            global_size: wide(global),
            local_size: wide(local),
            enqueued_size: wide(local),
            group_count: wide([0, 1, 2].map(|d| global[d].div_ceil(local[d]))),
            first_group: [0; 3],
            first_item: wide(self.offset),
            dimensions: self.dimensions as u64,
            crosses_bus: 0,
            printf_buffer: 0,
            stop_flag: 0,
            checks: 0,
        }))
    }

    /// Long in x, in whole vectors or warps if possible, and small enough to keep every compute unit busy.
    /// If it `is_free` to leave smaller groups at the edges, it does so rather than leave warps half empty.
    fn choose_local(&self, caps: &Caps, most: usize, is_free: bool) -> [usize; 3] {
        let (preferred, least, groups_per_unit) = if caps.gpu.is_some() { (256, caps.lanes, 1) } else { (1024, 1, 8) };
        let share = self.global.iter().product::<usize>() / (caps.compute_units as usize * groups_per_unit);
        let mut budget = share.clamp(least, preferred).min(most);
        [0, 1, 2].map(|d| {
            let (size, limit) = (self.global[d], budget.min(caps.max_group_size[d]).min(self.global[d]));
            let largest =
                |step: usize| (1..=limit / step).rev().map(|n| n * step).find(|&side| size.is_multiple_of(side));
            let side = (d == 0).then(|| largest(caps.lanes)).flatten().or_else(|| largest(1)).unwrap_or(1);
            let is_poor = d == 0 && side < limit / 2 && limit >= 2 * caps.lanes;
            let side = if is_free && is_poor { limit - limit % caps.lanes } else { side };
            budget /= side;
            side
        })
    }
}
